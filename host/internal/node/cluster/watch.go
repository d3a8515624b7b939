package cluster

import (
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/datadir"
)

// watch tells the other hosts how this one stands, and acts on how they do.
func (r *run) watch() {
	r.followControl()
	r.arrangeHolders()
	self, sessions := r.report()
	clocks := r.Mesh.Update(self, sessions, r.server.Routes())
	hosts := r.Mesh.Hosts()
	if _, routes := r.Mesh.Routes(); routes != r.routes {
		r.routes, r.steadySince = routes, time.Now()
		r.toSteward.Send()
	}
	if r.clustered() {
		r.watchPeers(hosts, clocks)
	}
	for _, h := range r.all() {
		r.direct(h, self, hosts)
	}
	if r.clustered() && time.Since(r.steadySince) > settling/2 {
		if move, needed := hosts.Rebalance(); needed && move.From == self.Name {
			r.all()[move.ID].handOver(move.To)
		}
	}
}

func (r *run) report() (*topology.Host, map[int]*engine.Session) {
	self := &topology.Host{Name: r.dir.Name, Format: datadir.Format, Time: wall().UnixNano(), Note: r.note, Shedding: r.leaving.Load() || r.DiskFull()}
	if c := r.control.Load(); c != nil {
		self.Revision = c.Revision
		self.Shedding = self.Shedding || c.partitions != nil && c.partitions.Wishes[self.Name] != ""
	}
	if c := r.prepared.Load(); c != nil {
		self.Prepared = c.Revision
	}
	self.Settled = self.Prepared == self.Revision && r.inTouchFor(settling)
	sessions := map[int]*engine.Session{}
	for _, id := range sortedKeys(r.all()) {
		var c topology.Copy
		c, sessions[id] = r.all()[id].report()
		self.Copies = append(self.Copies, c)
	}
	return self, sessions
}

func (r *run) inTouchFor(length time.Duration) bool {
	return !r.inTouchSince.IsZero() && time.Since(r.inTouchSince) >= length
}

func (r *run) watchPeers(hosts topology.Hosts, clocks []int64) {
	if note := r.clock.check(clocks); note != r.note {
		if r.note = note; note != "" {
			r.logger.Error("this host will own no partition", "cause", note)
		}
	}
	switch majority := len(hosts) > max(len(r.members())/2, 1); {
	case !majority && !r.inTouchSince.IsZero():
		r.logger.Warn("this host has lost touch with the majority", "sees", hosts.Named(r.dir.Name).Sees, "of", r.members())
		r.inTouchSince = time.Time{}
	case majority && r.inTouchSince.IsZero():
		r.inTouchSince = time.Now()
	}
	// A host that has just come back takes the others for lost until it has heard from each.
	if r.inTouchFor(settling/2) && !r.leaving.Load() {
		r.server.Hasten(func(name string) bool { return hosts.Named(name) == nil })
	}
}
