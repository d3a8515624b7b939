package mesh

import (
	"cmp"
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// failover is how long work waits for a partition that has a quorum to get an owner: each time that it loses one, within the work's own time-out.
const failover = 15 * time.Second

// Repeat says what may be done when an owner is lost with the work in hand.
type Repeat uint8

// The choices.
const (
	// Never leaves the caller with an unknown outcome.
	Never Repeat = iota
	// Freely is for work that changes nothing, or whose caller tries until it is done.
	Freely
	// Resend is for work that changes nothing the second time. It goes only to a later owner, whose fence has settled the first try.
	Resend
)

// A Resender is a question that is told before it is sent again, so that the next owner looks for the first try.
type Resender[Q any] interface{ Resent() Q }

// Op is work for a partition's owner, with its question and its answer. They cross between hosts as CBOR.
type Op[Q, A any] struct {
	// Name is known to other hosts, which may run the release before or after this one.
	Name   string
	Repeat Repeat
	// Timeout is how long Run may take, by default [engine.DefaultTimeout].
	Timeout time.Duration
	Run     func(context.Context, *engine.Session, Q) (A, *problem.Problem)
}

// Define makes an op known to this host. Call it only while packages are initialised.
func Define[Q, A any](op Op[Q, A]) *Op[Q, A] {
	op.Timeout = cmp.Or(op.Timeout, engine.DefaultTimeout)
	handlers[op.Name] = func(ctx context.Context, s *engine.Session, question []byte) (any, *problem.Problem) {
		var q Q
		if err := decoding.Unmarshal(question, &q); err != nil {
			return nil, problem.From(err)
		}
		return op.Run(ctx, s, q)
	}
	return &op
}

// fate is what came of one try.
type fate uint8

const (
	answered fate = iota
	refused       // Nothing was done, and another owner may do it.
	lost
)

func fateOf(s *engine.Session, p *problem.Problem) fate {
	switch {
	case p == nil || s.Context().Err() == nil:
	case p.Status == problem.Unavailable:
		return refused
	case p.Status == problem.Unknown:
		return lost
	}
	return answered
}

// At runs the op at the owner of a slot, waiting through a change of owner.
func (op *Op[Q, A]) At(ctx context.Context, m *Mesh, slot entry.Slot, q Q) (A, *problem.Problem) {
	return op.Within(ctx, m, slot, q, op.Timeout)
}

// Within is [Op.At] for an op whose question says how long it may take.
func (op *Op[Q, A]) Within(ctx context.Context, m *Mesh, slot entry.Slot, q Q, timeout time.Duration) (none A, _ *problem.Problem) {
	var spent Route
	var giveUp <-chan time.Time
	var deadline time.Time          // From the first setback.
	uncertain, away := false, false // away: the owner that was tried last has been out of touch since.
	refuse := func(p *problem.Problem) *problem.Problem {
		if uncertain && p.Unsettled() {
			return problem.OutcomeUnknown()
		}
		return p
	}
	for {
		t := m.table.Load()
		switch route := t.routes.At(slot); {
		case route == nil:
			return none, refuse(t.noRoute())
		case route.Owner == "" || spent.Owner != "" && route.ID < spent.ID: // A half has had an owner, so the report of its parent is stale.
			away = true
		case *route == spent && !away:
		case uncertain && route.ID == spent.ID && route.Epoch <= spent.Epoch: // The first try could still arrive there.
			return none, problem.OutcomeUnknown()
		default:
			a, p, fate := op.try(ctx, m, route, slot, q, timeout)
			switch {
			case fate == answered:
				return a, refuse(p)
			case fate == lost && op.Repeat == Never:
				return none, problem.OutcomeUnknown()
			case fate == lost && op.Repeat == Resend:
				uncertain = true
				if resender, ok := any(q).(Resender[Q]); ok {
					q = resender.Resent()
				}
			}
			if (route.ID != spent.ID || route.Epoch != spent.Epoch) && time.Now().Before(deadline) {
				giveUp = nil
			}
			spent, away = *route, false
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(timeout)
		}
		if giveUp == nil {
			giveUp = time.After(min(time.Until(deadline), failover))
		}
		select {
		case <-t.changed:
			continue
		case <-giveUp:
		case <-ctx.Done():
		}
		return none, refuse(problem.New(problem.Unavailable, "unavailable",
			"the partition found no owner in time; nothing was accepted, so try again, and see `wasmactord cluster` if this lasts"))
	}
}

func (op *Op[Q, A]) try(ctx context.Context, m *Mesh, route *Route, slot entry.Slot, q Q, timeout time.Duration) (A, *problem.Problem, fate) {
	if route.session == nil {
		var a A
		p, fate := m.call(ctx, route, slot, &call{Op: op.Name, Timeout: timeout}, q, &a, op.Repeat != Never)
		return a, p, fate
	}
	a, p := op.Run(ctx, route.session, q)
	return a, p, fateOf(route.session, p)
}
