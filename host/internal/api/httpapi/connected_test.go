package httpapi

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/internal/gate"
)

// patience bounds every wait. Only a failing test spends it.
const patience = 90 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// polling returns a connection to a server that answers with the path, after a poll.
func polling(t *testing.T, poll func(context.Context)) net.Conn {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { ln.Close() })
	go func() {
		s := &server{requests: t.Context(), timeouts: usualTimeouts}
		_ = fasthttp.Serve(port{ln, gate.New(ln, gate.Limits{Strangers: 1}, nil), s}, func(request *fasthttp.RequestCtx) {
			ctx, cancel := (&call{RequestCtx: request, server: s}).whileConnected()
			defer cancel()
			poll(ctx)
			request.SetBody(request.Path())
		})
	}()
	conn, err := net.Dial("tcp", ln.Addr().String())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func get(t *testing.T, conn net.Conn, path string) {
	t.Helper()
	_, err := io.WriteString(conn, "GET "+path+" HTTP/1.1\r\nHost: localhost\r\n\r\n")
	must(t, err)
}

func TestAPollEndsWhenItsClientHangsUp(t *testing.T) {
	polls := make(chan context.Context)
	conn := polling(t, func(ctx context.Context) { polls <- ctx; <-ctx.Done() })
	get(t, conn, "/")
	ctx := <-polls
	if time.Sleep(10 * shortCall); ctx.Err() != nil {
		t.Fatal("it ended while the client was there")
	}
	must(t, conn.Close())
	select {
	case <-ctx.Done():
	case <-time.After(patience):
		t.Fatal("it goes on")
	}
}

func TestAPollLeavesLaterRequestsWhole(t *testing.T) {
	polled := make(chan bool, 3)
	conn := polling(t, func(ctx context.Context) {
		polled <- true
		if time.Sleep(10 * shortCall); ctx.Err() != nil {
			t.Error("it ended while the client was there")
		}
	})
	answers := bufio.NewReader(conn)
	answered := func(path string) {
		res, err := http.ReadResponse(answers, nil)
		must(t, err)
		if body, err := io.ReadAll(res.Body); string(body) != path {
			t.Fatalf("got %q, %v; want %s", body, err, path)
		}
	}
	get(t, conn, "/first")
	<-polled
	get(t, conn, "/pipelined")
	answered("/first")
	answered("/pipelined")
	get(t, conn, "/later")
	answered("/later")
}
