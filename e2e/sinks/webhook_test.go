package sinks

import (
	"encoding/json"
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

// receiver keeps each key's data, as a careful one does: dropping repeats by id.
type receiver struct {
	*httptest.Server
	t *testing.T

	mu     sync.Mutex
	status func(body []byte, header http.Header) int
	seen   map[string]bool
	data   map[string][]string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{t: t, seen: map[string]bool{}, data: map[string][]string{}}
	r.answers(http.StatusOK, "")
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	if status := r.status(body, req.Header); status != http.StatusOK {
		http.Error(w, "not now, "+req.Header.Get("Authorization"), status)
		return
	}
	var batch struct{ Items []item }
	if err := json.Unmarshal(body, &batch); err != nil {
		r.t.Error(err)
	}
	for _, each := range batch.Items {
		if !r.seen[each.ID] {
			r.seen[each.ID], r.data[each.Key] = true, append(r.data[each.Key], string(each.Data))
		}
	}
}

func (r *receiver) decides(status func([]byte, http.Header) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// answers gives the status to bodies that have the word, and takes the others.
func (r *receiver) answers(status int, word string) {
	r.decides(func(body []byte, _ http.Header) int {
		if strings.Contains(string(body), word) {
			return status
		}
		return http.StatusOK
	})
}

func (r *receiver) gets(key string, data ...any) {
	r.t.Helper()
	var want []string
	for _, each := range data {
		want = append(want, ToJSON(each))
	}
	Eventually(r.t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		return Unless(slices.EqualFunc(r.data[key], want, SameJSON), "%s has %.500s, want %.500s", key, fmt.Sprint(r.data[key]), fmt.Sprint(want))
	})
}

func (r *receiver) settings() Object {
	return Object{"url": r.URL + "/in?k=" + secret, "headers": Object{"Authorization": "Bearer " + secret}}
}

func TestAWebhooksOutageOnlyGrowsLag(t *testing.T) {
	Parallel(t)
	r := newReceiver(t)
	r.answers(http.StatusServiceUnavailable, "")
	s := subscribe(t, shared, "webhook", r.settings())
	s.publish("a", Numbers(2500)...)
	s.fails(2500, "503", "not now")
	r.answers(http.StatusOK, "")
	r.gets("a", Numbers(2500)...)
	s.catchesUp()
}

func TestAnEntryThatAWebhookRefusesIsSetAside(t *testing.T) {
	Parallel(t)
	r := newReceiver(t)
	r.answers(http.StatusUnprocessableEntity, "poison")
	s := subscribe(t, shared, "webhook", r.settings())
	s.publish("a", 1, "poison", 2)
	s.publish("b", Numbers(50)...)
	letter := s.setsAside("a", "422")
	r.gets("b", Numbers(50)...)
	r.gets("a", 1, 2)

	r.answers(http.StatusOK, "")
	letter.Redrive().Is(202)
	r.gets("a", 1, 2, "poison")
	s.catchesUp()
}

func TestMalformedSettingsAreRefused(t *testing.T) {
	Parallel(t)
	for sink, cause := range map[string]string{
		`{"webhook":{"url":"localhost/in"}}`:                      "http://",
		`{"postgres":{"url":"postgres://localhost","tabel":"t"}}`: "tabel",
		`{"nats":{"subject":"orders.*"}}`:                         "*",
	} {
		shared.Do(t, "PUT", "/v1/subscriptions/bad", `{"source":{"topic":"t"},"sink":`+sink+"}").Fails(400, cause)
	}
}
