package cluster

import (
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Describe returns the cluster as this host sees it, with or without a quorum.
func (n *Node) Describe() view.Cluster {
	m, hosts := new(topology.Map), n.Mesh.Hosts()
	if c := n.control.Load(); c != nil && c.partitions != nil {
		m = c.partitions
	}
	var v view.Cluster
	for _, name := range n.memberNames() {
		shown := view.Host{Name: name, Draining: m.Wishes[name] != "", Removing: m.Wishes[name] == topology.Remove}
		if h := hosts.Named(name); h != nil {
			shown.Up, shown.Draining, shown.Note = true, shown.Draining || h.Shedding, h.Note
		}
		if shown.Up && len(m.Partitions) == 0 && name == n.dir.Name {
			shown.Note = "it is waiting for the other hosts, and cannot list the partitions until it has joined them"
		}
		v.Hosts = append(v.Hosts, shown)
	}
	owners := hosts.Owners()
	for _, p := range m.Serving() {
		v.Partitions = append(v.Partitions, describe(p, hosts, owners[p.ID], m.Halves(p.ID) != nil))
	}
	return v
}

func describe(p topology.Partition, hosts topology.Hosts, owner topology.Owner, splitting bool) view.Partition {
	v := view.Partition{ID: p.ID, Share: float64(p.Range.Width()) / entry.Slots, Splitting: splitting}
	var latest topology.Copy
	var names []string
	for _, h := range hosts {
		if c := h.Copy(p.ID); c != nil && c.Held {
			if names = append(names, h.Name); c.Seq >= latest.Seq {
				latest = *c
			}
		}
	}
	if owner.Host != nil {
		v.Owner, latest = owner.Name, *owner.Owned
	}
	v.Epoch, v.Term, v.Actors, v.JournalBytes = latest.Epoch, latest.Term, latest.Actors, latest.Bytes
	names = append(names, strings.Fields(latest.Holders)...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		shown := view.Replica{Host: name}
		if h := hosts.Named(name); h != nil {
			shown.Up, shown.Lag = true, lag(h.Copy(p.ID), &latest)
		}
		v.Replicas, v.Lag = append(v.Replicas, shown), max(v.Lag, shown.Lag)
	}
	return v
}

// lag compares two hosts' reports only for a copy that has fallen behind, since they are of different moments.
func lag(c, owned *topology.Copy) uint64 {
	switch {
	case c == nil:
		return owned.Seq
	case c.Ready:
		return c.Lag
	}
	return max(c.Lag, owned.Seq-min(c.Seq, owned.Seq))
}
