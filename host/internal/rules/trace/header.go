// Package trace follows W3C Trace Context: it reads and writes its headers, and
// describes the spans of work that is traced. It does no I/O.
package trace

import (
	"encoding/hex"
	"strings"

	"github.com/wasmactor/wasmactor/store/entry"
)

// The names of the headers, and of the fields that stand for them.
const (
	Parent = "traceparent"
	State  = "tracestate"
)

const (
	// ParentLen is the length of a traceparent of version 00.
	ParentLen = 55
	// maxState is as much of a tracestate as the standard asks to be passed on.
	maxState, maxMembers = 512, 32

	flagSampled, flagRandom = 1, 2
)

// Parse returns the trace that two headers give, or nil if there is no well-formed traceparent.
func Parse(parent, state string) *entry.Trace {
	if parent = strings.Trim(parent, " \t"); len(parent) < ParentLen {
		return nil
	}
	known, rest := parent[:ParentLen], parent[ParentLen:]
	var version, flags [1]byte
	t := new(entry.Trace)
	for _, field := range [][]byte{version[:], t.ID[:], t.Span[:], flags[:]} {
		var text string
		if text, known, _ = strings.Cut(known, "-"); len(text) != 2*len(field) || text != strings.ToLower(text) {
			return nil
		} else if _, err := hex.Decode(field, []byte(text)); err != nil {
			return nil
		}
	}
	// Only a later version may have more fields.
	if version[0] == 0xff || rest != "" && (version[0] == 0 || rest[0] != '-') || t.ID == [16]byte{} || t.Span == [8]byte{} {
		return nil
	}
	t.Flags, t.State = flags[0]&(flagSampled|flagRandom), parseState(state)
	return t
}

// parseState keeps the first members that fit, or none if one of them is malformed.
func parseState(state string) string {
	var kept []byte
	members := 0
	for member := range strings.SplitSeq(state, ",") {
		if member = strings.Trim(member, " \t"); member == "" {
			continue
		}
		key, value, _ := strings.Cut(member, "=")
		if key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_-*/@") != "" ||
			value == "" || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' || r == '=' }) {
			return ""
		}
		if members++; members > maxMembers || len(kept)+len(member) > maxState {
			break
		}
		kept = append(append(kept, member...), ',')
	}
	return strings.TrimSuffix(string(kept), ",")
}

// AppendParent appends t as a traceparent.
func AppendParent(b []byte, t *entry.Trace) []byte {
	b = hex.AppendEncode(append(b, "00-"...), t.ID[:])
	b = hex.AppendEncode(append(b, '-'), t.Span[:])
	return hex.AppendEncode(append(b, '-'), []byte{t.Flags})
}

// Inject sets the headers that pass t on, unless it is nil.
func Inject(t *entry.Trace, set func(name, value string)) {
	if t == nil {
		return
	}
	if set(Parent, string(AppendParent(nil, t))); t.State != "" {
		set(State, t.State)
	}
}

// HeaderBytes bounds what [Inject] adds to a message, in any protocol.
func HeaderBytes(t *entry.Trace) int {
	if t == nil {
		return 0
	}
	const framing = 24
	return len(Parent) + ParentLen + len(State) + len(t.State) + framing
}

// Sampled reports whether whoever began t wants its spans.
func Sampled(t *entry.Trace) bool { return t != nil && t.Flags&flagSampled != 0 }

// ID returns t's id as tracing tools show it, or "" if t is nil.
func ID(t *entry.Trace) string {
	if t == nil {
		return ""
	}
	return hex.EncodeToString(t.ID[:])
}
