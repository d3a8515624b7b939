package service

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A pull takes from each partition in turn. If none has anything it waits at all, but
// takes nothing there: a wait on another host cannot be called off, and would lease entries to nobody.

const (
	// longPoll is how long one wait at a partition lasts.
	longPoll = 15 * time.Second
	// takePatience is how long a partition that has no owner may hold up a pull from the others.
	takePatience = time.Second
	maxPullBytes = 8 << 20
)

var take = mesh.Define(mesh.Op[partition.Taking, share[partition.Taken]]{
	Name: "take", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q partition.Taking) (mine share[partition.Taken], _ *problem.Problem) {
		mine.Range = s.Range()
		// It goes on past a stretch that is all filtered out or held up.
		p := s.Poll(ctx, takePatience/2, func(p *partition.Partition, durable uint64) (_ bool, _ int64, refusal *problem.Problem) {
			mine.Answer, refusal = p.Take(&q, durable)
			return len(mine.Answer.Entries) > 0 || mine.Answer.Due != 0, 0, refusal
		})
		return mine, p
	},
})

var awaitEntries = mesh.Define(mesh.Op[string, nothing]{
	Name: "await-entries", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, name string) (nothing, *problem.Problem) {
		subscription, missing := s.Catalog().Subscription(name)
		if missing != nil {
			return nothing{}, missing
		}
		return nothing{}, s.Poll(ctx, longPoll, func(p *partition.Partition, durable uint64) (bool, int64, *problem.Problem) {
			due, refusal := p.Due(name, durable)
			return due <= p.Now() || p.Catalog().Subscriptions[name] != subscription, due, refusal
		}, engine.SubscriptionNews(name, subscription)...)
	},
})

// Pull leases up to q.Max entries, and waits that long for the first.
func (s Service) Pull(ctx context.Context, q partition.Taking, wait time.Duration) ([]partition.Taken, *problem.Problem) {
	var over <-chan time.Time
	for {
		ranges := s.ranges()
		leases, failed, p := s.takeFromAll(ctx, ranges, q)
		if len(leases) > 0 {
			for _, l := range leases {
				s.Engine.BeginDeliveries(q.Name, "pull", l.Entries).End("leased", "")
			}
			return leases, nil
		} else if p != nil && (!p.Unsettled() || wait == 0) || wait == 0 {
			return nil, p
		}
		if over == nil {
			over = time.After(wait)
		}
		if !s.awaitAny(ctx, q.Name, ranges, failed, over) {
			return nil, p
		}
	}
}

// takeFromAll starts at any partition, so that a deep one does not starve the rest.
func (s Service) takeFromAll(ctx context.Context, ranges []entry.Range, q partition.Taking) (leases []partition.Taken, failed map[entry.Range]bool, last *problem.Problem) {
	size, first := 0, rand.IntN(len(ranges))
	for n := range ranges {
		r := ranges[(first+n)%len(ranges)]
		for slot := r.Lo; slot < r.Hi && q.Max > 0 && size < maxPullBytes; {
			part, p := take.Within(ctx, s.Mesh, slot, q, takePatience)
			if p != nil {
				if failed == nil {
					failed = map[entry.Range]bool{}
				}
				failed[r], last = true, p
				break
			}
			if slot = part.Range.Hi; len(part.Answer.Entries) > 0 {
				leases, q.Max, size = append(leases, part.Answer), q.Max-len(part.Answer.Entries), size+part.Answer.Size
			}
		}
	}
	return leases, failed, last
}

// awaitAny reports whether a partition may have entries before the wait is over.
func (s Service) awaitAny(ctx context.Context, name string, ranges []entry.Range, failed map[entry.Range]bool, over <-chan time.Time) bool {
	news := nudge.New()
	_, changed := s.Mesh.Routes()
	for _, r := range ranges {
		if failed[r] {
			defer time.AfterFunc(takePatience/4, news.Send).Stop()
			continue
		}
		defer s.awaited.Join(name+"/"+strconv.Itoa(int(r.Lo)), func(ctx context.Context) nothing {
			_, _ = awaitEntries.At(ctx, s.Mesh, r.Lo, name) // The next take meets any problem again.
			return nothing{}
		}, func(nothing) { news.Send() })()
	}
	select {
	case <-news:
	case <-changed:
	case <-over:
		return false
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

var settle = parcelled("settle", func(ctx context.Context, s *engine.Session, q partition.Settling, receipts []feed.Receipt) (late int, _ *problem.Problem) {
	q.Receipts = receipts
	p := s.Do(ctx, func(p *partition.Partition) (refusal *problem.Problem) {
		late, refusal = p.Settle(&q)
		return refusal
	})
	if p != nil {
		return 0, p
	}
	return late, nil
})

// Settle takes a consumer's verdict, durably, and counts the receipts whose lease had ended.
func (s Service) Settle(ctx context.Context, q partition.Settling, receipts []feed.Receipt) (late int, _ *problem.Problem) {
	if len(receipts) == 0 { // The subscription must still be one to pull from.
		receipts, late = []feed.Receipt{{}}, -1
	}
	counts, p := scatter(ctx, s, settle, q, receipts, func(r *feed.Receipt) entry.Slot { return r.Slot })
	for _, n := range counts {
		late += n
	}
	return late, p
}
