package httpapi

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/internal/certificate/certtest"
	"github.com/wasmactor/wasmactor/internal/gate"
)

// These tests run the real time-outs on a simulated clock, over a pipe.

const (
	testLimit   = 8 << 20
	largeAnswer = 4 << 20
)

// slow is a client, and the server of its one connection.
type slow struct {
	net.Conn
	t      *testing.T
	server *server
	start  time.Time
	freed  chan time.Duration // When the server closed the connection.
}

// serverEnd is a listener of that one connection.
type serverEnd struct {
	net.Conn
	client *slow
}

func (e serverEnd) Accept() (net.Conn, error) { return e, nil }
func (e serverEnd) Addr() net.Addr            { return e.LocalAddr() }

func (e serverEnd) Close() error {
	select {
	case e.client.freed <- time.Since(e.client.start):
	default:
	}
	return e.Conn.Close()
}

// answer stands for the routes: the path says how far the request gets.
func (c *call) answer() *problem.Problem {
	path := string(c.Path())
	if path == "/stranger" {
		return problem.New(http.StatusUnauthorized, "unauthorized", "no token")
	}
	c.caller = access.HostAdmin("")
	switch p := c.seat(); {
	case p != nil:
		return p
	case path == "/unread":
		return c.done(nil)
	case path == "/large":
		return c.raw(problem.OK, make([]byte, largeAnswer))
	}
	body, p := c.body("a test", testLimit)
	return c.show(strings.Count(string(body), "x"), p)
}

// slowly runs a test in the clear, and with TLS.
func slowly(t *testing.T, test func(*testing.T, *slow)) {
	_ = new(fasthttp.ResponseHeader).Header() // This starts fasthttp's clock, which never stops, outside the simulation.
	for _, secure := range []bool{false, true} {
		t.Run(fmt.Sprint("TLS=", secure), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test(t, connectSlowly(t, secure))
				time.Sleep(time.Hour) // For what lingers.
			})
		})
	}
}

func connectSlowly(t *testing.T, secure bool) *slow {
	log := slog.New(slog.DiscardHandler)
	near, far := net.Pipe()
	s := &server{timeouts: usualTimeouts}
	client := &slow{Conn: near, t: t, server: s, start: time.Now(), freed: make(chan time.Duration, 1)}
	if secure {
		ca := certtest.NewAuthority(t)
		own := ca.Issue(t)
		var err error
		s.certificate, err = certificate.Load(certificate.Paths{Cert: own.CertFile, Key: own.KeyFile}, log)
		must(t, err)
		client.Conn = tls.Client(near, ca.Trusted())
	}
	end := serverEnd{far, client}
	conn, err := port{end, gate.New(end, gate.Limits{Strangers: 1, Admitted: 1}, log), s}.Accept()
	must(t, err)
	srv := s.http(log)
	srv.Handler = func(ctx *fasthttp.RequestCtx) {
		c := call{RequestCtx: ctx, server: s}
		if p := c.answer(); p != nil {
			writeProblem(ctx, p)
		}
		c.finish()
	}
	go func() { _ = srv.ServeConn(conn) }() // The client sees how it ends.
	return client
}

const endless = -1

// send writes the head, and then the part so many times, each after a pause, in the background.
func (c *slow) send(head, part string, times int, pause time.Duration) {
	go func() {
		_, err := io.WriteString(c, head)
		for ; err == nil && times != 0; times-- {
			time.Sleep(pause)
			_, err = io.WriteString(c, part)
		}
	}()
}

func post(path string, size int) string {
	if size == chunked {
		return "POST " + path + " HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
	}
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n", path, size)
}

func xs(size int) string      { return strings.Repeat("x", size) }
func chunkOf(size int) string { return fmt.Sprintf("%x\r\n%s\r\n", size, xs(size)) }

// gets expects an answer, no later than some time after the start.
func (c *slow) gets(status int, text string, by time.Duration) {
	c.t.Helper()
	res, err := http.ReadResponse(bufio.NewReader(c), nil)
	must(c.t, err)
	body, err := io.ReadAll(res.Body)
	if took := time.Since(c.start); err != nil || res.StatusCode != status || !strings.Contains(string(body), text) || took > by {
		c.t.Errorf("got %d %s, %v after %s; want %d with %q by %s", res.StatusCode, body, err, took, status, text, by)
	}
}

// isClosed reads on, as a kernel would.
func (c *slow) isClosed(by time.Duration) {
	c.t.Helper()
	go func() { _, _ = io.Copy(io.Discard, c) }()
	c.isDropped(by)
}

func (c *slow) isDropped(by time.Duration) {
	c.t.Helper()
	if took := <-c.freed; took > by || c.server.buffered.Load() != 0 {
		c.t.Errorf("it was closed after %s, want by %s; %d bytes are still reserved", took, by, c.server.buffered.Load())
	}
}

func TestASlowRequestIsAnsweredAndCutOff(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		head, part       string
		pause            time.Duration
		status           int
		answered, closed time.Duration
	}{
		"trickled headers":            {"GET / HTTP/1.1\r\n", "A: b\r\n", 3 * s, 408, 10 * s, 11 * s},
		"endless headers":             {"GET / HTTP/1.1\r\n", "A: " + xs(1000) + "\r\n", s / 100, 431, s, 2 * s},
		"a trickled small body":       {post("/", 100), "x", 3 * s, 408, 10 * s, 11 * s},
		"a trickled large body":       {post("/", testLimit) + xs(1<<20), xs(100), 3 * s, 408, 20 * s, 21 * s},
		"trickled chunks":             {post("/", chunked), chunkOf(1), 3 * s, 408, 20 * s, 21 * s},
		"a body that just keeps pace": {post("/", testLimit) + xs(smallBody), xs(readStride), 7 * s, 408, 900 * s, 901 * s},
		"endless chunks":              {post("/", chunked), chunkOf(512 << 10), s, 413, 17 * s, 47 * s},
		"a body that is too large":    {post("/", 1<<30) + xs(smallBody), "x", s, 413, 0, 30 * s},
		"a stranger's chunks":         {post("/stranger", chunked), chunkOf(1000), s, 401, 0, 10 * s},
		"a stranger's large body":     {post("/stranger", testLimit) + xs(smallBody), "x", s, 401, 0, 10 * s},
		"chunks that nothing reads":   {post("/unread", chunked), chunkOf(1), 3 * s, 204, 20 * s, 21 * s},
	} {
		t.Run(name, func(t *testing.T) {
			slowly(t, func(_ *testing.T, client *slow) {
				client.send(c.head, c.part, endless, c.pause)
				client.gets(c.status, "", c.answered)
				client.isClosed(c.closed)
			})
		})
	}
}

func TestAConnectionThatSaysNothingIsClosed(t *testing.T) {
	slowly(t, func(_ *testing.T, client *slow) {
		if secure, ok := client.Conn.(*tls.Conn); ok {
			client.Conn = secure.NetConn()
			client.send("\x16\x03\x01\x02\x00", "\x01", endless, 3*time.Second) // The start of a handshake.
		}
		client.isClosed(11 * time.Second)
	})
}

func TestAnHonestSlowUploadArrivesWholeAndKeepsItsConnection(t *testing.T) {
	const parts, part = 300, 2 << 10 // Ten minutes at 1 KiB a second.
	slowly(t, func(_ *testing.T, client *slow) {
		client.send(post("/", parts*part), xs(part), parts, 2*time.Second)
		client.gets(200, fmt.Sprint(parts*part), 10*time.Minute)
		time.Sleep(9 * time.Minute)
		client.send(post("/unread", chunked)+chunkOf(part)+chunkOf(0), "", 0, 0)
		client.gets(204, "", time.Hour)
		client.send(post("/", chunked)+strings.Repeat(chunkOf(part), parts)+chunkOf(0), "", 0, 0)
		client.gets(200, fmt.Sprint(parts*part), time.Hour)
		client.isClosed(time.Since(client.start) + 10*time.Minute)
	})
}

func TestABodyHoldsRoomOnlyForWhatHasCome(t *testing.T) {
	slowly(t, func(t *testing.T, client *slow) {
		client.send(post("/", testLimit)+xs(smallBody), xs(1<<20), 2, time.Second)
		if synctest.Wait(); client.server.buffered.Load() != 0 {
			t.Errorf("announcing it reserved %d bytes", client.server.buffered.Load())
		}
		client.server.buffered.Add(maxBuffered - 1<<20)
		client.gets(429, "too many large bodies", time.Second)
		client.server.buffered.Add(1<<20 - maxBuffered)
		client.isClosed(time.Minute)
	})
}

func TestAnAnswerWaitsOnlyForAClientThatReads(t *testing.T) {
	t.Run("slowly", func(t *testing.T) {
		slowly(t, func(t *testing.T, client *slow) {
			client.send(post("/large", 0), "", 0, 0)
			res, err := http.ReadResponse(bufio.NewReader(client), nil)
			must(t, err)
			for range largeAnswer / largeBody {
				time.Sleep(9 * time.Second)
				_, err := io.CopyN(io.Discard, res.Body, largeBody)
				must(t, err)
			}
		})
	})
	t.Run("never", func(t *testing.T) {
		slowly(t, func(_ *testing.T, client *slow) {
			client.send(post("/large", 0), "", 0, 0)
			client.isDropped(30 * time.Second)
		})
	})
}
