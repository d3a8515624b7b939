package cluster

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/disk"
)

var split = mesh.Define(mesh.Op[int, uint64]{
	Name: "split", Repeat: mesh.Resend,
	Run: func(ctx context.Context, s *engine.Session, id int) (uint64, *problem.Problem) {
		return changeMap(ctx, s, func(m *topology.Map) *problem.Problem { return m.Split(id) })
	},
})

type hostWish struct {
	Host    string
	Wish    topology.Wish
	Members []string
}

var wish = mesh.Define(mesh.Op[hostWish, uint64]{
	Name: "wish", Repeat: mesh.Resend,
	Run: func(ctx context.Context, s *engine.Session, w hostWish) (uint64, *problem.Problem) {
		return changeMap(ctx, s, func(m *topology.Map) *problem.Problem { return m.Want(w.Host, w.Wish, w.Members) })
	},
})

// Split starts to split a partition.
func (n *Node) Split(ctx context.Context, id int) *problem.Problem {
	if err := cmp.Or(disk.Leaves(n.dir.Path, disk.Reserve, 0), machine.SpareFiles(2*runFiles+4*partitionFiles)); err != nil {
		return noRoom(err)
	}
	revision, p := split.At(ctx, n.Mesh, mesh.ControlSlot, id)
	if p == nil {
		_, p = n.Catalog(ctx, revision)
	}
	return p
}

// Want starts to drain or remove a host or, with no wish, lets it own again.
func (n *Node) Want(ctx context.Context, host string, w topology.Wish) *problem.Problem {
	revision, p := wish.At(ctx, n.Mesh, mesh.ControlSlot, hostWish{host, w, n.memberNames()})
	if p == nil {
		_, p = n.Catalog(ctx, revision)
	}
	return p
}

// memberNames adds to those that NATS counts the hosts that it has yet to.
func (n *Node) memberNames() (names []string) {
	if r := n.run.Load(); r != nil {
		names = slices.Clone(r.members())
	} else {
		known := n.dir.Membership()
		names = slices.DeleteFunc(slices.Clone(known.Hosts), func(name string) bool { return slices.Contains(known.Removed, name) })
	}
	for _, h := range n.Mesh.Hosts() {
		names = append(names, h.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
