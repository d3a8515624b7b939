package engine

import (
	"context"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Answer is what came of a command.
type Answer struct {
	Reply     []byte   // Of an ask.
	MessageID entry.ID // Unless it was refused as invalid.
	Problem   *problem.Problem
	Left      *partition.LeftReply `cbor:",omitempty"` // In place of a reply that there was no room for.
	Elsewhere bool                 // A split has given its actor to another partition, so nothing was done.
}

// Send asks or tells, keeping each actor's commands in order. It returns an answer
// for each, or else one problem for all. The session keeps the commands' bodies.
// Unless replyRoom is nil, the large replies together have at most so many bytes, and the others are left.
func (s *Session) Send(ctx context.Context, commands []*intake.Command, timeout time.Duration, replyRoom *int) ([]Answer, *problem.Problem) {
	answers, all := make([]Answer, len(commands)), make([]*partition.Request, 0, len(commands))
	shed := shedder{full: s.full.now()}
	for i, c := range commands {
		if answers[i].Elsewhere = !s.Range().Holds(c.To); answers[i].Elsewhere {
			continue
		}
		if answers[i].Problem = shed.refusal(c); answers[i].Problem != nil {
			continue
		}
		if c.Topic {
			_ = s.NeedFeeds(ctx) // The request is refused for it.
		}
		var r *partition.Request
		if r, answers[i].Problem = intake.Request(s.Catalog(), c); answers[i].Problem == nil {
			r.Weight, r.ReplyRoom, all = requestWeight+int64(len(r.Message.Body)), replyRoom, append(all, r)
		}
	}
	if len(all) == 0 && !slices.ContainsFunc(answers, func(a Answer) bool { return !a.Problem.Unsettled() }) {
		return answers, nil
	}
	if len(all) == 0 { // Any other refusal must come from the owner's catalog, and not a deposed one's.
		return answers, s.Barrier(ctx)
	}
	if p := s.exchange(ctx, timeout, all); p != nil {
		return nil, p
	}
	for i := range answers {
		if !answers[i].Elsewhere && answers[i].Problem == nil {
			answers[i], all = Answer{Reply: all[0].Reply, Left: all[0].Left, MessageID: all[0].Message.ID, Problem: all[0].Problem}, all[1:]
		}
	}
	return answers, nil
}

// Accept is [Session.Do] for work that stores input of that size in feeds or mailboxes.
func (s *Session) Accept(ctx context.Context, size int, work func(*partition.Partition)) (outcome *problem.Problem) {
	weight := requestWeight + int64(size)
	if refusal := s.NeedFeeds(ctx); refusal != nil {
		return refusal
	}
	in, refusal := s.admitInput(entry.Topics, weight)
	if refusal != nil {
		return refusal
	}
	defer func() { s.leave(in, outcome) }()
	return s.Do(ctx, func(p *partition.Partition) *problem.Problem {
		work(p)
		return nil
	})
}

// chain links each request to the next for its actor, and returns the first of each.
func chain(all []*partition.Request) (firsts []*partition.Request) {
	if len(all) == 1 {
		return all
	}
	last := make(map[abi.Address]*partition.Request, len(all))
	for _, r := range all {
		if before := last[r.Message.To]; before != nil {
			before.Next = r
		} else {
			firsts = append(firsts, r)
		}
		last[r.Message.To] = r
	}
	return firsts
}

func (s *Session) exchange(ctx context.Context, timeout time.Duration, all []*partition.Request) (outcome *problem.Problem) {
	var weight int64
	for _, r := range all {
		weight += r.Weight
	}
	in, refusal := s.admitInput(all[0].Message.To.Type, weight)
	if refusal != nil {
		return refusal
	}
	defer func() { s.leave(in, outcome) }()
	w := newWaiter(len(all))
	for _, r := range all {
		r.Release, r.Together = w.release, len(all)
	}
	s.inbox.add(chain(all)...)
	return s.await(ctx, w, timeout, func(p *partition.Partition) {
		s.submitWaiting(p)
		// In order, so that those still held behind another are answered by the time we reach them.
		for _, r := range all {
			p.Abandon(r)
		}
	})
}

// Reading is a state or a query's result, with the number of events behind it.
type Reading struct {
	JSON []byte
	Seq  uint64
}

// Read runs a read between two of its actor's turns.
func (s *Session) Read(ctx context.Context, q *intake.Query) (Reading, *problem.Problem) {
	if slices.Contains(s.full.now(), q.Actor.Type) {
		return Reading{}, queueTooLong(q.Actor.Type)
	}
	r, refusal := intake.Read(s.Catalog(), q)
	if refusal != nil {
		return Reading{}, s.Do(ctx, func(*partition.Partition) *problem.Problem { return refusal })
	}
	in, refusal := s.admit(q.Actor.Type, requestWeight+int64(len(r.Args)))
	if refusal != nil {
		return Reading{}, refusal
	}
	defer in.leave()
	w := newWaiter(1)
	r.Release, r.Together = w.release, 1
	if !s.do(func(p *partition.Partition) { p.Read(r) }) {
		return Reading{}, s.unavailable()
	}
	if unknown := s.await(ctx, w, DefaultTimeout, func(p *partition.Partition) { p.AbandonRead(r) }); unknown != nil {
		return Reading{}, unknown
	}
	return Reading{r.Reply, r.Seq}, r.Problem
}
