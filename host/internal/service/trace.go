package service

import (
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

// beginRequests returns nil, or a place for the span of each command.
func (s Service) beginRequests(commands []*intake.Command) (spans []*trace.Span) {
	for i := 0; s.Engine.Tracer != nil && i < len(commands); i++ {
		if commands[i] == nil {
			continue
		}
		if span := s.Engine.Tracer.Request(&commands[i].Trace); span != nil {
			if spans == nil {
				spans = make([]*trace.Span, len(commands))
			}
			spans[i] = span
		}
	}
	return spans
}

func (s Service) endRequests(spans []*trace.Span, commands []*intake.Command, answers []engine.Answer) {
	for i, span := range spans {
		if span == nil {
			continue
		}
		c, verb, status := commands[i], "ask", problem.OK
		if c.Tell {
			verb, status = "tell", problem.Accepted
		}
		if c.Topic {
			describePublish(span, strings.TrimPrefix(c.To.Type, entry.Topics)).Text(trace.KeyKey, c.To.ID)
		} else {
			span.Describe(trace.Server, verb, c.To.Type, c.Name).Text(trace.KeyType, c.To.Type).Text(trace.KeyID, c.To.ID).Text(trace.KeyCommand, c.Name)
		}
		if p := answers[i].Problem; p != nil {
			span.Text(trace.KeyMessageID, p.MessageID)
		} else {
			span.Text(trace.KeyMessageID, answers[i].MessageID.String())
		}
		s.endRequest(span, status, answers[i].Problem)
	}
}

func describePublish(span *trace.Span, topic string) *trace.Span {
	return span.Describe(trace.Server, "publish", topic).Text(trace.KeyTopic, topic)
}

// endRequest marks as an error only what is not the caller's doing, as OpenTelemetry asks of servers.
func (s Service) endRequest(span *trace.Span, status int, p *problem.Problem) {
	if p != nil {
		status = p.Status
		span.Outcome("", p.Code, status >= problem.Failed)
	}
	s.Engine.Tracer.End(span.Number(trace.KeyStatus, int64(status)))
}

// beginRecords gives each record whose trace is recorded a span. The traces
// go beside the records, whose own form between hosts cannot grow.
func (s Service) beginRecords(source string, records []intake.Record) (traces map[uint64]*entry.Trace, spans []*trace.Span) {
	for i := range records {
		r := &records[i]
		t := r.Trace
		if span := s.Engine.Tracer.Request(&t); span != nil {
			spans = append(spans, span.Describe(trace.Consumer, "receive", source).
				Text(trace.KeySource, source).Text(trace.KeyType, r.To.Type).Text(trace.KeyID, r.To.ID).Text(trace.KeyCommand, r.Command))
		}
		if t == nil {
			continue
		} else if traces == nil {
			traces = map[uint64]*entry.Trace{}
		}
		traces[r.Number] = t
	}
	return traces, spans
}
