package topology

import (
	"cmp"
	"maps"
	"slices"
)

// Handover is a partition that should get another owner.
type Handover struct {
	ID       int
	From, To string
}

func (h *Host) couldTake(id int) bool {
	c := h.Copy(id)
	return h.Willing() && c != nil && c.Held && c.Ready
}

// Heir returns the standby that should take a partition that its leader cannot keep, or "".
func (hosts Hosts) Heir(id int, leader string) string {
	heirs := slices.DeleteFunc(slices.Clone(hosts), func(h *Host) bool { return h.Name == leader || !h.couldTake(id) })
	if len(heirs) == 0 {
		return ""
	}
	return slices.MinFunc(heirs, func(a, b *Host) int {
		return cmp.Or(len(b.Sees)-len(a.Sees), cmp.Compare(b.Prepared, a.Prepared), a.load()-b.load())
	}).Name
}

// Rebalance returns the next step towards even ownership. Hosts that hear the
// same reports find the same one, so none needs to be in charge.
func (hosts Hosts) Rebalance() (_ Handover, needed bool) {
	busiestFirst := slices.SortedStableFunc(slices.Values(hosts), func(a, b *Host) int { return b.load() - a.load() })
	for _, busy := range busiestFirst {
		// With more hosts than copies, a partition may have to make room for another.
		for reached, i := []*Host{busy}, 0; i < len(reached) && busy.load() > busiestFirst[len(hosts)-1].load()+1; i++ {
			for _, c := range reached[i].Copies {
				for _, to := range slices.Backward(busiestFirst) {
					// A host that some cannot reach would lose the partition again.
					if c.ID == Control || c.Epoch == 0 || !to.Settled || len(to.Sees) < len(reached[i].Sees) || !to.couldTake(c.ID) || slices.Contains(reached, to) {
						continue
					}
					if to.load() < busy.load()-1 {
						return Handover{c.ID, reached[i].Name, to.Name}, true
					}
					reached = append(reached, to)
				}
			}
		}
	}
	return Handover{}, false
}

// Placement is where a stream's copies are.
type Placement struct {
	Stream  string
	Hosts   []string
	Settled bool // All its copies are current.
	Actors  bool // It is a partition's, and so counts as load.
}

// Move is a copy that should go to another host or, with Cancel, stay.
type Move struct {
	Stream, From, To string
	Cancel           bool
}

// movable reports whether a stream has the hosts that a move takes: all but one that is to leave.
func (m *Map) movable(p Placement, hosts Hosts) bool {
	down := slices.DeleteFunc(slices.Clone(p.Hosts), func(name string) bool { return hosts.Named(name) != nil })
	return len(down) == 0 || len(down) == 1 && m.Wishes[down[0]] == Remove
}

// Rearrange returns the next copy to move: off a host that is to leave, or else
// from the fullest to the emptiest. A host that is merely down keeps its copies.
// One moves at a time.
func (m *Map) Rearrange(placements []Placement, hosts Hosts) (_ Move, needed bool) {
	for _, p := range placements {
		if len(p.Hosts) > Copies {
			stuck := !m.movable(p, hosts)
			return Move{Stream: p.Stream, Cancel: stuck}, stuck
		}
	}
	held := map[string]int{}
	for _, h := range hosts {
		if m.Wishes[h.Name] != Remove {
			held[h.Name] = 0
		}
	}
	for _, p := range placements {
		for _, name := range p.Hosts {
			if _, staying := held[name]; staying && p.Actors {
				held[name]++
			}
		}
	}
	emptiestFirst := slices.SortedFunc(maps.Keys(held), func(a, b string) int { return cmp.Or(held[a]-held[b], cmp.Compare(a, b)) })
	var best Move
	gain := 1
	for _, p := range placements {
		i := slices.IndexFunc(emptiestFirst, func(name string) bool { return !slices.Contains(p.Hosts, name) })
		if i < 0 || !m.movable(p, hosts) {
			continue
		}
		for _, from := range p.Hosts {
			move := Move{Stream: p.Stream, From: from, To: emptiestFirst[i]}
			if m.Wishes[from] == Remove {
				return move, true
			}
			if difference := held[from] - held[move.To]; p.Actors && p.Settled && difference > gain {
				best, gain = move, difference
			}
		}
	}
	return best, gain > 1
}
