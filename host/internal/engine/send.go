package engine

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// The requests inside the host may weigh this much together, each counting its
// body and about what else it holds. Beyond that, new ones get 429.
const (
	maxAdmitted   = 256 << 20
	requestWeight = 4 << 10
)

// Answer is what came of a command.
type Answer struct {
	Reply     []byte   // Of an ask.
	MessageID entry.ID // Unless it was refused as invalid.
	Problem   *problem.Problem
}

// admit makes room for tickets of that weight, until they are released.
func (s *session) admit(weight int64) *problem.Problem {
	select {
	case <-s.halted: // Its tickets never will be.
		return s.unavailable()
	default:
	}
	if s.admitted.Add(weight) > maxAdmitted {
		s.admitted.Add(-weight)
		return problem.New(problem.Overloaded, "overloaded", "the host has too many requests waiting; nothing was accepted, so try again shortly")
	}
	return nil
}

func (e *Engine) request(c *intake.Command) (*partition.Request, *problem.Problem) {
	r, refusal := intake.Request(e.Catalog(), e.ids, c)
	if refusal == nil {
		r.Weight = requestWeight + int64(len(r.Message.Body))
	}
	return r, refusal
}

func answerOf(r *partition.Request, unknown *problem.Problem) Answer {
	if unknown == nil {
		return Answer{Reply: r.Reply, MessageID: r.Message.ID, Problem: r.Problem}
	}
	own := *unknown
	if own.Status == problem.Unknown {
		own.MessageID = r.Message.ID.String()
	}
	return Answer{MessageID: r.Message.ID, Problem: &own}
}

// Send asks or tells. The engine keeps the command's body.
func (e *Engine) Send(ctx context.Context, c *intake.Command, timeout time.Duration) Answer {
	r, refusal := e.request(c)
	if refusal != nil {
		return Answer{Problem: refusal}
	}
	if c.Tell {
		timeout = DefaultTimeout
	}
	requests := []*partition.Request{r}
	return answerOf(r, e.current.Load().send(ctx, timeout, requests, requests))
}

// send admits all, submits firsts, which the rest are chained to, and waits for them all.
func (s *session) send(ctx context.Context, timeout time.Duration, all, firsts []*partition.Request) *problem.Problem {
	var weight int64
	for _, r := range all {
		weight += r.Weight
	}
	if refusal := s.admit(weight); refusal != nil {
		return refusal
	}
	w := newWaiter(len(all))
	for _, r := range all {
		r.Release = w.release
	}
	s.inbox.add(firsts...)
	return s.await(ctx, w, timeout, func(p *partition.Partition) {
		s.submitWaiting(p)
		// In order, so that those still held behind another are answered by the time we reach them.
		for _, r := range all {
			p.Abandon(r)
		}
	})
}

// Batch sends commands in groups, keeping each actor's in order: once one may
// have to be sent again, that actor's later ones are refused.
type Batch struct {
	engine    *Engine
	timeout   time.Duration
	unsettled map[abi.Address]*problem.Problem
}

// NewBatch returns a batch in which each group has the given time to finish.
func (e *Engine) NewBatch(timeout time.Duration) *Batch {
	return &Batch{engine: e, timeout: timeout, unsettled: map[abi.Address]*problem.Problem{}}
}

// Send sends a group at once, and returns an answer for each command. A nil command is left out.
func (b *Batch) Send(ctx context.Context, commands []*intake.Command) []Answer {
	e := b.engine
	answers, requests := make([]Answer, len(commands)), make([]*partition.Request, len(commands))
	last := make(map[abi.Address]*partition.Request, len(commands))
	var all, firsts []*partition.Request
	for i, c := range commands {
		if c == nil {
			continue
		}
		if earlier := b.unsettled[c.To]; earlier != nil {
			answers[i].Problem = partition.NotAfter(earlier)
			continue
		}
		r, refusal := e.request(c)
		if answers[i].Problem = refusal; refusal != nil {
			continue
		}
		if before := last[c.To]; before != nil {
			before.Next = r
		} else {
			firsts = append(firsts, r)
		}
		requests[i], last[c.To], all = r, r, append(all, r)
	}
	failure := b.exchange(ctx, all, firsts)
	for i, r := range requests {
		if r == nil {
			continue
		}
		if answers[i] = answerOf(r, failure); answers[i].Problem.Unsettled() && b.unsettled[r.Message.To] == nil {
			b.unsettled[r.Message.To] = answers[i].Problem
		}
	}
	return answers
}

func (b *Batch) exchange(ctx context.Context, all, firsts []*partition.Request) *problem.Problem {
	if len(all) == 0 {
		return nil
	}
	if ctx.Err() != nil {
		return problem.New(problem.Unavailable, "unavailable", "%v; this line was not accepted, so send it again", errClosed)
	}
	return b.engine.current.Load().send(ctx, b.timeout, all, firsts)
}

// Read returns an actor's state or, given a name, a query's result, with the number of events behind it.
func (e *Engine) Read(ctx context.Context, actor abi.Address, query string, args []byte) (_ []byte, seq uint64, _ *problem.Problem) {
	s := e.current.Load()
	r, refusal := intake.Read(e.Catalog(), actor, query, args)
	if refusal == nil {
		r.Weight = requestWeight + int64(len(args))
		refusal = s.admit(r.Weight)
	}
	if refusal != nil {
		return nil, 0, refusal
	}
	w := newWaiter(1)
	r.Release = w.release
	if !s.do(func(p *partition.Partition) { p.Read(r) }) {
		return nil, 0, s.unavailable()
	}
	if unknown := s.await(ctx, w, DefaultTimeout, func(p *partition.Partition) { p.AbandonRead(r) }); unknown != nil {
		return nil, 0, unknown
	}
	return r.Reply, r.Seq, r.Problem
}
