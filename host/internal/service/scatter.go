package service

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// regroupPause is the wait after a parcel that a split has overtaken.
const regroupPause = 20 * time.Millisecond

// A parcel is all the items of one request that are in a range. Only the partition
// with exactly that range takes it, so it can note for all its slots that it has had them.
type parcel[H, T any] struct {
	Range entry.Range
	Head  H
	Items []T
}

type posted[A any] struct {
	Taken  bool
	Answer A
}

// parcelled defines an op for [scatter]. The work must change nothing the second time.
func parcelled[H, T, A any](name string, work func(context.Context, *engine.Session, H, []T) (A, *problem.Problem)) *mesh.Op[parcel[H, T], posted[A]] {
	return mesh.Define(mesh.Op[parcel[H, T], posted[A]]{
		Name: name, Repeat: mesh.Resend,
		Run: func(ctx context.Context, s *engine.Session, q parcel[H, T]) (a posted[A], p *problem.Problem) {
			if a.Taken = q.Range == s.Range(); a.Taken {
				a.Answer, p = work(ctx, s, q.Head, q.Items)
			}
			return a, p
		},
	})
}

// ranges returns those of the partitions, as far as this host knows. During a split they may overlap.
func (s Service) ranges() (all []entry.Range) {
	routes, _ := s.Mesh.Routes()
	for slot := entry.Slot(0); slot < entry.Slots; {
		r := entry.Range{Lo: slot, Hi: slot + 1} // With no quorum, where any op is refused.
		if route := routes.At(slot); route != nil {
			r = route.Range
		} else {
			for r.Hi < entry.Slots && routes.At(r.Hi) == nil {
				r.Hi++
			}
		}
		all, slot = append(all, r), r.Hi
	}
	return all
}

// scatter takes items to their partitions, to all at once and in order, and returns the answers.
func scatter[H, T, A any](ctx context.Context, s Service, op *mesh.Op[parcel[H, T], posted[A]], head H, items []T, slotOf func(*T) entry.Slot) ([]A, *problem.Problem) {
	for giveUp, first := time.Now().Add(engine.DefaultTimeout), true; ; first = false {
		parcels := wrap(s.ranges(), head, items, slotOf)
		results, problems := make([]posted[A], len(parcels)), make([]*problem.Problem, len(parcels))
		var others sync.WaitGroup
		for i, q := range parcels {
			send := func() { results[i], problems[i] = op.At(ctx, s.Mesh, q.Range.Lo, q) }
			if i < len(parcels)-1 {
				others.Go(send)
			} else {
				send()
			}
		}
		others.Wait()
		switch p := cmp.Or(problems...); {
		case p.Unsettled() && (len(parcels) > 1 || !first):
			return nil, problem.OutcomeUnknown()
		case p != nil:
			return nil, p
		case !slices.ContainsFunc(results, func(r posted[A]) bool { return !r.Taken }):
			answers := make([]A, len(results))
			for i := range results {
				answers[i] = results[i].Answer
			}
			return answers, nil
		case !nudge.Sleep(ctx, regroupPause, nil) || time.Now().After(giveUp):
			return nil, problem.OutcomeUnknown()
		}
	}
}

func wrap[H, T any](ranges []entry.Range, head H, items []T, slotOf func(*T) entry.Slot) []parcel[H, T] {
	if ranges[0] == entry.Whole {
		return []parcel[H, T]{{entry.Whole, head, items}}
	}
	parcels := make([]parcel[H, T], len(ranges))
	for n, r := range ranges {
		parcels[n] = parcel[H, T]{Range: r, Head: head}
	}
	for i := range items {
		slot := slotOf(&items[i])
		for n, r := range ranges {
			if r.Has(slot) {
				parcels[n].Items = append(parcels[n].Items, items[i])
			}
		}
	}
	return slices.DeleteFunc(parcels, func(q parcel[H, T]) bool { return len(q.Items) == 0 })
}

// groups yields runs of items that are small enough for one step of a partition.
func groups[T any](items []T, most int, size func(*T) int) func(yield func([]T) bool) {
	const groupBytes = 4 << 20
	return func(yield func([]T) bool) {
		for len(items) > 0 {
			n := 0
			for bytes := 0; n < min(len(items), most) && bytes < groupBytes; n++ {
				bytes += size(&items[n])
			}
			if !yield(items[:n:n]) {
				return
			}
			items = items[n:]
		}
	}
}
