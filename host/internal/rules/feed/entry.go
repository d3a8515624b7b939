// Package feed is how committed events and topics' messages reach subscribers.
// Like the partition, it has no clock, goroutine or I/O of its own.
package feed

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Entry is an event or a topic's message, as a subscriber gets it. Its Data is shared, and must not be changed.
type Entry struct {
	ID   entry.ID // The same on every delivery. It starts with the hash of the key.
	Key  string   // An event's is its actor's id. A message may have none.
	Name string   // The event's, or the topic.
	Data []byte
	Time int64
	Type string // Only an event has a Type and a Seq.
	Seq  uint64
	// Offset rises with each entry of one source in one slot, through failovers and splits.
	Offset uint64
	Trace  *entry.Trace `cbor:",omitempty"`
}

// Printer writes entries as JSON. It is for one goroutine at a time.
type Printer struct {
	time int64
	text string // Of that time, which neighbours mostly share.
}

// Append appends e as an object, with a receipt unless that is empty.
func (p *Printer) Append(b []byte, e *Entry, receipt []byte) []byte {
	if e.Time != p.time || p.text == "" {
		p.time, p.text = e.Time, schedule.FormatTime(e.Time)
	}
	b = e.ID.Append(append(b, `{"id":"`...))
	if b = append(b, '"'); e.Type != "" { // Names of types, events and topics need no escapes.
		b = append(append(b, `,"type":"`...), e.Type...)
		b = strconv.AppendUint(append(b, `","seq":`...), e.Seq, 10)
	}
	b, _ = jsontext.AppendQuote(append(b, `,"key":`...), e.Key) // It was checked when it came.
	b = append(append(b, `,"name":"`...), e.Name...)
	b = append(append(b, `","data":`...), e.Data...)
	b = append(append(b, `,"time":"`...), p.text...)
	if len(receipt) > 0 {
		b = append(append(b, `","receipt":"`...), receipt...)
	}
	if e.Trace == nil {
		return append(b, `"}`...)
	}
	if b = append(trace.AppendParent(append(b, `","traceparent":"`...), e.Trace), '"'); e.Trace.State != "" {
		b, _ = jsontext.AppendQuote(append(b, `,"tracestate":`...), e.Trace.State) // It is ASCII.
	}
	return append(b, '}')
}
