package service

import (
	"context"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
)

// Criteria choose among a type's actors. Each that is given must hold.
type Criteria struct {
	Prefix   string
	Statuses []string // Any of them. No index has these, so each actor is looked at.
	Where    []partition.Condition
}

func (c *Criteria) hasStatusOf(a view.Actor) bool {
	return c.Statuses == nil || slices.Contains(c.Statuses, a.Status)
}

type search struct {
	Type string
	Criteria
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
	actors = walk("actors", mesh.Freely, func(q search, page *partition.Pager[view.Actor]) func(*partition.Partition) bool {
		page.Limit, page.Keep = q.Limit, q.hasStatusOf
		return func(p *partition.Partition) bool {
			q.Cursor = p.Actors(q.Type, q.Cursor, page)
			return q.Cursor != "" && strings.HasPrefix(q.Cursor, q.Prefix)
		}
	})
	find = searching("find", func(p *partition.Partition, q *search, page *partition.Pager[view.Actor]) string {
		page.Limit, page.Keep = q.Limit, q.hasStatusOf
		return p.Find(q.Type, q.Where, q.Cursor, page)
	})
	countFound = searching("count", func(p *partition.Partition, q *search, n *uint64) string {
		return p.Search(q.Type, q.Where, q.Cursor, func(string) bool {
			*n++
			return true
		})
	})
)

// Search lists the actors that meet the criteria, in order of id. Mail can wait for a type that is not deployed, so that may have some.
func (s Service) Search(ctx context.Context, typ string, c Criteria, paging Paging) (page view.Page[view.Actor], p *problem.Problem) {
	q := search{typ, c, Paging{Cursor: max(paging.Cursor, c.Prefix), Limit: paging.Limit}}
	if len(c.Where) > 0 {
		page, p = merged(ctx, s, find, q, q.Limit)
	} else if catalog.CheckName("type", typ) == nil {
		page, p = merged(ctx, s, actors, q, q.Limit)
	}
	// A partition's page may run past the prefix, and an owner that runs the release before knows no statuses.
	page.Items = slices.DeleteFunc(page.Items, func(a view.Actor) bool { return !strings.HasPrefix(a.ID, c.Prefix) || !c.hasStatusOf(a) })
	if page.Next != nil && !strings.HasPrefix(*page.Next, c.Prefix) {
		page.Next = nil
	}
	if p == nil && len(page.Items) == 0 && (paging.Cursor == "" || catalog.CheckName("type", typ) != nil) {
		p = failure(s.Type(ctx, typ))
	}
	return page, p
}

// Count counts the actors that meet all the conditions. With none, it counts those that have stored an event.
func (s Service) Count(ctx context.Context, typ string, where []partition.Condition) (total uint64, _ *problem.Problem) {
	p := everywhere(ctx, s, countFound, search{Type: typ, Criteria: Criteria{Where: where}}, func(n uint64) { total += n })
	return total, p
}
