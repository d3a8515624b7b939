package scrape

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/service/source"
)

// patience keeps a scrape well within Prometheus's 10 s, however slow Kafka is and however much a filter must read.
const patience = 3 * time.Second

func (p *page) ofConsumers(ctx context.Context) {
	known := p.host.KnownCatalog()
	if known == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var sources []source.View
	var asking sync.WaitGroup
	if p.host.Mesh.Route(mesh.ControlSlot).Local() != nil {
		sources = make([]source.View, len(known.Sources))
		for i, name := range slices.Collect(maps.Keys(known.Sources)) {
			asking.Go(func() { sources[i] = source.Describe(ctx, p.host, name, known.Sources[name]) })
		}
	}
	p.ofSubscriptions(ctx, known)
	asking.Wait()
	p.ofSources(sources)
}

func (p *page) ofSubscriptions(ctx context.Context, known *catalog.Catalog) {
	var (
		lag     = p.gauge("subscription_lag_entries", "Entries yet to be delivered from the partitions that this host owns.", "subscription")
		failing = p.flag("subscription_failing", "1 if the sink is failing in a partition that this host owns.", "subscription")
		paused  = p.flag("subscription_paused", "1 if the subscription is paused.", "subscription")
	)
	owned := p.host.Owned()
	for name, subscription := range known.Subscriptions {
		behind, troubled := uint64(0), false
		for _, s := range owned {
			entries, fails := s.Lag(ctx, name)
			behind, troubled = behind+entries, troubled || fails
		}
		lag(float64(behind), name)
		failing(troubled && !subscription.Paused, name)
		paused(subscription.Paused, name)
	}
}

func (p *page) ofSources(sources []source.View) {
	var (
		lag     = p.gauge("source_lag_records", "Records in Kafka that the source has yet to take.", "source")
		failing = p.flag("source_failing", "1 if the source cannot read, or its records cannot be delivered.", "source")
		paused  = p.flag("source_paused", "1 if the source is paused.", "source")
	)
	for _, s := range sources {
		if s.Lag != nil {
			lag(float64(*s.Lag), s.Name)
		}
		failing(s.Error != "", s.Name)
		paused(s.Paused, s.Name)
	}
}
