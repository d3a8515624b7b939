package live

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAnActorsPositionIsItsSeq(t *testing.T) {
	eachProtocol(t, func(t *testing.T, connect protocol) {
		a := shared.TypeOf(t, probe).Actor(Unique("é/ watch?"))
		early := mustOpen(t, connect, shared, a.Path("/watch"), "")
		a.Ask("append", "{\"value\":[9223372036854775807,\r\n\"\\n\"]}").Is(200)
		a.Append(2)
		first := nextEntry(t, early)
		Equal(t, "the first event", fmt.Sprint(first.Position, " ", first.Entry.Seq, " ", string(first.Entry.Data.Value)), `1 1 [9223372036854775807,"\n"]`)

		late := mustOpen(t, connect, shared, a.Path("/watch?after=now"), "")
		told, err := late.next()
		Check(t, err)
		Equal(t, "the position of now", told, message{Position: "2"})
		a.Append(3)
		Equal(t, "the next seq", nextEntry(t, late).Position, "3")
		Equal(t, "the seq on resuming", nextEntry(t, mustOpen(t, connect, shared, a.Path("/watch?after=2"), "1")).Position, "2")
	})
}

func TestAStalledReaderHoldsUpNobody(t *testing.T) {
	eachProtocol(t, func(t *testing.T, connect protocol) {
		const messages = 48 // Far more than the sockets hold.
		topic := "/v1/topics/" + Unique("large")
		stalled, reading := mustOpen(t, connect, shared, topic+"/watch", ""), mustOpen(t, connect, shared, topic+"/watch", "")
		value := func(n int) string { return fmt.Sprint(n, strings.Repeat(".", 256<<10)) }
		for n := range messages {
			shared.Do(t, "POST", topic+"?key=k", Value(value(n))).Is(202)
			Equal(t, "the message", string(nextEntry(t, reading).Entry.Data.Value), ToJSON(value(n)))
		}
		for n, position := 0, ""; n < messages; {
			m, err := stalled.next()
			if err != nil && position != "" { // On a very slow machine it has been cut off.
				stalled = mustOpen(t, connect, shared, topic+"/watch", position)
				continue
			}
			if Check(t, err); m.Position != "" {
				position = m.Position
			}
			if m.Entry != nil {
				Equal(t, "the late message", string(m.Entry.Data.Value), ToJSON(value(n)))
				n++
			}
		}
	})
}

func TestSIGTERMEndsStreamsCleanly(t *testing.T) {
	Parallel(t)
	h := StartHost(t)
	idle := map[string]feed{}
	for name, connect := range protocols {
		mustOpen(t, connect, h, "/v1/topics/large/watch", "") // It stalls.
		idle[name] = mustOpen(t, connect, h, "/v1/topics/idle/watch", "")
	}
	for range 16 {
		h.Do(t, "POST", "/v1/topics/large", Value(strings.Repeat(".", 512<<10))).Is(202)
	}
	h.Terminate(t)
	if strings.Contains(h.Output.String(), "still open") || strings.Contains(h.Output.String(), h.Token) {
		t.Errorf("the host printed:\n%s", h.Output)
	}
	for name, f := range idle {
		var err error
		for err == nil {
			_, err = f.next()
		}
		if !errors.Is(err, io.EOF) && !websocket.IsCloseError(err, websocket.CloseGoingAway) {
			t.Errorf("%s ended with %v", name, err)
		}
	}
}

func TestBadWatchesAreRefused(t *testing.T) {
	Parallel(t)
	const actor = "/v1/actors/probe/a/watch"
	for path, word := range map[string]string{
		actor + "?after=-1": "after", actor + "?after=soon": "after", actor + "?since=1": "since", actor + "?key=k": "key",
		"/v1/actors/probe//watch": "empty", "/v1/actors/probe/%FF/watch": "UTF-8", "/v1/types/probe/watch?after=%0Adata:": "after",
		"/v1/topics/t/watch?after=12": "after", "/v1/topics/t/watch?key=": "empty", "/v1/topics/a%20b/watch": "topic", "/v1/topics//watch": "topic",
	} {
		t.Run(path, func(t *testing.T) { shared.Get(t, path).Fails(400, word) })
	}
	shared.Get(t, actor, Header("Last-Event-ID", "junk")).Fails(400)
	shared.Get(t, "/v1/actors/prob/a/watch").Fails(404, "probe")
	shared.Get(t, "/v1/types/prob/watch").Fails(404, "probe")
	shared.Get(t, actor, Header("Connection", "Upgrade"), Header("Upgrade", "websocket")).FailsAs(400, "invalid_handshake")
	Equal(t, "the type of a HEAD", shared.Do(t, "HEAD", actor, "").Is(200).Header.Get("Content-Type"), "text/event-stream")
}

func TestOnlyAWatchTakesItsTokenInTheURL(t *testing.T) {
	Parallel(t)
	const watch = "/v1/actors/probe/a/watch"
	token := Param("access_token", shared.Token)
	shared.Do(t, "HEAD", watch, "", Anonymous, token).Is(200)
	shared.Get(t, watch+"?after=junk", Anonymous).Fails(401)
	shared.Get(t, watch, Anonymous, Param("access_token", "")).Fails(401)
	shared.Get(t, watch, Anonymous, Param("access_token", shared.Token+"x")).Fails(401)
	shared.Get(t, "/v1/types", Anonymous, token).Fails(401)
	shared.Get(t, "/v1/actors/probe/a/queries/watch", Anonymous, token).Fails(401)
	shared.Do(t, "POST", watch, "", Anonymous, token).Fails(401)
}

func TestAnHTTP10ProxyGetsNoChunks(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	a.Append(1)
	conn, err := net.Dial("tcp", strings.TrimPrefix(*shared.URL.Load(), "http://"))
	Check(t, err)
	defer conn.Close()
	Check(t, conn.SetDeadline(time.Now().Add(Patience)))
	fmt.Fprintf(conn, "GET %s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", a.Path("/watch"), shared.Token)
	var got []byte
	for part := make([]byte, 1024); !strings.HasSuffix(string(got), "}\n\n"); {
		n, err := conn.Read(part)
		got = append(got, part[:n]...)
		Check(t, err)
	}
	if head, body, _ := strings.Cut(string(got), "\r\n\r\n"); strings.Contains(head, "Transfer-Encoding") || !strings.HasPrefix(body, "id: 1\ndata: {") {
		t.Errorf("got %q", got)
	}
}
