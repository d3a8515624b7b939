// Package topology says which partitions there are and where, and decides what should change. It does no I/O.
package topology

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Control is the id of the journal that holds the types, the settings and the [Map]. It has no actors.
const Control = -1

// Copies is how many hosts of a cluster hold each journal.
const Copies = 3

// Map is the partitions that there are, and what operators want of the hosts. It is stored, as JSON.
type Map struct {
	Partitions []Partition     `json:"partitions"`
	Next       int             `json:"next"` // No id is used twice.
	Wishes     map[string]Wish `json:"wishes,omitempty"`
}

// Partition is a range of actors, and one journal.
type Partition struct {
	ID     int         `json:"id"`
	Range  entry.Range `json:"range"`
	Parent *int        `json:"parent,omitzero"` // Whose half it is.
	Stage  Stage       `json:"stage"`
}

// Stage is how far a partition has come. Only its parent's seal lets a half
// serve, so the map may lag behind a split and nothing goes wrong.
type Stage string

// The stages, in order.
const (
	Planned Stage = "planned" // Its stream is to be made.
	Waiting Stage = "waiting" // For its parent's seal.
	Live    Stage = "live"
	Retired Stage = "retired" // Sealed, and kept until both halves have a checkpoint.
)

// Wish is what an operator wants of a host.
type Wish string

// The wishes.
const (
	Drain  Wish = "drain"  // It is to own nothing.
	Remove Wish = "remove" // It is to hold nothing, and then leave.
)

// Stream names a partition's journal, and its folder of state.
func Stream(id int) string {
	if id == Control {
		return "CONTROL"
	}
	return "P" + strconv.Itoa(id)
}

// PartitionOf is the inverse of [Stream] for those with actors, whose folders may have a suffix.
func PartitionOf(name string) (id int, ok bool) {
	_, err := fmt.Sscanf(name, "P%d", &id)
	return id, err == nil
}

// Found returns the map of that many equal partitions.
func Found(partitions int) *Map {
	m := new(Map)
	for i := range partitions {
		m.add(entry.Range{Lo: entry.Slot(i * entry.Slots / partitions), Hi: entry.Slot((i + 1) * entry.Slots / partitions)}, nil)
	}
	return m
}

func (m *Map) add(r entry.Range, parent *int) {
	m.Partitions = append(m.Partitions, Partition{ID: m.Next, Range: r, Parent: parent, Stage: Planned})
	m.Next++
}

// Find returns a partition, or nil.
func (m *Map) Find(id int) *Partition {
	if i := slices.IndexFunc(m.Partitions, func(p Partition) bool { return p.ID == id }); i >= 0 {
		return &m.Partitions[i]
	}
	return nil
}

// Gone reports whether a partition has been and will never be needed again.
func (m *Map) Gone(id int) bool { return id != Control && id < m.Next && m.Find(id) == nil }

// Halves returns those that a partition is being split into.
func (m *Map) Halves(id int) (halves []*Partition) {
	for i := range m.Partitions {
		if p := &m.Partitions[i]; p.Parent != nil && *p.Parent == id {
			halves = append(halves, p)
		}
	}
	return halves
}

// Serving returns the partitions that divide the slots now, in order of id.
func (m *Map) Serving() []Partition {
	return slices.DeleteFunc(slices.Clone(m.Partitions), func(p Partition) bool {
		return p.Stage != Live && (p.Stage != Planned || p.Parent != nil)
	})
}

// Split plans to cut a partition in the middle. Asking again changes nothing.
func (m *Map) Split(id int) *problem.Problem {
	serving := m.Serving()
	i := slices.IndexFunc(serving, func(p Partition) bool { return p.ID == id })
	switch {
	case i < 0:
		var known []string
		for _, p := range serving {
			known = append(known, strconv.Itoa(p.ID))
		}
		return problem.NoSuch("unknown_partition", "partition", strconv.Itoa(id), known)
	case serving[i].Range.Width() < 2:
		return problem.New(problem.Conflict, "too_narrow", "partition %d has 1/%d of the actors, and cannot be split further", id, entry.Slots)
	case m.Halves(id) == nil:
		m.cut(serving[i], serving[i].Range.Width()/2)
	}
	return nil
}

func (m *Map) cut(p Partition, lowerWidth int) {
	at := p.Range.Lo + entry.Slot(lowerWidth)
	m.add(entry.Range{Lo: p.Range.Lo, Hi: at}, &p.ID)
	m.add(entry.Range{Lo: at, Hi: p.Range.Hi}, &p.ID)
}

// Grow plans a split if there are fewer partitions than hosts, and none is under way.
func (m *Map) Grow(up Hosts) {
	hosts := 0
	for _, h := range up {
		if !h.Settled {
			return // The cut would be for fewer hosts than there are about to be.
		} else if h.Willing() {
			hosts++
		}
	}
	if len(m.Partitions) >= hosts || slices.ContainsFunc(m.Partitions, func(p Partition) bool { return p.Stage != Live }) {
		return
	}
	widest := slices.MaxFunc(m.Partitions, func(a, b Partition) int { return a.Range.Width() - b.Range.Width() })
	// One that is as wide as three hosts' shares is cut at a third.
	shares := max((widest.Range.Width()*hosts+entry.Slots/2)/entry.Slots, 2)
	m.cut(widest, widest.Range.Width()*(shares/2)/shares)
}

// Made notes that a partition's stream exists.
func (m *Map) Made(id int) {
	if p := m.Find(id); p != nil && p.Stage == Planned {
		if p.Stage = Waiting; p.Parent == nil {
			p.Stage = Live
		}
	}
}

// Want notes a wish for one of the members or, if it is empty, takes that back.
func (m *Map) Want(host string, wish Wish, members []string) *problem.Problem {
	staying := slices.DeleteFunc(slices.Clone(members), func(name string) bool { return name == host || m.Wishes[name] == Remove })
	switch {
	case !slices.Contains(members, host):
		return problem.NoSuch("unknown_host", "host", host, members)
	case wish == Remove && len(staying) < Copies:
		return problem.New(problem.Conflict, "too_few_hosts",
			"each partition needs three hosts, and without %s there would be %d; add a host first, or replace this one by starting an empty one under its name", host, len(staying))
	case wish == Drain && !slices.ContainsFunc(staying, func(name string) bool { return m.Wishes[name] == "" }):
		return problem.New(problem.Conflict, "too_few_hosts", "%s is the only host that is not drained, so none can take its partitions; resume or add another first", host)
	case wish == "":
		delete(m.Wishes, host)
	case m.Wishes == nil:
		m.Wishes = map[string]Wish{host: wish}
	case m.Wishes[host] != Remove:
		m.Wishes[host] = wish
	}
	return nil
}

// Advance moves each split on as far as the hosts' reports allow.
func (m *Map) Advance(hosts Hosts) {
	owners := hosts.Owners()
	everyHalf := func(id int, is func(*Copy) bool) bool {
		halves := m.Halves(id)
		return halves != nil && !slices.ContainsFunc(halves, func(half *Partition) bool {
			owned := owners[half.ID].Owned
			return owned == nil || !is(owned)
		})
	}
	for _, p := range slices.Clone(m.Partitions) {
		switch {
		case p.Stage == Live && everyHalf(p.ID, func(*Copy) bool { return true }):
			m.Find(p.ID).Stage = Retired
			for _, half := range m.Halves(p.ID) {
				half.Stage = Live
			}
		case p.Stage == Retired && everyHalf(p.ID, func(c *Copy) bool { return c.Checkpointed }):
			m.Partitions = slices.DeleteFunc(m.Partitions, func(other Partition) bool { return other.ID == p.ID })
		}
	}
}

// MaySeal reports whether a partition's halves could take over from it without a wait.
func (m *Map) MaySeal(id int, hosts Hosts) bool {
	p, halves := m.Find(id), m.Halves(id)
	if halves == nil || p.Stage != Live || p.Parent != nil && m.Find(*p.Parent) != nil { // It must first stand on its own checkpoint.
		return false
	}
	return !slices.ContainsFunc(halves, func(half *Partition) bool {
		return half.Stage != Waiting || !slices.ContainsFunc(hosts, func(h *Host) bool {
			c := h.Copy(half.ID)
			return c != nil && c.Leads && c.Ready && h.Note == ""
		})
	})
}
