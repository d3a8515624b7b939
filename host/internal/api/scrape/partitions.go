package scrape

import (
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
)

func (p *page) ofPartitions() {
	var (
		quorum   = p.flag("partition_has_quorum", "1 if this host reaches enough of the partition's copies to commit.", "partition")
		hasOwner = p.flag("partition_has_owner", "1 if this host knows of an owner for the partition.", "partition")
		owned    = p.flag("partition_owned", "1 if this host owns the partition.", "partition")
		actors   = p.gauge("partition_actors", "Actors with events in a partition that this host owns.", "partition")
		share    = p.gauge("partition_share_ratio", "The part of all actors' ids that falls to a partition that this host owns.", "partition")
		turns    = p.counter("partition_turns_total", "Turns committed since this host came to own the partition.", "partition")
		journal  = p.gauge("partition_journal_bytes", "Size of this host's copy of the partition's journal.", "partition")
		lag      = p.gauge("replica_lag_records", "Records that this host's copy of the partition has yet to apply.", "partition")
	)
	self, cluster, sessions := p.host.Name(), p.host.Describe(), p.host.Owned()
	routes, _ := p.host.Mesh.Routes()
	standing := func(id int, label string) {
		var route mesh.Route
		i := slices.IndexFunc(routes, func(r mesh.Route) bool { return r.ID == id })
		if quorum(i >= 0, label); i >= 0 {
			route = routes[i]
		}
		hasOwner(route.Owner != "", label)
		owned(route.Owner == self, label)
	}
	standing(topology.Control, "control")
	for _, part := range cluster.Partitions {
		label := strconv.Itoa(part.ID)
		standing(part.ID, label)
		if s := sessions[part.ID]; s != nil {
			actors(float64(part.Actors), label)
			share(part.Share, label)
			turns(s.Turns(), label)
		}
		if held := p.host.Mesh.Hosts().Named(self).Copy(part.ID); held != nil {
			journal(float64(held.Bytes), label)
		}
		for _, replica := range part.Replicas {
			if replica.Host == self {
				lag(float64(replica.Lag), label)
			}
		}
	}
	p.counter("owner_changes_total", "Times that this host became the owner of a partition or of the control journal.")(p.counted.Terms.Load())
	p.gauge("cluster_hosts", "Members of the cluster.")(float64(len(cluster.Hosts)))
	p.gauge("cluster_hosts_up", "Members that this host is in touch with, itself among them.")(float64(len(p.host.Mesh.Hosts())))
}
