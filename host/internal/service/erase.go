package service

import (
	"context"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

const (
	// An erasure waits so long for other partitions, and looks every so many milliseconds.
	erasePatience = engine.DefaultTimeout / 2
	erasePause    = 2
)

// Erase removes an actor. Like [onActor], it serves one whose type is not deployed.
var Erase = Action{mesh.Define(mesh.Op[about[struct{}], struct{}]{
	Name: "erase", Repeat: mesh.Never,
	Run: func(ctx context.Context, s *engine.Session, q about[struct{}]) (struct{}, *problem.Problem) {
		return struct{}{}, erase(ctx, s, q.Actor)
	},
})}

func erase(ctx context.Context, s *engine.Session, actor abi.Address) *problem.Problem {
	var sent uint64
	if refusal := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
		if _, refusal := intake.Actor(p.Catalog(), actor); refusal != nil && !p.Knows(actor) {
			return refusal
		}
		refusal := p.Catalog().NeedFeeds()
		if refusal == nil {
			sent = p.Erase(actor)
		}
		return refusal
	}); refusal != nil {
		return refusal
	}
	var told bool
	_ = s.Poll(ctx, erasePatience, func(p *partition.Partition, _ uint64) (bool, int64, *problem.Problem) { // A halt leaves told false.
		told = p.HasDelivered(sent)
		return told, p.Now() + erasePause, nil
	})
	if !told {
		return problem.New(problem.Unknown, "erasure_unconfirmed",
			"%s is erased, but a partition that may hold its subscriptions' dead letters has not confirmed yet; it will remove them, and a repeat waits for that", actor)
	}
	return nil
}
