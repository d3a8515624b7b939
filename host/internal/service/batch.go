package service

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Batch sends commands in groups, keeping each actor's in order: once one may
// have to be sent again, that actor's later ones are refused.
type Batch struct {
	service   Service
	caller    *access.Caller
	timeout   time.Duration
	groups    int
	unsettled map[abi.Address]setback
}

// A setback is the first problem that holds an actor's commands back, and the last group in which one was.
type setback struct {
	cause *problem.Problem
	group int
}

// NewBatch returns a batch in which each group has the given time to finish. With no caller, its commands have been admitted already.
func (s Service) NewBatch(caller *access.Caller, timeout time.Duration) *Batch {
	return &Batch{service: s, caller: caller, timeout: timeout, unsettled: map[abi.Address]setback{}}
}

// Send sends a group at once, and returns an answer for each command. A nil command is left out.
// With several asks, each answer must pass through [Batch.Claim] before its reply is read.
func (b *Batch) Send(ctx context.Context, commands []*intake.Command) []engine.Answer {
	answers := make([]engine.Answer, len(commands))
	defer b.service.endRequests(b.service.beginRequests(commands), commands, answers)
	b.groups++
	var ended *problem.Problem
	if b.caller != nil {
		ended = b.service.Holds(ctx, b.caller)
	}
	for i, c := range commands {
		switch {
		case c == nil && b.caller != nil:
			_ = b.caller.Spend(1) // A line that cannot be read counts, and is refused for that.
		case c == nil:
		case ended != nil:
			answers[i].Problem = ended
		case b.unsettled[c.To].cause != nil:
			answers[i].Problem = partition.NotAfter(b.unsettled[c.To].cause)
		case ctx.Err() != nil:
			answers[i].Problem = problem.New(problem.Unavailable, "unavailable", "the host is shutting down; this line was not accepted, so send it again")
		default:
			if answers[i].Problem = b.admit(c); answers[i].Problem == nil {
				c.Identify(b.service.Engine.IDs)
				answers[i].Elsewhere = true
			}
		}
	}
	for b.spread(ctx, commands, answers) {
		continue
	}
	for i, c := range commands {
		b.note(c, answers[i].Problem)
	}
	return answers
}

func (b *Batch) note(c *intake.Command, p *problem.Problem) {
	if p.Unsettled() {
		b.unsettled[c.To] = setback{cmp.Or(b.unsettled[c.To].cause, p), b.groups}
	}
}

// Narrow is for a batch with no end. It goes on refusing only the actors that were refused in the last group, and reports whether there are any.
func (b *Batch) Narrow() bool {
	maps.DeleteFunc(b.unsettled, func(_ abi.Address, s setback) bool { return s.group != b.groups })
	return len(b.unsettled) > 0
}

func (b *Batch) admit(c *intake.Command) *problem.Problem {
	if b.caller == nil {
		return nil
	}
	p := b.service.Admit(b.caller, c)
	b.note(c, p)
	return p
}

// spread sends the commands that have yet to reach their partitions, to all of those at once, and reports whether there were any.
func (b *Batch) spread(ctx context.Context, commands []*intake.Command, answers []engine.Answer) bool {
	routes, _ := b.service.Mesh.Routes()
	lines := map[entry.Range][]int{}
	for i, c := range commands {
		if !answers[i].Elsewhere {
			continue
		}
		slot := entry.SlotOf(c.To)
		to := entry.Range{Lo: slot, Hi: slot + 1}
		if route := routes.At(slot); route != nil {
			to = route.Range
		}
		lines[to] = append(lines[to], i)
	}
	var room *int
	if len(commands) > 1 && len(lines) > 0 {
		room = new(replyRoom() / len(lines))
	}
	var parts sync.WaitGroup
	for _, part := range lines {
		parts.Go(func() {
			together := make([]*intake.Command, len(part))
			for n, i := range part {
				together[n] = commands[i]
			}
			for n, answer := range b.service.sendTogether(ctx, together, b.timeout, room) {
				answers[part[n]] = answer
			}
		})
	}
	parts.Wait()
	return len(lines) > 0
}
