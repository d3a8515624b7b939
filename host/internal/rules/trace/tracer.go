package trace

import (
	"encoding/binary"

	"github.com/wasmactor/wasmactor/store/entry"
)

// MaxHops is how many turns deep a trace may be. The next begins another, so that an endless chain makes no endless trace.
const MaxHops = 128

// Tracer makes spans. A nil one makes none, and traces then pass through with their caller's span as the parent.
type Tracer struct {
	// Sample is the share, from 0 to 1, of the requests with no trace that begin one.
	Sample float64
	Now    func() int64 // In Unix nanoseconds.
	Random func() uint64
	// Export must not block.
	Export func(*Span)
}

// Records reports whether work in a trace gets spans.
func (t *Tracer) Records(in *entry.Trace) bool { return t != nil && Sampled(in) }

// Begin starts a span, or returns nil if there is to be none.
func (t *Tracer) Begin(parent *entry.Trace) *Span {
	if !t.Records(parent) {
		return nil
	}
	const usualAttributes = 8
	s := &Span{Trace: *parent, Parent: parent.Span, Start: t.Now(), Attributes: make([]Attribute, 0, usualAttributes)}
	binary.BigEndian.PutUint64(s.Span[:], max(t.Random(), 1))
	return s
}

func (t *Tracer) root() *Span {
	s := t.Begin(&entry.Trace{Flags: flagSampled})
	binary.BigEndian.PutUint64(s.ID[:], t.Random())
	binary.BigEndian.PutUint64(s.ID[8:], max(t.Random(), 1))
	return s
}

// Enter is [Tracer.Begin] for work that is handed a trace, which it replaces with the span's.
func (t *Tracer) Enter(handed **entry.Trace) *Span {
	s := t.Begin(*handed)
	if s != nil {
		*handed = s.Context()
	}
	return s
}

// Request is [Tracer.Enter] for what comes from outside, which may begin a trace.
func (t *Tracer) Request(handed **entry.Trace) *Span {
	if t == nil {
		return nil
	} else if *handed != nil || float64(t.Random()>>11) >= t.Sample*(1<<53) {
		return t.Enter(handed)
	}
	s := t.root()
	*handed = s.Context()
	return s
}

// Turn returns the trace that a turn's effects inherit, and its span. Either may be nil.
func (t *Tracer) Turn(parent *entry.Trace) (next *entry.Trace, s *Span) {
	switch {
	case parent.Hops < MaxHops:
		if next, s = new(*parent), t.Begin(parent); s != nil {
			next.Span = s.Span
		}
	case t.Records(parent):
		s = t.root()
		next, s.Link = s.Context(), parent
	default:
		return nil, nil
	}
	next.Hops++
	return next, s
}

// Repeated returns the trace of a timer's later ticks. Each begins its own, with a link to the turn that started the timer.
func Repeated(first *entry.Trace) *entry.Trace {
	if !Sampled(first) {
		return nil
	}
	later := *first
	later.Hops = MaxHops
	return &later
}

// End exports a span.
func (t *Tracer) End(s *Span) {
	s.End = max(t.Now(), s.Start)
	t.Export(s)
}
