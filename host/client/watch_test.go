package client

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
)

func TestAWatchResumesAfterTheLastWholeEvent(t *testing.T) {
	const unavailable = `{"status":503,"code":"unavailable"}`
	script := []struct {
		after  string
		status int
		body   string
	}{
		{"", 200, "id: p0\n\n"},
		{"p0", 200, ":\n\nid: p1\ndata: {\"data\":1}\n\nid: p2\ndata: {\"data\":2}\n"},
		{"p1", 503, unavailable},
		{"p1", 200, "event: problem\ndata: " + unavailable + "\n\n"},
		{"p1", 200, "id: p2\r\ndata: {\"data\":2}\r\n\r\nevent: problem\ndata: {\"status\":404,\"code\":\"gone\"}\n\n"},
	}
	var calls atomic.Int64
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		step := script[calls.Add(1)-1]
		if got := r.URL.Query(); got.Get("after") != step.after || got.Get("key") != "k" {
			t.Errorf("got %s, want after=%s and key=k", r.URL, step.after)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.WriteHeader(step.status)
		fmt.Fprint(w, step.body)
	})
	var got []string
	for frame, err := range c.Watch(t.Context(), Watching{Feed: Feed{Topic: "t"}, Key: "k"}) {
		if p, ok := errors.AsType[*Problem](err); ok {
			got = append(got, p.Code)
		} else {
			got = append(got, frame.Position+"="+string(frame.Entry.Data))
		}
	}
	if want := []string{"p1=1", "p2=2", "gone"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWatchOfTheWrongServerEnds(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	var last error
	for _, last = range c.Watch(t.Context(), Watching{Feed: Feed{Type: "t"}}) {
		continue
	}
	if p, ok := errors.AsType[*Problem](last); !ok || p.Code != "unexpected_answer" {
		t.Errorf("got %v", last)
	}
}
