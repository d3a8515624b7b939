package cluster

import (
	"errors"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/engine"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/topology"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/state"
)

// catalogOfFormat1 returns the types and settings in a standalone host's only
// partition, which is where format 1 kept them. A new host has none.
func (r *run) catalogOfFormat1(only topology.Partition) (c *catalog.Catalog, err error) {
	if err := r.server.CreateStream(r.ctx, topology.Stream(only.ID)); err != nil {
		return nil, err
	}
	h := r.newHolder(only)
	defer h.cancel()
	if err = h.step(); errors.As(err, new(state.Failure)) {
		err = errors.Join(h.discard(), h.step())
	}
	if err == nil {
		failure := state.Guard(func() { c, err = catalog.Of(h.current().State) })
		err = errors.Join(failure, err)
	}
	if err = errors.Join(err, h.close(true)); err != nil {
		return nil, err
	}
	return c, r.dir.Upgrade()
}

// enableFeeds moves from format 2 to 3 once every host can read that. Until then any may go back to the release before.
func (r *run) enableFeeds(s *engine.Session) error {
	hosts := r.Mesh.Hosts()
	unready := func(name string) bool { return hosts.Named(name) == nil || hosts.Named(name).Format < datadir.Format }
	if s.Catalog().Feeds || r.clustered() && (len(r.members()) == 0 || slices.ContainsFunc(r.members(), unready)) {
		return nil
	}
	if err := r.dir.Upgrade(); err != nil {
		return err
	}
	return s.Do(s.Context(), func(p *partition.Partition) *problem.Problem {
		if err := p.Configure(catalog.EnableFeeds()); err != nil {
			return problem.From(err)
		}
		return nil
	}).Err()
}
