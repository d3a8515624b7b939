package intake

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// maxKept bounds the body that a record's dead letter holds.
const maxKept = 4 * catalog.MaxBody

// Record is a command that a source has read.
type Record struct {
	_       struct{} `cbor:",toarray"`
	Number  uint64   // It rises within the record's stream.
	To      abi.Address
	Command string
	Body    []byte
	Origin  string // Where it is from, for its dead letter.
	// Undecodable is why Body is still in the source's own format, if it is.
	Undecodable string
	Trace       *entry.Trace `cbor:"-"`
}

// Home is whose message a source's record becomes: its actor's, or the source's own if it names none.
func (r *Record) Home(source string) abi.Address {
	if catalog.CheckAddress(r.To) != nil || catalog.CheckName("command", r.Command) != nil {
		return abi.Address{Type: entry.Sources + source}
	}
	return r.To
}

// Arrival checks a record. Nobody would hear a refusal, so one that does not fit is a dead letter.
func Arrival(types *catalog.Catalog, ids *entry.Minter, source string, r *Record) partition.Arrival {
	a := partition.Arrival{Number: r.Number, Message: entry.Message{To: r.Home(source), Command: r.Command, Body: TrimJSON(r.Body)}}
	m := &a.Message
	m.ID, m.Place = ids.Mint(m.To), entry.Queued
	t, misfit := types.Type(r.To.Type)
	switch t = t.For(r.To); {
	case r.Undecodable != "":
		m.Command, m.Body, misfit = problem.Clip(r.Command), r.Body, problem.New(problem.Invalid, "undecodable", "%s", r.Undecodable)
	case m.To != r.To:
		m.Command, misfit = problem.Clip(r.Command), invalid("no_actor", cmp.Or(catalog.CheckID("key, which is the actor's id,", r.To.ID), catalog.CheckName("command", r.Command), catalog.CheckAddress(r.To)))
		if r.To.ID != "" {
			misfit = problem.New(misfit.Status, misfit.Code, "%s; its key is %.600q", misfit.Detail, r.To.ID)
		}
	case misfit != nil:
	case len(m.Body) == 0:
		misfit = problem.New(problem.Invalid, "no_value", "it has no value; for a command with no fields, send {}")
	case len(m.Body) > catalog.MaxBody:
		misfit = checkSize(m.Body)
	case bytes.HasPrefix(m.Body, []byte{0, 0}): // The format's mark, and the top of a schema's id.
		misfit = problem.New(problem.Invalid, "malformed_json", "its value is not JSON, and looks like Avro or Protobuf; give the source a schema_registry")
	default:
		misfit = checkBody(t, m)
	}
	if misfit == nil {
		m.CheckedBy = t.Version
		return a
	}
	m.Place, m.Outcome = entry.Dead, entry.Outcome{Status: uint16(misfit.Status), Code: misfit.Code}
	note := ""
	m.Body, note = keptBody(m.Body)
	m.Outcome.Detail = problem.Clip("the record " + cmp.Or(r.Origin, "from "+source) + " does not fit" + note + ": " + misfit.Detail)
	return a
}

// keptBody makes JSON of anything.
func keptBody(body []byte) (kept []byte, note string) {
	if len(body) > maxKept {
		return []byte("null"), ", and is too large to be kept here"
	} else if _, malformed := catalog.AnyBody.Check(body); malformed == nil {
		return body, ""
	} else if !utf8.Valid(body) {
		body, note = base64.StdEncoding.AppendEncode(nil, body), ", and is kept here in base64"
	}
	kept, _ = jsontext.AppendQuote(nil, body) // It is UTF-8.
	return kept, note
}
