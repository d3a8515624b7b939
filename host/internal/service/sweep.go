package service

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A sweep is a walk of any length through every partition at once, a spell at a
// time. Its cursor holds in both halves of a split, and at a partition's next owner.

type leg[Q, C any] struct {
	Question Q
	From     C
}

type stride[C, A any] struct {
	Range  entry.Range
	Next   C
	More   bool
	Answer A
}

func sweeping[Q, C, A any](name string, spell func(context.Context, *engine.Session, Q, *stride[C, A]) *problem.Problem) *mesh.Op[leg[Q, C], stride[C, A]] {
	return mesh.Define(mesh.Op[leg[Q, C], stride[C, A]]{
		Name: name, Repeat: mesh.Freely, Timeout: walkTimeout,
		Run: func(ctx context.Context, s *engine.Session, q leg[Q, C]) (stride[C, A], *problem.Problem) {
			taken := stride[C, A]{Range: s.Range(), Next: q.From}
			p := spell(ctx, s, q.Question, &taken)
			return taken, p
		},
	})
}

// sweep passes each stride to take, one at a time. The first problem ends it.
func sweep[Q, C, A any](ctx context.Context, s Service, op *mesh.Op[leg[Q, C], stride[C, A]], q Q, start func(entry.Range) C, take func(stride[C, A])) *problem.Problem {
	var taking sync.Mutex
	legs, ctx := errgroup.WithContext(ctx)
	var run func(r entry.Range, from C, begun bool)
	run = func(r entry.Range, from C, begun bool) {
		legs.Go(func() error {
			for more := true; more && ctx.Err() == nil; begun = true {
				if route := s.Mesh.Route(r.Lo); route != nil && route.Owner != "" && route.Range.Hi < r.Hi { // So as not to wait for the first spell.
					run(entry.Range{Lo: route.Range.Hi, Hi: r.Hi}, from, begun)
					r.Hi = route.Range.Hi
				}
				if !begun {
					from = start(r)
				}
				taken, p := op.At(ctx, s.Mesh, r.Lo, leg[Q, C]{q, from})
				if p != nil {
					return p
				}
				if taken.Range.Hi < r.Hi {
					run(entry.Range{Lo: taken.Range.Hi, Hi: r.Hi}, from, true)
					r.Hi = taken.Range.Hi
				}
				taking.Lock()
				take(taken)
				taking.Unlock()
				from, more = taken.Next, taken.More
			}
			return ctx.Err()
		})
	}
	run(entry.Whole, *new(C), false)
	if err := legs.Wait(); err != nil {
		return problem.From(err)
	}
	return nil
}

func fromTheStart[C any](entry.Range) (none C) { return none }
