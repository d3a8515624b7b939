package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/state"
)

type deadLettersQuestion struct {
	Filter partition.Filter
	Paging
	Action partition.DeadLetterAction
}

// throughDeadLetters takes steps through those that exist when it starts.
func throughDeadLetters(from string, step func(p *partition.Partition, from, to string) (next string)) func(*partition.Partition) bool {
	to := ""
	return func(p *partition.Partition) bool {
		if to == "" {
			to = p.End()
		}
		if from < to {
			from = step(p, from, to)
		}
		return from < to
	}
}

var (
	deadLetters = walk("dead-letters", mesh.Freely, func(q deadLettersQuestion, page *partition.Pager[view.Message]) func(*partition.Partition) bool {
		page.Limit = q.Limit
		return throughDeadLetters(q.Cursor, func(p *partition.Partition, from, to string) string { return p.DeadLetters(q.Filter, from, to, page) })
	})
	disposeAll = walk("dispose-all", mesh.Never, func(q deadLettersQuestion, total *int) func(*partition.Partition) bool {
		return throughDeadLetters("", func(p *partition.Partition, from, to string) string {
			count, next := p.DisposeSome(q.Filter, q.Action, from, to)
			*total += count
			return next
		})
	})
)

// DeadLetters lists those that match, oldest first.
func (s Service) DeadLetters(ctx context.Context, f partition.Filter, paging Paging) (view.Page[view.Message], *problem.Problem) {
	if paging.Cursor != "" && !state.IsDeadLetterCursor(paging.Cursor) {
		return view.Page[view.Message]{}, BadCursor()
	}
	return merged(ctx, s, deadLetters, deadLettersQuestion{Filter: f, Paging: paging}, paging.Limit)
}

// DisposeAll redrives or drops the dead letters that match, and counts them.
func (s Service) DisposeAll(ctx context.Context, f partition.Filter, action partition.DeadLetterAction) (total int, _ *problem.Problem) {
	p := everywhere(ctx, s, disposeAll, deadLettersQuestion{Filter: f, Action: action}, func(count int) { total += count })
	if p != nil && total > 0 {
		p = problem.New(problem.Unknown, "outcome_unknown", "%d were done, and then a partition did not answer; repeat the request for the rest", total)
	}
	return total, p
}
