package engine

import (
	"context"
	"math"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// indexPause lets an actor's turns share one read of its state. A search cuts it short.
	indexPause = time.Second
	// fillPatience is how long a search waits for a new index, or for one that is filled again.
	fillPatience = 2 * time.Second

	never = math.MaxInt64
)

// Two addresses that no commit stirs: a search asks for a round, and hears of its end.
func roundWanted(typ string) abi.Address { return abi.Address{Type: "?" + typ} }
func roundEnded(typ string) abi.Address  { return abi.Address{Type: "!" + typ} }

// hasIndex reports whether there are rows to remove, of fields that are no longer indexed.
func (s *Session) hasIndex(t *catalog.Type) (has bool) {
	s.do(func(p *partition.Partition) { has = p.PlanRound(t.Name) != nil })
	return has
}

func (s *Session) indexLoop(typ string) {
	wanted := nudge.New()
	defer s.indexers.add(wanted, roundWanted(typ))()
	for s.running.Err() == nil {
		if more := s.indexRound(typ); !more {
			nudge.Sleep(s.running, indexPause, wanted)
		}
	}
}

func (s *Session) indexRound(typ string) (more bool) {
	var r *partition.Round
	var w *waiter
	if !s.do(func(p *partition.Partition) {
		if r = p.PlanRound(typ); r != nil && len(r.Reads) > 0 {
			w = newWaiter(len(r.Reads))
			for _, read := range r.Reads {
				read.Release = w.release
				p.Read(read)
			}
		}
	}) || r == nil {
		return false
	}
	// A read waits for one turn at most, and fuel bounds that.
	if w != nil && s.await(s.running, w, never, nil) != nil {
		return false
	}
	r.Digest()
	for _, read := range r.Reads {
		if read.Problem.Unsettled() { // The host's trouble, and not the actor's.
			return false
		} else if read.Problem != nil && read.Problem.Status != problem.NotFound { // Which an erasure causes.
			s.engine.warn("an actor is left out of its index", "actor", read.Actor.String(), "cause", read.Problem.Detail)
		}
	}
	s.do(func(p *partition.Partition) { p.FinishRound(r) })
	s.listeners.wake([]abi.Address{roundEnded(typ)})
	return r.More
}

// AwaitIndex returns once a search would see every turn so far.
func (s *Session) AwaitIndex(ctx context.Context, typ string, where []partition.Condition) *problem.Problem {
	var end uint64
	var ready bool
	var filling *problem.Problem
	began, first := time.Now(), true
	refusal := s.Poll(ctx, DefaultTimeout, func(p *partition.Partition, _ uint64) (bool, int64, *problem.Problem) {
		if first {
			end, first = p.FeedEnd(typ), false
		}
		if ready, filling = p.Searchable(typ, where, end); filling != nil && (!filling.Unsettled() || time.Since(began) > fillPatience) {
			return false, 0, filling
		}
		if ready = ready && filling == nil && (len(where) == 0 || time.Since(began) > fillPatience || !p.Refilling(typ)); !ready {
			s.indexers.wake([]abi.Address{roundWanted(typ)})
		}
		return ready, s.engine.Now().Add(indexPause / 4).UnixMilli(), nil
	}, roundEnded(typ))
	if refusal == nil && !ready {
		return problem.New(problem.Unavailable, "index_behind", "the index of %s is too far behind its actors; try again shortly", typ)
	}
	return refusal
}
