package service

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// walkTimeout is how long one partition may take over a walk through all its actors or dead letters.
const walkTimeout = 10 * time.Minute

// Paging asks for one page of a list.
type Paging struct {
	Cursor string // The Next of the page before.
	Limit  int
}

// BadCursor refuses one that no page of the list gave.
func BadCursor() *problem.Problem {
	return problem.New(problem.Invalid, "invalid_parameter", `the cursor is not from this list; pass the "next" of its previous page, or none`)
}

func (p Paging) number() (uint64, *problem.Problem) {
	n, err := strconv.ParseUint(p.Cursor, 10, 63)
	if p.Cursor != "" && err != nil {
		return 0, BadCursor()
	}
	return n, nil
}

// share is one partition's part of an answer.
type share[A any] struct {
	Range  entry.Range
	Answer A
}

// walk defines an op that takes steps until there are no more, leaving the partition to others between them.
func walk[Q, A any](name string, repeat mesh.Repeat, start func(Q, *A) (step func(*partition.Partition) (more bool))) *mesh.Op[Q, share[A]] {
	return mesh.Define(mesh.Op[Q, share[A]]{
		Name: name, Repeat: repeat, Timeout: walkTimeout,
		Run: func(ctx context.Context, s *engine.Session, q Q) (mine share[A], refusal *problem.Problem) {
			mine.Range = s.Range()
			for step, more, begun := start(q, &mine.Answer), true, false; more && refusal == nil; begun = true {
				refusal = s.Do(ctx, func(p *partition.Partition) *problem.Problem {
					more = step(p)
					return nil
				})
				if refusal != nil && begun && repeat == mesh.Never {
					refusal = problem.OutcomeUnknown()
				}
			}
			return mine, refusal
		},
	})
}

// around has wrap run an op, with what must come before or after. Call it only on one that has just been defined.
func around[Q, A any](op *mesh.Op[Q, A], wrap func(context.Context, *engine.Session, Q, func() (A, *problem.Problem)) (A, *problem.Problem)) *mesh.Op[Q, A] {
	run := op.Run
	op.Run = func(ctx context.Context, s *engine.Session, q Q) (A, *problem.Problem) {
		return wrap(ctx, s, q, func() (A, *problem.Problem) { return run(ctx, s, q) })
	}
	return op
}

// everywhere runs an op at each partition. Each says where the next begins, so a split meanwhile loses and repeats nothing.
func everywhere[Q, A any](ctx context.Context, s Service, op *mesh.Op[Q, share[A]], q Q, take func(A)) *problem.Problem {
	for slot := entry.Slot(0); slot < entry.Slots; {
		part, p := op.At(ctx, s.Mesh, slot, q)
		if p != nil {
			return p
		}
		take(part.Answer)
		slot = part.Range.Hi
	}
	return nil
}

// merged returns the first page of a list of which each partition has a part, in order of cursor.
func merged[Q, T any](ctx context.Context, s Service, op *mesh.Op[Q, share[partition.Pager[T]]], q Q, limit int) (page view.Page[T], _ *problem.Problem) {
	type line struct {
		cursor string
		item   *T // Nil where a partition's page ended.
	}
	var lines []line
	p := everywhere(ctx, s, op, q, func(part partition.Pager[T]) {
		for i, cursor := range part.Cursors {
			lines = append(lines, line{cursor, &part.Items[i]})
		}
		if part.Next != nil {
			lines = append(lines, line{cursor: *part.Next})
		}
		slices.SortFunc(lines, func(a, b line) int { return strings.Compare(a.cursor, b.cursor) })
		lines = slices.Delete(lines, min(len(lines), limit+1), len(lines))
	})
	for _, l := range lines {
		if l.item == nil || len(page.Items) == limit {
			page.Next = &l.cursor
			break
		}
		page.Items = append(page.Items, *l.item)
	}
	return page, p
}
