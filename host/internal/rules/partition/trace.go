package partition

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
)

// traceFormat is the data format from which traces may be stored.
const traceFormat = 4

// admitTrace drops a trace from outside until every host could read it.
func (p *Partition) admitTrace(t **entry.Trace) {
	if *t != nil && p.catalog.Format() < traceFormat {
		*t = nil
	}
}

// traceTurn returns the trace of all that a turn causes, and puts its span in the commit that stores it.
func (p *Partition) traceTurn(m *entry.Message, job *turn.Job) *entry.Trace {
	next, span := p.Tracer.Turn(m.Trace)
	if span == nil {
		return next
	}
	span.Start, span.End = min(p.active[m.To].began, span.Start), span.Start
	span.Describe(trace.Consumer, "turn", m.To.Type, m.Command).
		Text(trace.KeyType, m.To.Type).Text(trace.KeyID, m.To.ID).Text(trace.KeyCommand, m.Command).Text(trace.KeyMessageID, m.ID.String()).
		Number(trace.KeyAttempt, int64(m.Attempts)+1).Number(trace.KeyVersion, int64(m.Module))
	switch failure := job.Problem; {
	case failure != nil && failure.Status == problem.Failed:
		span.Outcome("failed", failure.Code, true)
	case failure != nil:
		span.Outcome("rejected", failure.Code, false)
	case job.Result.Status == abi.StatusStashed:
		span.Outcome("stashed", "", false)
	default:
		span.Outcome("done", "", false)
	}
	p.open.Spans = append(p.open.Spans, span)
	return next
}

// nextTick returns the trace of the tick after one that has had its turn.
func (p *Partition) nextTick(tick *entry.Message) *entry.Trace {
	if tick.Trace == nil {
		return nil
	}
	return trace.Repeated(p.state.Message(tick.ID).Trace) // That of tick is its own turn's.
}
