package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/engine"
	"github.com/wasmactor/wasmactor/host/internal/mesh"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/view"
)

type search struct {
	Type  string
	Where []partition.Condition
	Paging
}

// searching defines a walk that starts once the index has caught up.
func searching[A any](name string, step func(p *partition.Partition, q *search, answer *A) (next string)) *mesh.Op[search, share[A]] {
	op := walk(name, mesh.Freely, func(q search, answer *A) func(*partition.Partition) bool {
		return func(p *partition.Partition) bool {
			q.Cursor = step(p, &q, answer)
			return q.Cursor != ""
		}
	})
	return around(op, func(ctx context.Context, s *engine.Session, q search, run func() (share[A], *problem.Problem)) (none share[A], _ *problem.Problem) {
		if p := s.AwaitIndex(ctx, q.Type, q.Where); p != nil {
			return none, p
		}
		return run()
	})
}

var (
	find = searching("find", func(p *partition.Partition, q *search, page *partition.Pager[view.Actor]) string {
		page.Limit = q.Limit
		return p.Find(q.Type, q.Where, q.Cursor, page)
	})
	countFound = searching("count", func(p *partition.Partition, q *search, n *uint64) string {
		return p.Search(q.Type, q.Where, q.Cursor, func(string) bool {
			*n++
			return true
		})
	})
)

// Find lists the actors whose indexed fields meet all the conditions, in order of id.
func (s Service) Find(ctx context.Context, typ string, where []partition.Condition, paging Paging) (view.Page[view.Actor], *problem.Problem) {
	return merged(ctx, s, find, search{typ, where, paging}, paging.Limit)
}

// Count counts them. With no conditions, it counts the actors that have stored an event.
func (s Service) Count(ctx context.Context, typ string, where []partition.Condition) (total uint64, _ *problem.Problem) {
	p := everywhere(ctx, s, countFound, search{Type: typ, Where: where}, func(n uint64) { total += n })
	return total, p
}
