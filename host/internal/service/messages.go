package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

var lookUp = mesh.Atomically("message", mesh.Freely, (*partition.Partition).Message)

// Message looks up a message.
func (s Service) Message(ctx context.Context, id entry.ID) (view.Message, *problem.Problem) {
	return lookUp.At(ctx, s.Mesh, id.Slot(), id)
}

// MessageAction is something that can be done to one message.
type MessageAction struct{ op *mesh.Op[entry.ID, nothing] }

// Do takes the action.
func (a MessageAction) Do(ctx context.Context, s Service, id entry.ID) *problem.Problem {
	return failure(a.op.At(ctx, s.Mesh, id.Slot(), id))
}

func onMessage(name string, repeat mesh.Repeat, act func(*partition.Partition, entry.ID) *problem.Problem) MessageAction {
	return MessageAction{mesh.Atomically(name, repeat, func(p *partition.Partition, id entry.ID) (nothing, *problem.Problem) {
		return nothing{}, act(p, id)
	})}
}

// What can be done to one message.
var (
	Cancel  = onMessage("cancel", mesh.Resend, (*partition.Partition).Cancel)
	Commit  = onMessage("commit", mesh.Resend, (*partition.Partition).CommitPrepared)
	Redrive = onMessage("redrive", mesh.Never, func(p *partition.Partition, id entry.ID) *problem.Problem { return p.Dispose(id, partition.Redrive) })
	Drop    = onMessage("drop", mesh.Never, func(p *partition.Partition, id entry.ID) *problem.Problem { return p.Dispose(id, partition.Drop) })
)
