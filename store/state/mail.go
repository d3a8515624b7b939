package state

import (
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
)

// bucketSpan is how many journal positions share a [Bucket].
const bucketSpan = 1024

func (s *State) accept(accepted *entry.Message) {
	s.forgetBuried(accepted.ID) // Its key may have been an erased actor's.
	m := &Message{Message: *accepted}
	a := s.edit(m.To)
	a.Messages++
	if m.Key != "" {
		a.keys |= keyBits(m.ID)
	}
	if m.Name != "" {
		a.Names++
		s.insert(s.nameKey(a, m.Name), (*idRow)(&m.ID))
	}
	s.enter(a, m, false)
	s.setAlarm(m)
	s.live.bytes += m.Size()
	s.insert(s.messageKey(m.ID), m)
	s.recent.message = m
}

func (s *State) stored(id entry.ID) *Message {
	m := s.message(id)
	if m == nil {
		s.expect(false, "there is no message %s", id)
	}
	return m
}

func (s *State) move(e *entry.Move) {
	old := s.stored(e.ID)
	m := new(*old)
	m.Progress = e.Progress
	if e.Notice != nil {
		m.Notice = e.Notice
	}
	if e.Trace != nil {
		m.Trace = e.Trace
	}
	a := s.edit(m.To)
	s.clearAlarm(old)
	if old.Place != m.Place {
		s.leave(a, old)
		s.enter(a, m, e.Front)
	}
	if !m.Place.Pending() {
		s.dropName(a, m.Name)
		m.Name = "" // For good, so that a redriven tick is no timer.
	}
	if m.Place.Over() {
		m.Body, m.Notice = nil, nil
	}
	s.setAlarm(m)
	s.live.bytes += m.Size()
	s.put(s.messageKey(m.ID), m)
	s.recent.message = m
}

func (s *State) forget(id entry.ID) {
	if s.forgetBuried(id) {
		return
	}
	m := s.stored(id)
	a := s.edit(m.To)
	s.clearAlarm(m)
	s.leave(a, m)
	s.dropName(a, m.Name)
	s.remove(s.messageKey(id))
	s.recent.message = nil
	if a.Messages--; a.Messages == 0 {
		a.keys = 0
	}
	s.vacate(m.To, a)
}

// enter adds m, which is not stored yet, to the index of its place.
func (s *State) enter(a *Actor, m *Message, front bool) {
	m.Moved, m.Slot = s.time, int64(s.position+1)
	switch {
	case a.lane(m.Place) != nil:
		s.push(a, m, front)
	case m.Place == entry.Deferred:
		a.Owed++
	case m.Place == entry.Dead:
		s.insert(s.deadKey(m), nothing{})
		s.census.add(m.To, Backlog{Dead: 1})
	case m.Place.Over():
		s.addToBucket(m.ID)
	}
}

func (s *State) leave(a *Actor, m *Message) {
	switch {
	case a.lane(m.Place) != nil:
		s.pull(a, m)
	case m.Place == entry.Deferred:
		a.Owed--
	case m.Place == entry.Dead:
		s.remove(s.deadKey(m))
		s.census.add(m.To, Backlog{Dead: -1})
	}
}

func (s *State) dropName(a *Actor, name string) {
	if name != "" {
		a.Names--
		s.remove(s.nameKey(a, name))
	}
}

func (s *State) setAlarm(m *Message) {
	if m.Due != 0 {
		s.insert(s.alarmKey(m), nothing{})
		s.census.countRetry(m, 1)
	}
}

func (s *State) clearAlarm(m *Message) {
	if m.Due != 0 {
		s.remove(s.alarmKey(m))
		s.census.countRetry(m, -1)
	}
}

func (s *State) addToBucket(id entry.ID) {
	number := (s.position + 1) / bucketSpan
	key := s.key(tableBucket, number)
	r, live := s.get(key)
	b, _ := r.(*Bucket)
	switch {
	case b == nil:
		b = &Bucket{Number: number}
	case !live:
		b = &Bucket{Number: number, IDs: slices.Clone(b.IDs)}
	}
	b.Last, b.IDs = s.time, append(b.IDs, id)
	s.put(key, b)
}
