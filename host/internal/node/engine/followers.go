package engine

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// followLoop keeps a courier for each subscription to a system outside, and an indexer for each type that needs one.
func (s *Session) followLoop() {
	couriers, indexers := map[string]*courier{}, map[string]bool{}
	for s.Range().Width() > 0 {
		now := s.Catalog()
		for name, c := range couriers {
			if now.Subscriptions[name] != c.Subscription {
				c.stop()
				delete(couriers, name)
			}
		}
		for name, subscription := range now.Subscriptions {
			if couriers[name] == nil && subscription.Pull == nil && subscription.Actor == nil && !subscription.Paused {
				couriers[name] = s.startCourier(name, subscription)
			}
		}
		for name, t := range now.Types {
			if now.Feeds && !indexers[name] && (len(t.Settings.Indexes) > 0 || s.hasIndex(t)) {
				indexers[name] = true
				s.workers.Go(func() { s.indexLoop(name) })
			}
		}
		select {
		case <-s.configured:
		case <-s.running.Done():
			return
		}
	}
}

// NeedFeeds is the catalog's, with a moment's patience for a partition that has only just started.
func (s *Session) NeedFeeds(ctx context.Context) *problem.Problem {
	for range 50 {
		if s.Catalog().Feeds || ctx.Err() != nil || !s.sleep(replica.Beat/50) {
			break
		}
	}
	return s.Catalog().NeedFeeds()
}
