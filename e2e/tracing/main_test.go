package tracing

import (
	"crypto/rand"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}

	// shared exports nothing.
	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe)) }

// start returns the probes of a host that exports to a new collector, and begins no trace itself unless args say so.
func start(t *testing.T, args ...string) (ActorType, *collector) {
	h, c := NewHost(t), newCollector(t)
	h.Args = append(append(h.Args, "--otlp-endpoint", c.URL, "--trace-sample", "0"), args...)
	return deploy(t, h), c
}

func deploy(t *testing.T, h *Host) ActorType {
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	return h.TypeOf(t, probe)
}

// newCaller returns a span outside the host, in a new trace.
func newCaller() span {
	var ids [24]byte
	rand.Read(ids[:])
	return span{trace: hex.EncodeToString(ids[:16]), id: hex.EncodeToString(ids[16:])}
}

func (s span) traceparent() string { return "00-" + s.trace + "-" + s.id + "-01" }
func (s span) header() Option      { return Header("traceparent", s.traceparent()) }

func (s span) unsampled() string { return strings.TrimSuffix(s.traceparent(), "01") + "00" }

type item struct{ Key, Receipt, Traceparent, Tracestate string }

func subscribe(t *testing.T, h *Host, name string, source, sink Object) {
	t.Helper()
	definition := Object{"source": source, "sink": sink}
	if sink["webhook"] != nil { // A refusal makes a dead letter at once.
		definition["retry_after"] = []string{}
	}
	h.Insist(t, "PUT", "/v1/subscriptions/"+name, ToJSON(definition)).Has("{}")
}

// pull takes and acknowledges a subscription's next entry.
func pull(t *testing.T, h *Host, name string) item {
	t.Helper()
	items := Decode[struct{ Items []item }](h.Insist(t, "POST", "/v1/subscriptions/"+name+"/pull?max=1&wait=1m&lease=10s", "").Is(200)).Items
	Equal(t, "entries", len(items), 1)
	h.Insist(t, "POST", "/v1/subscriptions/"+name+"/ack", ToJSON(Object{"receipts": []string{items[0].Receipt}})).Is(204)
	return items[0]
}

type call struct {
	http.Header
	body string
}

// listen returns a server's URL, and a function that waits for its next call. It answers with the statuses, and then with 200.
func listen(t *testing.T, statuses ...int) (url string, next func() call) {
	calls, answers := make(chan call, 100), make(chan int, len(statuses))
	for _, status := range statuses {
		answers <- status
	}
	close(answers)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		calls <- call{r.Header, string(body)}
		w.WriteHeader(max(<-answers, 200))
		_, _ = io.WriteString(w, `{"decision":"commit"}`)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() call {
		t.Helper()
		select {
		case c := <-calls:
			return c
		case <-time.After(Patience):
			t.Fatal("the server was not called")
			return call{}
		}
	}
}
