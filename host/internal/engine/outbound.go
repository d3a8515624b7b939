package engine

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// checkPatience is how long an endpoint has to answer a check-back.
const checkPatience = 10 * time.Second

func (s *Session) call(endpoint, request string, body []byte, key string, patience time.Duration) (_ entry.Outcome, again bool) {
	e, missing := s.Catalog().Endpoint(endpoint)
	if missing != nil {
		return entry.Outcome{Status: problem.Rejected, Code: missing.Code, Detail: missing.Detail}, false
	}
	ctx, cancel := context.WithTimeout(s.running, patience)
	defer cancel()
	return outbound.Do(ctx, e, request, body, key)
}

// checkBack asks an endpoint about a prepared message. With no answer, the partition asks again later.
func (s *Session) checkBack(check partition.CheckBack) {
	s.workers.Go(func() {
		verdict, _ := s.call(check.Endpoint, "POST ", check.Body, "", checkPatience)
		if verdict.Status != problem.OK {
			s.engine.warn("a check-back got no answer", "message_id", check.Message.String(), "code", verdict.Code, "cause", verdict.Detail)
		}
		s.do(func(p *partition.Partition) { p.Decide(check, verdict.Reply) })
	})
}

func (s *Session) fetch(f partition.Fetch) {
	s.workers.Go(func() {
		outcome, again := s.call(f.Endpoint, f.Request, f.Body, f.Message.String(), time.UnixMilli(f.Deadline).Sub(s.engine.Now()))
		s.do(func(p *partition.Partition) { p.Fetched(f, outcome, again) })
	})
}
