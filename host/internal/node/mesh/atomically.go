package mesh

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Atomically defines an op that is one step of a partition, answered once all that it changed or saw is durable.
func Atomically[Q, A any](name string, repeat Repeat, work func(*partition.Partition, Q) (A, *problem.Problem)) *Op[Q, A] {
	return Define(Op[Q, A]{Name: name, Repeat: repeat, Run: func(ctx context.Context, s *engine.Session, q Q) (a A, _ *problem.Problem) {
		refusal := s.Do(ctx, func(p *partition.Partition) (refusal *problem.Problem) {
			a, refusal = work(p, q)
			return refusal
		})
		return a, refusal
	}})
}
