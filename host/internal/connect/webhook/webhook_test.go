package webhook_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	. "github.com/wasmactor/wasmactor/host/internal/connect/sink/sinktest"
	"github.com/wasmactor/wasmactor/host/internal/connect/webhook"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

var (
	kind    = Parser(webhook.ParseSink)
	target  = sink.Target{Subscription: "hooks", Epoch: 1}
	two     = []feed.Entry{Event(`a"b`, 1, `{"n":1}`), Event("c", 2, "null")}
	signing = "whsec_" + base64.StdEncoding.EncodeToString([]byte("thirty-two bytes, or thereabouts"))
)

func serve(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	return s
}

func TestTheReferenceLibraryVerifiesADelivery(t *testing.T) {
	verifier, err := standardwebhooks.NewWebhook(signing)
	Check(t, err)
	heard := make(chan [3]string, 1)
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		if err := verifier.Verify(body, r.Header); err != nil || r.RequestURI != "/a%2Fb?k="+Secret || user+password != "me"+Secret ||
			r.Header.Get("X-Key") != Secret || r.Header["Idempotency-Key"] != nil || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%v: %s %v", err, r.RequestURI, r.Header)
		}
		heard <- [3]string{r.Header.Get("webhook-id"), string(body), r.RemoteAddr}
	})
	settings := Settings{"url": strings.Replace(s.URL, "//", "//me:"+Secret+"@", 1) + "/a%2Fb?k=" + Secret, "secret": signing, "headers": Settings{"X-Key": Secret}}
	if shown := fmt.Sprint(kind.Parse(t, settings).Shown()); strings.Contains(shown, signing) {
		t.Fatal("the key is shown:", shown)
	}
	post := func(to sink.Sink, entries []feed.Entry) [3]string {
		Check(t, to.Deliver(t.Context(), entries))
		return <-heard
	}
	hook := kind.Open(t, settings, target)
	first, part := post(hook, two), post(hook, two[:1])
	const item = `{"id":"%s","type":"order","seq":%d,"key":%q,"name":"paid","data":%s,"time":"2023-11-14T22:13:20.123Z"}`
	if want := fmt.Sprintf(`{"items":[`+item+","+item+"]}", two[0].ID, 1, `a"b`, `{"n":1}`, two[1].ID, 2, "c", "null"); first[1] != want {
		t.Errorf("got %s\nwant %s", first[1], want)
	}
	if part[2] != first[2] {
		t.Error("the connection was not kept")
	}
	again, rewound := post(kind.Open(t, settings, target), two), post(kind.Open(t, settings, sink.Target{Subscription: "hooks", Epoch: 2}), two)
	if again[0] != first[0] || part[0] == first[0] || rewound[0] == first[0] {
		t.Errorf("the id is %s, again %s, of a part %s, and after a rewind %s", first[0], again[0], part[0], rewound[0])
	}
}

func TestOnlyAStatusThatMayBeAboutTheEntriesRefusesThem(t *testing.T) {
	statuses := make(chan int, 1)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(<-statuses)
		fmt.Fprint(w, "you said ", r.Header.Get("Authorization"))
	})
	settings := Settings{"url": s.URL, "headers": Settings{"Authorization": "Bearer " + Secret}}
	hook := kind.Open(t, settings, target)
	for _, status := range []int{200, 204, 301, 307, 400, 401, 403, 404, 405, 408, 409, 413, 422, 429, 500, 502, 503, 504} {
		statuses <- status
		switch err := hook.Deliver(t.Context(), two); {
		case status < 300:
			Check(t, err)
		case slices.Contains([]int{400, 409, 413, 422, 500}, status):
			Refuses(t, err, fmt.Sprint(status), "you said [redacted]")
		default:
			Fails(t, err, fmt.Sprint(status), s.URL)
		}
	}
}

func TestAwkwardReceivers(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/small": // It hangs up without reading.
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case "/hints":
			w.WriteHeader(http.StatusEarlyHints)
			w.WriteHeader(http.StatusOK)
		case "/wordy":
			fmt.Fprint(w, strings.Repeat("x", 1<<20))
		case "/cut", "/endless":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "only this")
			if _, _ = io.Copy(io.Discard, r.Body); http.NewResponseController(w).Flush() == nil && r.URL.Path == "/endless" {
				<-r.Context().Done()
			}
		case "/cut-refusal":
			w.Header().Set("Content-Length", "100")
			w.WriteHeader(http.StatusBadRequest)
		case "/rude":
			panic(http.ErrAbortHandler)
		}
	})
	at := func(path string) sink.Sink { return kind.Open(t, Settings{"url": s.URL + path}, target) }
	Refuses(t, at("/small").Deliver(t.Context(), []feed.Entry{Event("a", 1, strings.Repeat("1", 16<<20))}), "413")
	Fails(t, at("/rude").Deliver(t.Context(), two), "cannot be reached")
	Refuses(t, at("/cut-refusal").Deliver(t.Context(), two), "400")
	Check(t, at("/endless").Deliver(t.Context(), two))
	for _, path := range []string{"/hints", "/wordy", "/cut", "/"} {
		hook := at(path)
		Check(t, hook.Deliver(t.Context(), two))
		Check(t, hook.Deliver(t.Context(), two))
		s.CloseClientConnections()
		Check(t, hook.Deliver(t.Context(), two))
	}
}

func TestADeliveryEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		cancel()
		<-r.Context().Done()
	})
	Fails(t, kind.Open(t, Settings{"url": s.URL}, target).Deliver(ctx, two), "canceled")
}

func TestAnUnknownCertificateShowsAtOnce(t *testing.T) {
	s := httptest.NewTLSServer(nil)
	defer s.Close()
	_, err := kind.Parse(t, Settings{"url": s.URL + "?k=" + Secret}).Open(t.Context(), target)
	Fails(t, err, "certificate")
}

func TestBadSettings(t *testing.T) {
	const url = `{"url":"http://localhost",`
	kind.Rejects(t, map[string]string{
		`{}`: "http://", `{"url":"localhost:80/?SECRET"}`: "https://", `{"url":"http://me:SECRET@a b/"}`: "malformed", `{"url":"http://localhost:99999"}`: "port",
		`{"uri":"SECRET"}`: `no field "uri"`, url + `"secret":"SECRET"}`: "whsec_", url + `"secret":"whsec_"}`: "base64", url + `"batch":-1}`: "batch",
		url + `"headers":{"A":"SECRET\r\nB: c"}}`: "line break", url + `"headers":{"A: SECRET":""}}`: "not valid", url + `"headers":{"a":"","A":""}}`: "twice",
		url + `"headers":{"Host":"x"}}`: "Host", url + `"headers":{"Webhook-Id":"x"}}`: "Webhook-Id",
	})
}

// BenchmarkDelivery posts 4 ms' worth of 45,000 entries a second. It includes the receiver.
func BenchmarkDelivery(b *testing.B) {
	s := httptest.NewUnstartedServer(nil)
	defer s.Close()
	go func() { _ = fasthttp.Serve(s.Listener, func(*fasthttp.RequestCtx) {}) }()
	hook := kind.Open(b, Settings{"url": "http://" + s.Listener.Addr().String(), "secret": signing}, target)
	entries := slices.Repeat([]feed.Entry{Event("order-123456", 1, `{"payment_id":"p-123456","amount_cents":1250}`)}, 180)
	b.ReportAllocs()
	for b.Loop() {
		Check(b, hook.Deliver(b.Context(), entries))
	}
}

func TestAKeyInThePathIsNotShown(t *testing.T) {
	const key = "Zq3xT8kLp0Wm5VbN7yRc2HdJ"
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "cannot POST "+r.URL.Path, http.StatusNotFound)
	})
	settings := Settings{"url": s.URL + "/services/order-events-2026/" + key}
	err := kind.Open(t, settings, target).Deliver(t.Context(), two)
	for _, text := range []string{fmt.Sprint(kind.Parse(t, settings).Shown()), fmt.Sprint(err)} {
		if strings.Contains(text, key) || !strings.Contains(text, "/services/order-events-2026/[redacted]") {
			t.Error("it says:", text)
		}
	}
}
