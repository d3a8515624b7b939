package service

import (
	"context"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

var read = mesh.Define(mesh.Op[*intake.Query, engine.Reading]{
	Name: "read", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q *intake.Query) (engine.Reading, *problem.Problem) {
		return s.Read(ctx, q)
	},
})

// Read returns an actor's state, or a query's result.
func (s Service) Read(ctx context.Context, q *intake.Query) (engine.Reading, *problem.Problem) {
	return read.At(ctx, s.Mesh, entry.SlotOf(q.Actor), q)
}

type about[Q any] struct {
	Actor    abi.Address
	Question Q
}

// ActorOp is something that can be asked of, or done to, one actor.
type ActorOp[Q, A any] struct{ op *mesh.Op[about[Q], A] }

// Do runs the op.
func (o ActorOp[Q, A]) Do(ctx context.Context, s Service, actor abi.Address, q Q) (A, *problem.Problem) {
	return o.op.At(ctx, s.Mesh, entry.SlotOf(actor), about[Q]{actor, q})
}

// onActor also serves an actor whose type is not deployed, if anything is stored for it: mail can wait for the type.
func onActor[Q, A any](name string, repeat mesh.Repeat, work func(*partition.Partition, abi.Address, Q) (A, *problem.Problem)) ActorOp[Q, A] {
	return ActorOp[Q, A]{mesh.Atomically(name, repeat, func(p *partition.Partition, q about[Q]) (none A, _ *problem.Problem) {
		if _, refusal := intake.Actor(p.Catalog(), q.Actor); refusal != nil && !p.Knows(q.Actor) {
			return none, refusal
		}
		return work(p, q.Actor, q.Question)
	})}
}

// Action is an [ActorOp] with no question and no answer.
type Action = ActorOp[struct{}, struct{}]

func action(name string, act func(*partition.Partition, abi.Address)) Action {
	return onActor(name, mesh.Never, func(p *partition.Partition, actor abi.Address, _ struct{}) (struct{}, *problem.Problem) {
		act(p, actor)
		return struct{}{}, nil
	})
}

// What can be done with one actor.
var (
	Resume = action("resume", (*partition.Partition).Resume)
	Skip   = action("skip", (*partition.Partition).Skip)

	Mailbox = onActor("mailbox", mesh.Freely, func(p *partition.Partition, actor abi.Address, _ struct{}) (view.Mailbox, *problem.Problem) {
		return p.Mailbox(actor), nil
	})
	Events = onActor("events", mesh.Freely, func(p *partition.Partition, actor abi.Address, q Paging) (view.Page[view.Event], *problem.Problem) {
		from, refusal := q.number()
		page := partition.Pager[view.Event]{Limit: q.Limit}
		if refusal == nil {
			refusal = p.Events(actor, from, &page)
		}
		return page.Page, refusal
	})
	// Exporting returns the first line of an actor's export.
	Exporting = onActor("exporting", mesh.Freely, (*partition.Partition).Exporting)
	Timers    = onActor("timers", mesh.Freely, func(p *partition.Partition, actor abi.Address, q Paging) (view.Page[view.Timer], *problem.Problem) {
		page := partition.Pager[view.Timer]{Limit: q.Limit}
		p.Timers(actor, q.Cursor, &page)
		return page.Page, nil
	})
	// Keyed looks up the message that was sent under an idempotency key.
	Keyed = onActor("keyed", mesh.Freely, func(p *partition.Partition, actor abi.Address, key string) (view.Message, *problem.Problem) {
		m, missing := p.Message(entry.KeyedID(actor, key))
		if missing != nil {
			missing = problem.New(missing.Status, missing.Code,
				"%s has no message with the key %q: it was never accepted, or it finished too long ago to be remembered", actor, key)
		}
		return m, missing
	})
)
