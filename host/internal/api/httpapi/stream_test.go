//go:build unix

package httpapi

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// cramped serves a real host that takes one watch at a time, and returns its address.
func cramped(t *testing.T, stall time.Duration) string {
	s := &server{streams: newStreams(t.Context(), 1, stall), timeouts: usualTimeouts}
	s.timeouts.stall = stall
	return serving(t, s)
}

func serving(t *testing.T, s *server) string {
	log := slog.New(slog.DiscardHandler)
	node, err := cluster.Open(t.Context(), cluster.Config{DataDir: t.TempDir(), Config: engine.Config{
		CacheDir: t.TempDir(), Retention: time.Hour, CheckpointAfter: 1 << 30, Logger: log,
	}})
	must(t, err)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.service = service.New(node)
	served := make(chan error)
	go func() { served <- s.serve(t.Context(), ln, log) }()
	t.Cleanup(func() { must(t, <-served); must(t, s.service.Close()) })
	return ln.Addr().String()
}

var watchHeaders = map[string]string{
	"SSE":       "",
	"WebSocket": "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n",
}

// tryWatch reads no further than the status.
func tryWatch(t *testing.T, address, topic, headers string) (net.Conn, int) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	must(t, err)
	context.AfterFunc(t.Context(), func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	fmt.Fprintf(conn, "GET /v1/topics/%s/watch HTTP/1.1\r\nHost: localhost\r\n%s\r\n", topic, headers)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	return conn, res.StatusCode
}

// awaitWatch returns once the host has room.
func awaitWatch(t *testing.T, address, topic, headers string) net.Conn {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		conn, status := tryWatch(t, address, topic, headers)
		if status < 300 {
			return conn
		}
		conn.Close()
	}
	t.Fatal("the earlier watch is still open")
	return nil
}

func TestAWatchPastTheLimitIsRefusedUntilAClientLeaves(t *testing.T) {
	t.Parallel()
	address := cramped(t, maxStall)
	for name, headers := range watchHeaders {
		first := awaitWatch(t, address, "t", headers)
		if _, status := tryWatch(t, address, "t", headers); status != http.StatusTooManyRequests {
			t.Errorf("%s: got %d, want 429", name, status)
		}
		must(t, first.Close())
	}
	awaitWatch(t, address, "t", "")
}

func TestAnEventSourceGetsAPassingProblemAsAStream(t *testing.T) {
	t.Parallel()
	address := cramped(t, maxStall)
	awaitWatch(t, address, "t", "")
	const accept = "Accept: text/event-stream\r\n"
	for headers, want := range map[string]int{
		accept: 200, accept + "Last-Event-ID: now\r\n": 200, "Last-Event-ID: now\r\n": 429, accept + watchHeaders["WebSocket"]: 429,
	} {
		if _, status := tryWatch(t, address, "t", headers); status != want {
			t.Errorf("%q: got %d, want %d", headers, status, want)
		}
	}
}

func TestARefusedWatchKeepsNoRoom(t *testing.T) {
	t.Parallel()
	address := cramped(t, maxStall)
	for _, headers := range []string{"Last-Event-ID: junk\r\n", "Connection: Upgrade\r\nUpgrade: websocket\r\n", "Last-Event-ID: junk\r\n"} {
		if _, status := tryWatch(t, address, "t", headers); status != http.StatusBadRequest {
			t.Errorf("%q: got %d, want 400", headers, status)
		}
	}
}

func TestAClientThatDoesNotReadIsCutOff(t *testing.T) {
	for name, headers := range watchHeaders {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const messages, size = 16, 512 << 10
			address := cramped(t, time.Second)
			stalled := awaitWatch(t, address, "large", headers)
			for range messages {
				res, err := http.Post("http://"+address+"/v1/topics/large", "", strings.NewReader(`"`+strings.Repeat(".", size)+`"`))
				must(t, err)
				if res.Body.Close(); res.StatusCode != http.StatusAccepted {
					t.Fatal(res.Status)
				}
			}
			awaitWatch(t, address, "other", headers)
			if held, _ := io.Copy(io.Discard, stalled); held >= messages*size {
				t.Errorf("%d bytes were kept for it", held)
			}
		})
	}
}

func TestAGuestsJSONBecomesOneLineOfUTF8(t *testing.T) {
	if got, want := string(appendLine([]byte("data: "), []byte("[1,\r\n\"\\n\xff\"\r]\n"))), "data: [1,\"\\n\uFFFD\"]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
