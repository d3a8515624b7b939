package memhost

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
)

// Fetch is a request to an endpoint. This host opens no connection, and needs no
// endpoint set up: a fetch waits for [Host.Respond], or for its time-out.
type Fetch struct {
	MessageID string         `json:"message_id"` // The same on every try.
	Endpoint  string         `json:"endpoint"`
	Method    string         `json:"method"`
	Path      string         `json:"path"`
	Body      jsontext.Value `json:"body,omitzero"` // Nil if it has none.
}

// Fetches returns those that wait for a response, oldest try first. As on a real
// host, only so many are open to one endpoint, and the rest come as those end.
func (h *Host) Fetches() (waiting []Fetch) {
	for _, f := range h.fetches {
		method, path, _ := strings.Cut(f.Request, " ")
		waiting = append(waiting, Fetch{f.Message.String(), f.Endpoint, method, path, append(jsontext.Value(nil), f.Body...)})
	}
	return waiting
}

// Respond answers a fetch with an HTTP status and a body that is JSON, or empty.
// After 408, 429 or 5xx, it waits again once the clock has reached its next try.
func (h *Host) Respond(messageID string, status int, body []byte) error {
	i := slices.IndexFunc(h.fetches, func(f partition.Fetch) bool { return f.Message.String() == messageID })
	switch {
	case i < 0:
		return fmt.Errorf("no fetch with the id %q waits for a response: it has ended, or the clock has yet to reach its next try", messageID)
	case status < 200 || status > 599:
		return fmt.Errorf("the status is %d, and must be from 200 to 599", status)
	case len(body) > 0 && !jsontext.Value(body).IsValid():
		return fmt.Errorf("the body %.200q is not JSON; give a text as a JSON string", body)
	}
	f := h.fetches[i]
	h.fetches = slices.Delete(h.fetches, i, i+1)
	outcome, again := catalog.Responded(status, body, slices.Clone) // There are no secrets, and the body is the caller's.
	h.owner.Fetched(f, outcome, again)
	return h.Advance(0)
}

// abandonFetches ends those whose time is up, and reports whether there were any.
func (h *Host) abandonFetches() bool {
	before := len(h.fetches)
	h.fetches = slices.DeleteFunc(h.fetches, func(f partition.Fetch) bool {
		late := f.Deadline <= h.now
		if late {
			h.owner.Fetched(f, catalog.FetchTimedOut(), false)
		}
		return late
	})
	return len(h.fetches) < before
}
