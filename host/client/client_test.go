package client

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"
)

func serve(t *testing.T, h http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	c, err := New(server.URL+"/", "secret")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAnyIDStaysOneSegment(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "%q", r.RequestURI) })
	for id, want := range map[string]string{".": "%2E", "..": "%2E%2E", "a/../b": "a%2F..%2Fb", "é ?#%": "%C3%A9%20%3F%23%25"} {
		got, err := c.Ask(t.Context(), Command{To: Address{"t", id}, Name: "c"}, 0)
		if want = `"/v1/actors/t/` + want + `/c"`; err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v; want %s", id, got, err, want)
		}
	}
}

func TestTellSendsItsOptions(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		h := r.Header
		fmt.Fprintf(w, `{"message_id":"%s|%s|%s|%s"}`, h.Get("Authorization"), h.Get("Prefer"), h.Get("Idempotency-Key"), r.URL.RawQuery)
	})
	got, err := c.Tell(t.Context(), Command{To: Address{"t", "1"}, Name: "c", Key: "k"},
		Hold{Prepare: true, Check: "endpoint:shop", CheckAfter: 90 * time.Second})
	if want := "Bearer secret|respond-async|k|check=endpoint%3Ashop&check_after=1m30s&prepare=true"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestListsFollowPagesAndKeepTheFilter(t *testing.T) {
	pages := map[string]string{
		"code=panic":          `{"items":[{"message_id":"1"}],"next":"a"}`,
		"code=panic&cursor=a": `{"items":[],"next":"b"}`,
		"code=panic&cursor=b": `{"items":[{"message_id":"2"}],"next":null}`,
	}
	c := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.RawQuery]) })
	var got []string
	for m, err := range c.DeadLetters(t.Context(), Filter{Code: "panic"}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, m.MessageID)
	}
	if !slices.Equal(got, []string{"1", "2"}) {
		t.Errorf("got %q", got)
	}
}

func TestEveryErrorAnswerIsAProblem(t *testing.T) {
	for _, tc := range []struct {
		status         int
		body, wantCode string
	}{
		{422, `{"code":"sold_out","detail":"none left"}`, "sold_out"},
		{502, `<html>Bad Gateway</html>`, "unexpected_answer"},
		{302, ``, "unexpected_answer"},
	} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, tc.body, tc.status)
		})
		err := c.Commit(t.Context(), "1")
		if p, ok := errors.AsType[*Problem](err); !ok || p.Status != tc.status || p.Code != tc.wantCode {
			t.Errorf("got %v, want %d %s", err, tc.status, tc.wantCode)
		}
	}
}

func TestAnAddressSplitsAtTheFirstSlash(t *testing.T) {
	for text, want := range map[string]Address{"a/b/c": {"a", "b/c"}, "a//": {"a", "/"}, "a": {}, "a/": {}, "/b": {}, "a/\xff": {}} {
		if got, err := ParseAddress(text); got != want || (err != nil) != (want == Address{}) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestAChangeGoesToTheHostThatWasFoundAlive(t *testing.T) {
	var c *Client
	var servers []string
	changed := make(chan int, 1)
	for host := range 2 {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/healthz": // Meanwhile another call moves the client on.
				_, _ = c.Ask(r.Context(), Command{To: Address{"t", "1"}, Name: "c"}, 0)
			case r.Method == http.MethodDelete:
				changed <- host
			case host == 0:
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		defer server.Close()
		servers = append(servers, server.URL)
	}
	c, err := Connect(Config{Servers: servers, TryTimeout: time.Minute})
	if err == nil {
		err = c.do(t.Context(), http.MethodDelete, "/v1/things/a")
	}
	if err != nil {
		t.Fatal(err)
	}
	if host := <-changed; host != 0 {
		t.Errorf("the change went to host %d, which was not asked whether it is alive", host)
	}
}
