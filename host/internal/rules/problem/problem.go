// Package problem is the one shape of every error that a caller can get.
package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The statuses are HTTP's, whichever way the request came in.
const (
	OK          = 200
	Accepted    = 202
	Invalid     = 400
	Forbidden   = 403
	NotFound    = 404
	Conflict    = 409
	TooLarge    = 413
	Rejected    = 422
	Overloaded  = 429
	Failed      = 500
	Unavailable = 503
	Unknown     = 504
)

// maxDetail keeps a guest's or a caller's text from bloating answers and the journal.
const maxDetail = 8 << 10

// Problem says why a request did not succeed.
type Problem struct {
	Status    int
	Code      string // Stable, for programs.
	Detail    string // The cause and the next step, for people.
	MessageID string // Set if there is a message to look up.
}

// New returns a Problem whose detail is formatted as by [fmt.Sprintf].
func New(status int, code, format string, args ...any) *Problem {
	return &Problem{Status: status, Code: code, Detail: Clip(fmt.Sprintf(format, args...))}
}

func (p *Problem) Error() string { return p.Detail }

// Document is p as RFC 9457 has it. With no type, the title is the status's name.
func (p *Problem) Document(title string) []byte {
	document, _ := json.Marshal(struct { // Text and numbers cannot fail.
		Title     string `json:"title"`
		Status    int    `json:"status"`
		Code      string `json:"code"`
		Detail    string `json:"detail"`
		MessageID string `json:"message_id,omitzero"`
		Type      string `json:"type"`
	}{title, p.Status, p.Code, p.Detail, p.MessageID, "about:blank"}, jsontext.AllowInvalidUTF8(true))
	return document
}

// Err keeps a nil problem from passing for an error.
func (p *Problem) Err() error {
	if p == nil {
		return nil
	}
	return p
}

// Unsettled reports whether the request may have to be sent again, in which
// case nothing sent after it to the same actor may go first.
func (p *Problem) Unsettled() bool {
	return p != nil && (p.Status == Overloaded || p.Status == Unavailable || p.Status == Unknown)
}

// OutcomeUnknown is for a request that may have been stored.
func OutcomeUnknown() *Problem {
	return New(Unknown, "outcome_unknown",
		"the host could not confirm the request on disk, and it may or may not take effect; repeat it, with the same idempotency key if it has one")
}

// From returns the Problem in err, or else blames the host.
func From(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return New(Unavailable, "unavailable", "%v", err)
}

// Clip makes text fit to be a detail: valid UTF-8, and not too long.
func Clip(text string) string { return ClipTo(text, maxDetail) }

// ClipTo is [Clip] after any number of bytes.
func ClipTo(text string, most int) string {
	if len(text) > most {
		text = text[:most] + "…"
	}
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return text
}

// NoSuch is the 404 for a name, with the known names that are nearest to it.
func NoSuch(code, what, name string, known []string) *Problem {
	const mostNamed, mostCompared = 8, 128
	name = name[:min(len(name), mostCompared)]
	if len(known) == 0 {
		return New(NotFound, code, "there is no %s %q, nor any other", what, name)
	}
	distance := make(map[string]int, len(known))
	for _, k := range known {
		distance[k] = levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k))
	}
	known = slices.SortedFunc(slices.Values(known), func(a, b string) int {
		return cmp.Or(distance[a]-distance[b], strings.Compare(a, b))
	})
	return New(NotFound, code, "there is no %s %q; nearest first, there is: %s",
		what, name, strings.Join(known[:min(len(known), mostNamed)], ", "))
}
