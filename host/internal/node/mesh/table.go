package mesh

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

// ControlSlot addresses the control journal, as another slot does its partition.
const ControlSlot entry.Slot = entry.Slots

// Route is the way to a partition that enough hosts hold to commit.
type Route struct {
	ID    int
	Range entry.Range
	Owner string // Empty between owners.
	Epoch uint64

	link    uint64
	session *engine.Session // If the owner is this host.
}

// Local returns the owner's session if that is on this host. r may be nil.
func (r *Route) Local() *engine.Session {
	if r == nil {
		return nil
	}
	return r.session
}

// Routes is in order of preference, since a split shows a parent and its halves together for a while.
type Routes []Route

// table never changes.
type table struct {
	routes  Routes
	links   map[string]uint64 // To the hosts that are in touch.
	down    *problem.Problem
	changed chan struct{} // Closed when there is a newer one.
}

func (m *Mesh) routesOf(hosts topology.Hosts, sessions map[int]*engine.Session, links map[string]uint64) (routes Routes) {
	held, owners := map[int]int{}, hosts.Owners()
	for _, h := range hosts {
		for _, c := range h.Copies {
			if !c.Held {
				continue
			}
			if held[c.ID]++; held[c.ID] != m.quorum {
				continue
			}
			r := Route{ID: c.ID, Range: c.Range}
			if c.ID == topology.Control {
				r.Range = entry.Range{Lo: ControlSlot, Hi: ControlSlot + 1}
			}
			if owner, ok := owners[c.ID]; ok {
				if r.Owner, r.Epoch, r.link = owner.Name, owner.Owned.Epoch, links[owner.Name]; r.Owner == m.name {
					r.session = sessions[c.ID]
				}
			}
			routes = append(routes, r)
		}
	}
	slices.SortFunc(routes, func(a, b Route) int {
		return cmp.Or(cmp.Compare(min(b.Epoch, 1), min(a.Epoch, 1)), b.ID-a.ID)
	})
	return routes
}

func (m *Mesh) install(next *table) {
	if now := m.table.Load(); now.down != next.down || !slices.Equal(now.routes, next.routes) || !maps.Equal(now.links, next.links) {
		next.changed = make(chan struct{})
		close(m.table.Swap(next).changed)
	}
}

// At returns the route to a slot, or nil if that has no quorum.
func (routes Routes) At(slot entry.Slot) *Route {
	for i := range routes {
		if routes[i].Range.Has(slot) {
			return &routes[i]
		}
	}
	return nil
}

func (t *table) noRoute() *problem.Problem {
	return cmp.Or(t.down, problem.New(problem.Unavailable, "unavailable",
		"there is no quorum: this host cannot reach two of the three hosts that hold the partition; nothing was accepted, so try again, or try another host"))
}

// Routes returns those to every partition with a quorum, and a channel that is closed when they change.
func (m *Mesh) Routes() (Routes, <-chan struct{}) {
	t := m.table.Load()
	return t.routes, t.changed
}

// Route is [Routes.At], now.
func (m *Mesh) Route(slot entry.Slot) *Route { return m.table.Load().routes.At(slot) }
