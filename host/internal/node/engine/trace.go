package engine

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// Deliveries are the spans of entries on their way to a subscriber.
type Deliveries struct {
	tracer *trace.Tracer
	spans  []*trace.Span
}

// BeginDeliveries gives each entry whose trace is recorded a span, which is then the subscriber's parent.
func (e *Engine) BeginDeliveries(subscription, sink string, entries []feed.Entry) Deliveries {
	d := Deliveries{tracer: e.Tracer}
	for i := 0; e.Tracer != nil && i < len(entries); i++ {
		if span := e.Tracer.Enter(&entries[i].Trace); span != nil {
			d.spans = append(d.spans, span.Describe(trace.Producer, "deliver", subscription).
				Text(trace.KeySubscription, subscription).Text(trace.KeySink, sink).Text(trace.KeyMessageID, entries[i].ID.String()).
				Text(trace.KeyKey, entries[i].Key).Number(trace.KeyCount, int64(len(entries))))
		}
	}
	return d
}

// End exports the spans. With a code, they failed.
func (d Deliveries) End(outcome, code string) {
	for _, span := range d.spans {
		d.tracer.End(span.Outcome(outcome, code, code != ""))
	}
}
