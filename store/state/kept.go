package state

import (
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// kept is what retention knows of an actor. Only one with a snapshot, or one that has stopped, can have a row.
type kept struct {
	pruned uint64 // So many of its first events are gone.
	ended  int64
}

func (k *kept) Code(c *wire.Coder) {
	wire.Uint(c, &k.pruned)
	c.Int(&k.ended)
}

func (s *State) kept(a *Actor) (k kept) {
	if a.Snapshot.Seq > 0 || a.Life == entry.Stopped {
		if r, _ := s.get(s.key(tableKept, a.Incarnation)); r != nil {
			k = *r.(*kept)
		}
	}
	return k
}

func (s *State) setKept(a *Actor, k kept) {
	switch {
	case k != kept{}:
		s.put(s.key(tableKept, a.Incarnation), &k)
	case s.kept(a) != kept{}:
		s.remove(s.key(tableKept, a.Incarnation))
	}
}

// FirstKept is the number of an actor's first event that has not been pruned.
func (s *State) FirstKept(a *Actor) uint64 { return s.kept(a).pruned + 1 }

// EndedAt is the time of an actor's [entry.Ended], or zero if it has had none since it stopped.
func (s *State) EndedAt(a *Actor) int64 { return s.kept(a).ended }

// HasEvent reports whether an event is stored. Then so are all its actor's later ones.
func (s *State) HasEvent(incarnation, seq uint64) bool {
	r, _ := s.get(s.key(tableEvent, incarnation, seq))
	return r != nil
}

func (s *State) setEnded(a *Actor, time int64) {
	s.setKept(a, kept{pruned: s.kept(a).pruned, ended: time})
}

func (s *State) end(e *entry.Ended) {
	a := s.Actor(e.Actor)
	s.expect(a != nil && a.Life == entry.Stopped, "%q has not stopped", e.Actor)
	s.setEnded(a, s.time)
}

func (s *State) prune(e *entry.Prune) {
	a := s.Actor(e.Actor)
	s.expect(a != nil && s.FirstKept(a) < e.Before && e.Before <= a.Snapshot.Seq+1, "no snapshot stands for those events of %q", e.Actor)
	k := s.kept(a)
	s.removeEvents(a.Incarnation, k.pruned+1, e.Before)
	s.markStale(e.Actor, e.Before-1-k.pruned)
	k.pruned = e.Before - 1
	s.setKept(a, k)
}

func (s *State) removeEvents(incarnation, first, end uint64) {
	for seq := first; seq < end; seq++ {
		s.remove(s.key(tableEvent, incarnation, seq))
	}
}
