package access

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/nats-io/nats.go"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}

	shared *Host
)

const patience = time.Minute

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, counter)) }

type token struct{ Token, ID, Name string }

func (k token) bearer() Option { return bearer(k.Token) }

func bearer(secret string) Option { return Header("Authorization", "Bearer "+secret) }

func issue(t *testing.T, h *Host, grant Object) token {
	t.Helper()
	return Decode[token](h.Insist(t, "POST", "/v1/tokens", ToJSON(With(grant, "name", Unique("t")))).Is(201))
}

func (k token) revoke(t *testing.T, h *Host) {
	t.Helper()
	h.Do(t, "DELETE", "/v1/tokens/"+k.ID, "").Is(204)
}

func names(all ...string) []string { return all }

func dial(t *testing.T, h *Host, path string, header http.Header) (*websocket.Conn, int) {
	t.Helper()
	conn, answer, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(*h.URL.Load(), "http")+path, header)
	if answer == nil {
		t.Fatal(err)
	}
	if conn != nil {
		t.Cleanup(func() { conn.Close() })
		Check(t, conn.SetReadDeadline(time.Now().Add(patience)))
	}
	return conn, answer.StatusCode
}

// hear returns the next message that has a field.
func hear(t *testing.T, conn *websocket.Conn, field string) Object {
	t.Helper()
	for {
		var m Object
		if Check(t, conn.ReadJSON(&m)); m[field] != nil {
			return m
		}
	}
}

func withNATS(t *testing.T, modules ...*Module) (h *Host, connect func(secret string) (*nats.Conn, error)) {
	h, address := NewHost(t), LastingAddress(t)
	h.Args = append(h.Args, "--nats-listen", address)
	h.Start(t)
	for _, m := range modules {
		h.Deploy(t, m.Name, m.Wasm)
	}
	return h, func(secret string) (*nats.Conn, error) {
		conn, err := nats.Connect(address, nats.Token(secret), nats.NoReconnect(), nats.Timeout(patience))
		t.Cleanup(conn.Close)
		return conn, err
	}
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}
