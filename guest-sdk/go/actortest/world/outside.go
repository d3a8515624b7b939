package world

import (
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/canonical"
	"github.com/wasmactor/wasmactor/host/memhost"
)

type (
	// Entry has Key, Data and Time.
	Entry = memhost.Entry
	// Fetch has Endpoint, Method, Path and Body.
	Fetch = memhost.Fetch
)

// Published expects all that a topic has under one key, in order.
func (w *World) Published(topic, key string, values ...any) *World {
	w.t.Helper()
	var got, want []string
	for _, e := range w.Topic(topic) {
		if e.Key == key {
			got = append(got, canonical.JSON(e.Data))
		}
	}
	for _, value := range values {
		want = append(want, canonical.JSON(w.json(value)))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("topic %s has the wrong values for the key %q\n got: [%s]\nwant: [%s]", topic, key, strings.Join(got, ", "), strings.Join(want, ", "))
	}
	return w
}

// Topic returns all that a topic has, oldest first.
func (w *World) Topic(topic string) []Entry { return w.host.Published(topic) }

// Fetches returns those that wait for a response, oldest first. A world opens no connection.
func (w *World) Fetches() []Fetch { return w.host.Fetches() }

// Fetching expects such a fetch to be waiting, and returns the oldest, for [World.Respond].
func (w *World) Fetching(endpoint string, request actor.Request) Fetch {
	w.t.Helper()
	want := describeFetch(Fetch{Endpoint: endpoint, Method: request.Method, Path: request.Path, Body: w.body(request.Body)})
	var got []string
	for _, f := range w.Fetches() {
		if got = append(got, describeFetch(f)); got[len(got)-1] == want {
			return f
		}
	}
	w.t.Fatalf("no such fetch is waiting\n got: [%s]\nwant: %s", strings.Join(got, ", "), want)
	return Fetch{}
}

// Respond answers a fetch with an HTTP status and a body, which may be nil.
// After 408, 429 or 5xx, it waits again once the clock has reached its next try.
func (w *World) Respond(f Fetch, status int, body any) *World {
	w.t.Helper()
	return w.must("responding to "+describeFetch(f), w.host.Respond(f.MessageID, status, w.body(body)))
}

func (w *World) body(v any) []byte {
	w.t.Helper()
	if v == nil {
		return nil
	}
	return w.json(v)
}

func describeFetch(f Fetch) string {
	text := f.Endpoint + " " + f.Method + " " + f.Path
	if f.Body != nil {
		text += " " + canonical.JSON(f.Body)
	}
	return text
}
