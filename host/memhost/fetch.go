package memhost

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/store/entry"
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
	h.owner.Fetched(f, outcomeOf(status, string(body)), status == 408 || status == 429 || status/100 == 5)
	return h.Advance(0)
}

// outcomeOf follows package outbound, which would bring an HTTP client into every behaviour's tests.
func outcomeOf(status int, body string) entry.Outcome {
	switch {
	case status/100 != 2:
		return failure("http_"+strconv.Itoa(status), body)
	case len(body) > catalog.MaxBody:
		return failure("too_large", fmt.Sprintf("the response has more than the %d bytes that are allowed", catalog.MaxBody))
	case body == "":
		body = "{}"
	}
	return entry.Outcome{Status: problem.OK, Reply: []byte(body)}
}

func failure(code, detail string) entry.Outcome {
	return entry.Outcome{Status: problem.Rejected, Code: code, Detail: problem.Clip(detail)}
}

// abandonFetches ends those whose time is up, and reports whether there were any.
func (h *Host) abandonFetches() bool {
	before := len(h.fetches)
	h.fetches = slices.DeleteFunc(h.fetches, func(f partition.Fetch) bool {
		late := f.Deadline <= h.now
		if late {
			h.owner.Fetched(f, failure("timeout", "the endpoint did not answer in time"), false)
		}
		return late
	})
	return len(h.fetches) < before
}
