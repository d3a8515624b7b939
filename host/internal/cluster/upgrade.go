package cluster

import (
	"errors"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/topology"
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
