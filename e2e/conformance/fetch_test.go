package conformance

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// An endpoint is the path /api of a server on loopback, which notes every request.
type endpoint struct {
	*httptest.Server
	name, secret string

	mu   sync.Mutex
	seen []request
}

type request struct{ Method, URI, Body, ContentType, Authorization, Key string }

func newEndpoint(t *testing.T, serve http.HandlerFunc) *endpoint {
	t.Helper()
	e := &endpoint{name: Unique("bank"), secret: rand.Text()}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.mu.Lock()
		e.seen = append(e.seen, request{
			r.Method, r.RequestURI, string(body), r.Header.Get("Content-Type"), r.Header.Get("Authorization"), r.Header.Get("Idempotency-Key"),
		})
		e.mu.Unlock()
		serve(w, r)
	}))
	t.Cleanup(e.Close)
	shared.Do(t, "PUT", "/v1/endpoints/"+e.name, ToJSON(Object{"url": e.URL + "/api", "headers": Object{"Authorization": "Bearer " + e.secret}})).Is(200)
	return e
}

func (e *endpoint) requests() []request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.seen)
}

// body is that of the probe's fetch.
func (e *endpoint) body(method, path string) Object {
	return Object{"endpoint": e.name, "method": method, "path": path, "timeout_ms": Patience.Milliseconds()}
}

func answering(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func aFetchArrivesAsItWasWritten(t *testing.T, m *Module) {
	a, bank := shared.TypeOf(t, m).Fresh(), newEndpoint(t, answering(`{"id":18446744073709551616}`))
	const json = "application/json"
	for i, tc := range []struct {
		fetch Object
		want  request
	}{
		{With(bank.body("POST", "/charges?to=%C3%A9"), "body", Parse(`[9007199254740993,"é"]`)), request{Method: "POST", URI: "/api/charges?to=%C3%A9", Body: `[9007199254740993,"é"]`, ContentType: json}},
		{With(bank.body("PUT", "/a%20b"), "body", nil), request{Method: "PUT", URI: "/api/a%20b", Body: "null", ContentType: json}},
		{bank.body("DELETE", "?id=1"), request{Method: "DELETE", URI: "/api?id=1"}},
		{Object{"endpoint": bank.name, "method": "GET", "path": ""}, request{Method: "GET", URI: "/api"}},
	} {
		a.Ask("fetch", ToJSON(tc.fetch)).Replies(Count(i))
		a.Logs(slices.Repeat([]any{Parse(`{"reply":{"id":18446744073709551616}}`)}, i+1)...)
		got := bank.requests()[i]
		tc.want.Authorization, tc.want.Key = "Bearer "+bank.secret, got.Key
		Equal(t, "the request", got, tc.want)
	}
}

func aGuestNeverSeesAnEndpointsSecret(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	bank := newEndpoint(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, ToJSON(Object{"echoed": r.Header.Get("Authorization")}))
	})
	a.Ask("fetch", ToJSON(bank.body("GET", "/echo"))).Is(200)
	a.AwaitEntries(1)
	Equal(t, "the header", bank.requests()[0].Authorization, "Bearer "+bank.secret)
	state := a.Get("").Is(200).Body
	Mentions(t, state, "echoed")
	Check(t, Unless(!strings.Contains(state, bank.secret), "the guest has stored the secret: %s", state))
}

func retriesOfAFetchShareOneKey(t *testing.T, m *Module) {
	statuses := make(chan int, 2)
	statuses <- 503
	statuses <- 429
	a := shared.TypeOf(t, m).Fresh()
	bank := newEndpoint(t, func(w http.ResponseWriter, _ *http.Request) {
		select {
		case status := <-statuses:
			w.WriteHeader(status)
		default:
			fmt.Fprint(w, "true")
		}
	})
	charge, paid := ToJSON(With(bank.body("POST", "/charges"), "body", 5)), Object{"reply": true}
	a.Ask("fetch", charge).Is(200)
	a.Logs(paid)
	a.Ask("fetch", charge).Is(200)
	a.Logs(paid, paid)

	seen := bank.requests()
	Equal(t, "requests", len(seen), 4)
	Equal(t, "the retries", seen[1:3], []request{seen[0], seen[0]})
	Check(t, Unless(seen[0].Key != "" && seen[0].Key != seen[3].Key, "two fetches have the keys %q and %q", seen[0].Key, seen[3].Key))
}

func aFetchHearsEveryOutcome(t *testing.T, m *Module) {
	routes := http.NewServeMux()
	routes.Handle("/api/text", answering("not <JSON>"))
	routes.Handle("/api/empty", answering(""))
	routes.Handle("/api/huge", answering(strings.Repeat("1", 1<<20+1)))
	routes.Handle("/api/moved", http.RedirectHandler("/private", http.StatusFound))
	routes.HandleFunc("/api/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	routes.HandleFunc("/api/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	k, bank := shared.TypeOf(t, m), newEndpoint(t, routes.ServeHTTP)
	for _, tc := range []struct{ fetch, want Object }{
		{bank.body("GET", "/text"), Object{"reply": "not <JSON>"}},
		{bank.body("GET", "/empty"), Object{"reply": Object{}}},
		{bank.body("GET", "/missing"), Object{"error": "http_404"}},
		{bank.body("GET", "/moved"), Object{"error": "http_302"}},
		{bank.body("GET", "/huge"), Object{"error": "too_large"}},
		{With(bank.body("GET", "/slow"), "timeout_ms", 200), Object{"error": "timeout"}},
		{With(bank.body("GET", "/text"), "endpoint", Unique("nobody")), Object{"error": "unknown_endpoint"}},
	} {
		caller := k.Fresh()
		caller.Ask("fetch", ToJSON(tc.fetch)).Replies(Count(0))
		caller.Logs(tc.want)
	}
	for _, r := range bank.requests() {
		Check(t, Unless(strings.HasPrefix(r.URI, "/api/"), "the host followed a redirect to %s", r.URI))
	}

	// On a busy machine, a short time-out may come before the first try has failed.
	timeout := 200
	Eventually(t, func() error {
		caller := k.Fresh()
		caller.Ask("fetch", ToJSON(With(bank.body("GET", "/broken"), "timeout_ms", timeout))).Is(200)
		caller.AwaitEntries(1)
		timeout *= 2
		return caller.Get("").Lacks(`{"state":{"log":[{"error":"unreachable"}]}}`)
	})
}

func aPathThatCouldLeaveFailsItsTurn(t *testing.T, m *Module) {
	a, bank, other := shared.TypeOf(t, m).Fresh(), newEndpoint(t, answering("1")), newEndpoint(t, answering("2"))
	address := other.Listener.Addr().String()
	for _, path := range []string{"/../private", "/a/%2e%2e/%2E%2E/private", "-private", other.URL, "//" + address, "@" + address, "/a\r\nX-More: 1"} {
		a.Ask("fetch", ToJSON(bank.body("GET", path))).FailsAs(500, "invalid_effect")
	}
	a.Ask("fetch", ToJSON(bank.body("TRACE", "/"))).FailsAs(500, "invalid_effect")
	a.Ask("fetch", ToJSON(bank.body("GET", "/within"))).Is(200)
	a.Logs(Object{"reply": 1})
	Equal(t, "requests to the endpoint", len(bank.requests()), 1)
	Equal(t, "requests to the other server", len(other.requests()), 0)
}
