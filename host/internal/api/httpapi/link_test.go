//go:build unix

package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/internal/gate"
)

// caller keeps one connection.
type caller struct {
	net.Conn
	t *testing.T
}

func dialCaller(t *testing.T, address string) caller {
	conn, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return caller{conn, t}
}

func (c caller) gets(path, token string, status int, text string) {
	c.t.Helper()
	fmt.Fprintf(c, "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path, token)
	res, err := http.ReadResponse(bufio.NewReader(c), nil)
	must(c.t, err)
	if body, _ := io.ReadAll(res.Body); res.StatusCode != status || !strings.Contains(string(body), text) {
		c.t.Fatalf("%s: got %d %s, want %d with %q", path, res.StatusCode, body, status, text)
	}
}

func TestOnlyAConnectionWithATokenKeepsItsPlace(t *testing.T) {
	t.Parallel()
	address := serving(t, &server{
		access: Access{Token: "t"}, streams: newStreams(t.Context(), 1, maxStall), connections: gate.Limits{Strangers: 1, Admitted: 1},
		timeouts: timeouts{header: time.Hour, stall: time.Hour, whole: time.Hour, idle: time.Hour},
	})
	known := dialCaller(t, address)
	known.gets("/v1/types", "t", 200, "items")

	stranger := dialCaller(t, address)
	stranger.gets("/v1/types", "wrong", 401, "unauthorized")
	stranger.gets("/healthz", "", 200, "alive")
	dialCaller(t, address).gets("/v1/types", "t", 429, "too_many_connections")
	_, err := io.ReadAll(stranger)
	must(t, err)
	known.gets("/v1/types", "t", 200, "items")
}
