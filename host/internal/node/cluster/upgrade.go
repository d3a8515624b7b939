package cluster

import (
	"errors"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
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
	return c, r.dir.Upgrade(datadir.Format)
}

// commonFormat is the latest data format that every host can read, or 0 while one has not said.
func (r *run) commonFormat() int {
	if !r.clustered() {
		return datadir.Format
	}
	hosts, members, format := r.Mesh.Hosts(), r.members(), datadir.Format
	if len(members) == 0 {
		return 0
	}
	for _, name := range members {
		h := hosts.Named(name)
		if h == nil {
			return 0
		}
		format = min(format, h.Format)
	}
	return format
}

// upgradeFormat moves to a later data format once every host can read that. Until then any may go back to the release before.
func (r *run) upgradeFormat(s *engine.Session) error {
	format := r.commonFormat()
	if format <= s.Catalog().Format() {
		return nil
	}
	if err := r.dir.Upgrade(format); err != nil {
		return err
	}
	return s.Do(s.Context(), func(p *partition.Partition) *problem.Problem {
		if err := p.ConfigureAll(p.Catalog().Upgrade(format)); err != nil {
			return problem.From(err)
		}
		return nil
	}).Err()
}
