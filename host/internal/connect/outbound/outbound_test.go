package outbound_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	return s.URL
}

func TestThePathIsAddedToTheURL(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Idempotency-Key"), r.Header.Get("X-V"), body)
	})
	for _, c := range [][3]string{
		{"", "GET ", "GET /"},
		{"/api/", "PUT", "PUT /api/"},
		{"/api/", "POST /charges?x=1", "POST /api/charges?x=1"},
		{"/a%2Fb", "GET /c%2Fd/é/@me;v=1/.well-known", "GET /a%2Fb/c%2Fd/%C3%A9/@me;v=1/.well-known"},
		{"", "GET /@other.example", "GET /@other.example"},
		{"/api?org=a", "GET ?x=../y&org=b&%4Frg=c&org[]=d&z=1;org=e", "GET /api?org=a&x=../y&z=1%3Borg=e"},
	} {
		got, again := outbound.Do(t.Context(), catalog.Endpoint{URL: base + c[0], Headers: map[string]string{"X-V": "2"}}, c[1], []byte("[2]"), "k", nil)
		if want := `"` + c[2] + ` k 2 [2]"`; string(got.Reply) != want || got.Status != 200 || again {
			t.Errorf("%q and %q gave %s %s, want %s", c[0], c[1], got.Reply, got.Detail, want)
		}
	}
}

func TestNoPathLeavesTheEndpoint(t *testing.T) {
	base := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was called", r.RequestURI) })
	for _, line := range []string{
		"", "get /", "TRACE /", "CONNECT /", "GET x", "GET @localhost", "GET .x", "GET " + base, "GET //x", "GET /a//b", "GET /..", "GET /a/../../b", "GET /./a",
		"GET /%2e%2E/b", "GET /.%2e", "GET /..%2fb", "GET /%2f/b", "GET /%252e%252e/b", "GET /%25%32%65%25%32%65/b", `GET /a\..\b`, "GET /%5c", "GET /..;x/b", "GET /..%3bx/b",
		"GET /..%20/b", "GET /..%3f", "GET /..?x", "GET /%c0%ae%c0%ae/b", "GET /%u002e", "GET /．．/b", "GET /a#b", "GET /a b", "GET /a\r\nX:y", "GET /?a\n", "GET /%00", "GET /.\t./b",
		"GET /\xff", "GET /%", "GET /%2525252525252e", "GET /" + strings.Repeat("a", 9000),
	} {
		if got, again := outbound.Do(t.Context(), catalog.Endpoint{URL: base + "/api"}, line, nil, "k", nil); got.Code != "invalid_effect" || again {
			t.Errorf("%.50q gave %+v", line, got)
		}
	}
}

func TestAResponseBecomesAnOutcome(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for _, c := range []struct {
		status           int
		body, code, want string
		again            bool
	}{
		{200, "\uFEFF{\"n\":9007199254740993}\r\n", "", `{"n":9007199254740993}`, false},
		{204, "", "", "{}", false},
		{201, "not \xff JSON", "", "\"not \uFFFD JSON\"", false},
		{200, nested(1024), "", nested(1024), false},
		{200, nested(1025), "too_large", "", false},
		{200, strings.Repeat("1", catalog.MaxBody), "", strings.Repeat("1", catalog.MaxBody), false},
		{200, strings.Repeat("1", catalog.MaxBody+1), "too_large", "", false},
		{200, strings.Repeat("\x01", catalog.MaxBody/2), "too_large", "", false},
		{307, "moved", "http_307", "moved", false},
		{404, "no such", "http_404", "no such", false},
		{408, "", "http_408", "", true},
		{429, "", "http_429", "", true},
		{503, "later", "http_503", "later", true},
	} {
		base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		got, again := outbound.Do(t.Context(), catalog.Endpoint{URL: base}, "POST ", nil, "k", nil)
		if got.Code != c.code || again != c.again || c.want != "" && string(got.Reply)+got.Detail != c.want || (got.Status == 200) != (c.code == "") {
			t.Errorf("%d %.40q gave %d %s %.80q %.80q, again %v", c.status, c.body, got.Status, got.Code, got.Detail, got.Reply, again)
		}
	}
}

func TestSecretsDoNotComeBack(t *testing.T) {
	const token, password, key = "tok/en+HUSH1", "pass-HUSH2", "key HUSH3"
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + password))
	echoes := []string{
		"Bearer " + token, token, url.QueryEscape(token), password, basic, key, url.QueryEscape(key), "c00kie-HUSH4", "12345678",
		`{"a":["tok\/en\u002bHUSH1"],"\u0070ass-HUSH2":12345678,"kept":1.50}`, `{"nested":"{\"t\":\"tok\\/en+HUSH1\"}"}`,
	}
	for _, status := range []string{"200 OK", "401 No", token} {
		for _, echo := range echoes {
			base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				fmt.Fprintf(conn, "HTTP/1.0 %s\r\n\r\n%s", status, echo)
				conn.Close()
			})
			got, _ := outbound.Do(t.Context(), catalog.Endpoint{
				URL:     strings.Replace(base, "//", "//me:"+password+"@", 1) + "?api_key=" + url.QueryEscape(key),
				Headers: map[string]string{"X-Auth": "Bearer " + token, "Cookie": "a=b; sid=c00kie-HUSH4", "X-Passcode": "12345678"},
			}, "GET /", nil, "k", nil)
			text := string(got.Reply) + got.Detail
			if !strings.Contains(text, "[redacted]") || strings.Contains(text, "HUSH") || strings.Contains(text, basic) || strings.Contains(text, "1234") ||
				got.Status == 200 && (!jsontext.Value(got.Reply).IsValid() || strings.Contains(echo, "kept") && !strings.HasSuffix(text, `"kept":1.50}`)) {
				t.Errorf("%s with %s gave %s", status, echo, text)
			}
		}
	}
}

func TestFailuresToReachAreTriedAgain(t *testing.T) {
	hangsUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if got, again := outbound.Do(t.Context(), catalog.Endpoint{URL: hangsUp + "?k=s"}, "GET /", nil, "k", nil); got.Code != "unreachable" || !again || strings.Contains(got.Detail, "k=s") {
		t.Errorf("got %+v, again %v", got, again)
	}
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if got, _ := outbound.Do(ctx, catalog.Endpoint{URL: silent}, "GET /", nil, "k", nil); got.Code != "timeout" {
		t.Errorf("got %+v", got)
	}
}

func TestConnectionsOutlastABurst(t *testing.T) {
	const calls = 128
	var opened atomic.Int64
	var arrived sync.WaitGroup
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { arrived.Done(); arrived.Wait(); fmt.Fprint(w, 1) }))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	s.Start()
	defer s.Close()
	for range 3 {
		var burst sync.WaitGroup
		arrived.Add(calls)
		for range calls {
			burst.Go(func() { outbound.Do(t.Context(), catalog.Endpoint{URL: s.URL}, "GET /", nil, "k", nil) })
		}
		burst.Wait()
	}
	if opened.Load() != calls {
		t.Fatalf("%d connections were opened, want %d", opened.Load(), calls)
	}
}
