package engine

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

// checkPatience is how long an endpoint has to answer a check-back.
const checkPatience = 10 * time.Second

func (s *Session) call(endpoint, request string, body []byte, key string, in *entry.Trace, patience time.Duration) (_ entry.Outcome, again bool) {
	e, missing := s.Catalog().Endpoint(endpoint)
	if missing != nil {
		return entry.Outcome{Status: problem.Rejected, Code: missing.Code, Detail: missing.Detail}, false
	}
	ctx, cancel := context.WithTimeout(s.running, patience)
	defer cancel()
	return outbound.Do(ctx, e, request, body, key, in)
}

// checkBack asks an endpoint about a prepared message. With no answer, the partition asks again later.
func (s *Session) checkBack(check partition.CheckBack) {
	s.workers.Go(func() {
		span := s.engine.Tracer.Enter(&check.Trace)
		verdict, _ := s.call(check.Endpoint, "POST ", check.Body, "", check.Trace, checkPatience)
		if span != nil {
			s.endCall(span, "check", check.Endpoint, check.Message, verdict)
		}
		if verdict.Status != problem.OK {
			s.engine.warn("a check-back got no answer", "message_id", check.Message.String(), "code", verdict.Code, "cause", verdict.Detail)
		}
		s.do(func(p *partition.Partition) { p.Decide(check, verdict.Reply) })
	})
}

func (s *Session) fetch(f partition.Fetch) {
	s.workers.Go(func() {
		span := s.engine.Tracer.Enter(&f.Trace)
		outcome, again := s.call(f.Endpoint, f.Request, f.Body, f.Message.String(), f.Trace, time.UnixMilli(f.Deadline).Sub(s.engine.Now()))
		if span != nil {
			s.endCall(span.Number(trace.KeyAttempt, int64(f.Attempt)), "fetch", f.Endpoint, f.Message, outcome)
		}
		s.do(func(p *partition.Partition) { p.Fetched(f, outcome, again) })
	})
}

func (s *Session) endCall(span *trace.Span, verb, endpoint string, message entry.ID, outcome entry.Outcome) {
	span.Describe(trace.Client, verb, endpoint).Text(trace.KeyEndpoint, endpoint).Text(trace.KeyMessageID, message.String())
	if outcome.Status == problem.OK {
		span.Outcome("done", "", false)
	} else {
		span.Outcome("failed", outcome.Code, true)
	}
	s.engine.Tracer.End(span)
}
