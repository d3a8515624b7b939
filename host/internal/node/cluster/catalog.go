package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

// KnownCatalog returns the latest that this host has seen, or nil.
func (n *Node) KnownCatalog() *catalog.Catalog {
	if c := n.control.Load(); c != nil {
		return c.Catalog
	}
	return nil
}

// Catalog returns the types and settings once this host knows them up to a revision of the control journal.
func (n *Node) Catalog(ctx context.Context, revision uint64) (*catalog.Catalog, *problem.Problem) {
	ctx, cancel := context.WithTimeout(ctx, engine.DefaultTimeout)
	defer cancel()
	var c *control
	if !n.await(ctx, func() bool {
		c = n.control.Load()
		return c != nil && c.Revision >= revision
	}) {
		return nil, problem.New(problem.Unknown, "timeout", "this host is behind the others; try again, or try another host")
	}
	return c.Catalog, nil
}

var latestRevision = mesh.Atomically("revision", mesh.Freely, func(p *partition.Partition, _ struct{}) (uint64, *problem.Problem) {
	return p.Catalog().Revision, nil
})

// CurrentCatalog is never older than a change that was answered before.
func (n *Node) CurrentCatalog(ctx context.Context) (*catalog.Catalog, *problem.Problem) {
	latest, p := latestRevision.At(ctx, n.Mesh, mesh.ControlSlot, struct{}{})
	if p != nil {
		return nil, p
	}
	return n.Catalog(ctx, latest)
}

// spreadPatience is how long a change may take to reach every partition. Each host must compile a new module.
const spreadPatience = 2 * time.Minute

// Spread returns the catalog once every partition, and every host that is up, would use a revision of the control journal.
func (n *Node) Spread(ctx context.Context, revision uint64) (*catalog.Catalog, *problem.Problem) {
	ctx, cancel := context.WithTimeout(ctx, spreadPatience)
	defer cancel()
	spread := false
	n.await(ctx, func() bool {
		hosts := n.Mesh.Hosts()
		owners := hosts.Owners()
		spread = !slices.ContainsFunc(hosts, func(h *topology.Host) bool { return h.Prepared < revision && !h.Shedding })
		for slot := entry.Slot(0); slot < mesh.ControlSlot; {
			route := n.Mesh.Route(slot)
			if route == nil {
				spread = false
				return true
			}
			owned := owners[route.ID].Owned
			spread, slot = spread && owned != nil && owned.Configured >= revision, route.Range.Hi
		}
		return spread
	})
	if !spread {
		return nil, problem.New(problem.Unknown, "outcome_unknown",
			"the change is stored, but some partitions have not confirmed it; they take it on once they can commit, so repeat the request to be sure")
	}
	return n.Catalog(ctx, revision)
}

// NeedFeeds refuses here what an owner that runs the release before would not understand.
func (n *Node) NeedFeeds() *problem.Problem {
	if c := n.control.Load(); c != nil && c.partitions != nil {
		return c.NeedFeeds()
	}
	return nil
}

// NeedFormat refuses here what a host of a release before that data format would not understand.
func (n *Node) NeedFormat(format int) *problem.Problem {
	if c := n.control.Load(); c != nil && c.partitions != nil {
		return c.NeedFormat(format)
	}
	return nil
}
