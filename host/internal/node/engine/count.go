package engine

import (
	"context"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// endedTurn waits for its commit to be counted, since until then the next owner may run it again.
type endedTurn struct {
	counters *metrics.Type
	began    time.Duration
	late     time.Duration
	timer    bool
	outcome  metrics.Outcome
}

// age is the engine's at that time.
func (e *Engine) age(at time.Time) time.Duration { return at.Sub(e.Metrics.Started) }

// finishJob needs the session's lock.
func (s *Session) finishJob(p *partition.Partition, job *turn.Job, counters *metrics.Type) {
	before := p.Uncommitted()
	if p.Finish(job); job.Kind != abi.OpDecide || p.Uncommitted() == before { // A turn that was overtaken writes nothing.
		return
	}
	ended := endedTurn{counters: counters, began: job.Began, outcome: outcomeOf(job)}
	if m := job.Message; m.Timer != nil && m.Module == 0 { // No code has run it before.
		ended.timer, ended.late = true, time.Duration(job.Time-m.Timer.At)*time.Millisecond
	}
	s.turns = append(s.turns, ended)
}

func outcomeOf(job *turn.Job) metrics.Outcome {
	switch {
	case job.Problem == nil && job.Result.Status == abi.StatusStashed:
		return metrics.Stashed
	case job.Problem == nil:
		return metrics.Accepted
	case job.Problem.Status == problem.Failed:
		return metrics.Failed
	}
	return metrics.Rejected
}

// count comes before a durable commit's callers are released, so that they find their turns counted.
func (s *Session) count(c *commit, took time.Duration) {
	m := s.engine.Metrics
	if len(c.Entries) > 0 {
		m.Commits.Observe(int64(took))
		m.CommitSizes.Observe(int64(len(c.Entries)))
	}
	s.turnsStored.Add(uint64(len(c.turns)))
	now := s.engine.age(s.engine.Now())
	for i := range c.turns {
		t := &c.turns[i]
		t.counters.Turns[t.outcome].Add(1)
		if t.counters.Latency.Observe(int64(now - t.began)); t.timer {
			t.counters.Lateness.Observe(int64(t.late))
		}
	}
	for _, letter := range c.DeadLetters {
		m.Types.Of(knownName(c.catalog, letter.To.Type)).DeadLetters.Add(1)
	}
}

// Turns counts those that the session has committed.
func (s *Session) Turns() uint64 { return s.turnsStored.Load() }

// knownName keeps the types that a guest or a caller makes up from becoming labels.
func knownName(known *catalog.Catalog, typ string) string {
	subscription, isSubscription := strings.CutPrefix(typ, entry.Subscriptions)
	source, isSource := strings.CutPrefix(typ, entry.Sources)
	endpoint, isEndpoint := strings.CutPrefix(typ, entry.Endpoints)
	if _, has := known.Endpoints[endpoint]; isEndpoint && has || known.Types[typ] != nil ||
		isSubscription && known.Subscriptions[subscription] != nil || isSource && known.Sources[source] != nil {
		return typ
	}
	return metrics.Other
}

// AddBacklogs adds the partition's to those by type, unless the session has halted.
func (s *Session) AddBacklogs(to map[string]state.Backlog) {
	s.do(func(p *partition.Partition) {
		for typ, b := range s.term.Replica.State.Backlogs() {
			name := knownName(p.Catalog(), typ)
			to[name] = to[name].Plus(b)
		}
	})
}

// Lag is the partition's share of a subscription's. It waits for no commit, and once ctx has ended it gives an upper bound.
func (s *Session) Lag(ctx context.Context, subscription string) (entries uint64, failing bool) {
	var lag partition.Lag
	for more := true; more; {
		if ctx.Err() != nil {
			lag.GiveUp()
		}
		more = false
		if s.do(func(p *partition.Partition) { more = p.CountLag(subscription, &lag) }); more {
			s.sleep(time.Millisecond) // Lets commands have the lock.
		}
	}
	return lag.Entries, lag.Failure != "" || s.Trouble(subscription) != ""
}
