// Package service is what callers can do, whichever way they came in and
// whichever host holds their actor. Each thing is one op for a partition's
// owner; a list is merged from all of them.
package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// Service is safe for concurrent use.
type Service struct {
	*cluster.Node
	awaited *nudge.Shared[nothing]
	tails   *nudge.Shared[polled]
	rates   *access.TypeRates
}

// New returns a node's service.
func New(node *cluster.Node) Service {
	// Consumers come and go with each pull, and a wait on another host cannot be called off.
	return Service{node, &nudge.Shared[nothing]{Linger: true}, new(nudge.Shared[polled]), new(access.TypeRates)}
}

// nothing is the question or the answer of an op that has none.
type nothing struct{}

// atomically defines an op that is one step of a partition, answered once all that it changed or saw is durable.
func atomically[Q, A any](name string, repeat mesh.Repeat, work func(*partition.Partition, Q) (A, *problem.Problem)) *mesh.Op[Q, A] {
	return mesh.Define(mesh.Op[Q, A]{Name: name, Repeat: repeat, Run: func(ctx context.Context, s *engine.Session, q Q) (a A, _ *problem.Problem) {
		refusal := s.Do(ctx, func(p *partition.Partition) (refusal *problem.Problem) {
			a, refusal = work(p, q)
			return refusal
		})
		return a, refusal
	}})
}

func failure[A any](_ A, p *problem.Problem) *problem.Problem { return p }
