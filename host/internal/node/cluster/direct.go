package cluster

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
)

const (
	// claimPatience is how long a leader may take to become the owner, while a standby could be.
	claimPatience = 500 * time.Millisecond
	// unneeded is how long a folder outlasts its stream's copy here, which a restart hides for a moment.
	unneeded = 30 * time.Second
)

var (
	errDeposed  = errors.New("another host leads its partition now")
	errNoQuorum = errors.New("its partition has lost its quorum")
)

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// arrangeHolders keeps a holder for the control journal, for each stream that has a
// copy here, and for a parent whose half is to be here.
func (r *run) arrangeHolders() {
	holders := maps.Clone(r.all())
	need := func(p topology.Partition) *holder {
		if holders[p.ID] == nil {
			holders[p.ID] = r.hold(p)
		}
		holders[p.ID].neededAt = time.Now()
		return holders[p.ID]
	}
	need(topology.Partition{ID: topology.Control})
	if c := r.control.Load(); r.followed && c.partitions != nil {
		for _, p := range c.partitions.Partitions {
			// A standalone host that has lost a stream must find that out.
			if p.Stage == topology.Planned || r.clustered() && !r.server.Stream(topology.Stream(p.ID)).Role().Held {
				continue
			}
			if h := need(p); p.Parent != nil && h.current() == nil {
				if parent := c.partitions.Find(*p.Parent); parent != nil {
					need(*parent)
				}
			}
		}
		for id, h := range holders {
			if !r.inTouchFor(0) && r.clustered() {
				h.neededAt = time.Now()
			}
			if c.partitions.Gone(id) || time.Since(h.neededAt) > unneeded {
				h.dismiss()
			}
		}
		if !r.sweptAgain && r.inTouchFor(unneeded) { // Of the copies that moved away while this host was down.
			r.sweptAgain = true
			r.removeStrays(func(id int) bool { return holders[id] == nil })
		}
	}
	maps.DeleteFunc(holders, func(_ int, h *holder) bool { return h.dismissed.Load() && h.finished.Load() })
	r.holders.Store(&holders)
}

// removeStrays deletes from the state folder the files of format 1, and the folders of the partitions that are not wanted.
func (r *run) removeStrays(unwanted func(id int) bool) {
	found, _ := os.ReadDir(r.dir.State()) // With no folder there are none.
	for _, f := range found {
		if id, isPartition := topology.PartitionOf(f.Name()); !f.IsDir() || isPartition && unwanted(id) {
			if err := os.RemoveAll(filepath.Join(r.dir.State(), f.Name())); err != nil {
				r.logger.Warn("some state that is no longer needed cannot be deleted", "cause", err)
			}
		}
	}
}

// direct says whether a holder is to own, to go on owning, or to make way.
func (r *run) direct(h *holder, self *topology.Host, hosts topology.Hosts) {
	c := self.Copy(h.ID)
	routes, _ := r.Mesh.Routes()
	quorum := slices.ContainsFunc(routes, func(route mesh.Route) bool { return route.ID == h.ID })
	if !c.Leads || c.Epoch != 0 {
		h.unownedSince = time.Now()
	}
	if c.Seq >= h.goal.seq {
		h.levelAt, h.goal = h.goal.at, goal{hosts.Furthest(h.ID), time.Now()}
	}
	heir := ""
	if c.Leads && (!self.Willing() || !c.Ready && time.Since(h.unownedSince) > claimPatience) {
		heir = hosts.Heir(h.ID, self.Name)
	}
	h.permit(c.Leads && quorum && self.Note == "" && (heir == "" || self.Willing()))

	owning := h.owning.Load()
	switch control := r.control.Load(); {
	case owning != nil && r.clustered() && h.stream.Role() != owning.role:
		owning.Fail(errDeposed)
	case owning != nil && r.clustered() && !quorum:
		owning.Fail(errNoQuorum)
	case heir != "":
		if !r.handingOver() { // One at a time, so that each finds the heir with the least.
			h.handOver(heir)
		}
	case owning == nil:
	case self.Note != "":
		owning.Stop()
	case control != nil && control.partitions != nil && control.partitions.MaySeal(h.ID, hosts):
		owning.Seal()
	}
}

// handingOver reports whether an heir has yet to own.
func (r *run) handingOver() bool {
	owners := r.Mesh.Hosts().Owners()
	for id, h := range r.all() {
		if owner := owners[id].Host; h.yielding() && time.Since(*h.yieldedAt.Load()) < yieldTime/8 && (owner == nil || owner.Name == r.dir.Name) {
			return true
		}
	}
	return false
}
