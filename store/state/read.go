package state

import (
	"encoding/binary"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Visitors in this file return false to stop. They may read the state, but not change it.
// Scans pass over the rows that a split has left outside the range.

// Actor returns an actor's row, or nil. Until the next [State.Seal] the row
// follows each entry applied; callers never change it.
func (s *State) Actor(address abi.Address) *Actor {
	a, _ := s.actorCell(address).row.(*Actor)
	return a
}

func (s *State) actorCell(address abi.Address) *cell {
	if s.recent.actor != nil && s.recent.address == address {
		return s.recent.actor
	}
	key := s.addressKey(tableActor, address)
	c := s.live.cells[tableActor][string(key)]
	if c == nil {
		r := s.older(key)
		if a, ok := r.(*Actor); ok {
			a = new(*a)
			r, a.counted = a, a.headcount()
		}
		c = s.remember(key, r)
	}
	s.recent.address, s.recent.actor = address, c
	return c
}

// Actors visits a type's actors in order of id, starting at from.
func (s *State) Actors(typ, from string, visit func(id string, a *Actor) bool) {
	s.scanPrefix(s.addressKey(tableActor, abi.Address{Type: typ}), from, func(id []byte, r row) bool {
		return !s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || visit(string(id), r.(*Actor))
	})
}

// Busy visits the ids of a type's running actors that have mail, starting at from.
func (s *State) Busy(typ, from string, visit func(id string) bool) {
	s.indexBusy()
	s.scanPrefix(s.addressKey(tableBusy, abi.Address{Type: typ}), from, func(id []byte, _ row) bool {
		return !s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || visit(string(id))
	})
}

// BusyTypes returns the types that start with prefix and have actors with mail.
func (s *State) BusyTypes(prefix string) (types []string) {
	s.indexBusy()
	for from, found := "", true; found; {
		found = false
		s.scanPrefix(append(s.key(tableBusy), prefix...), from, func(rest []byte, _ row) bool {
			name := addressOf(rest).Type
			types = append(types, prefix+name)
			from, found = name+"\x01", true
			return false
		})
	}
	return types
}

// Events visits an actor's events from one sequence number to another, both included.
func (s *State) Events(incarnation, first, last uint64, visit func(*Event) bool) {
	// The disk holds the older events and the generations the rest, so this
	// needs no merging.
	next, more := first, true
	if next <= last {
		from := append([]byte(nil), s.key(tableEvent, incarnation, first)...)
		must(s.disk.Scan(from, s.key(tableEvent, incarnation, last+1), func(key, value []byte) bool {
			e := decode(key, value).(*Event)
			s.expect(e.Seq == next, "event %d is missing", next)
			next++
			more = visit(e)
			return more
		}))
	}
	for ; more && next <= last; next++ {
		r, _ := s.get(s.key(tableEvent, incarnation, next))
		s.expect(r != nil, "event %d is missing", next)
		more = visit(r.(*Event))
	}
}

// Snapshot returns an actor's latest snapshot, or nil.
func (s *State) Snapshot(incarnation uint64) *Snapshot {
	r, _ := s.get(s.key(tableSnapshot, incarnation))
	snapshot, _ := r.(*Snapshot)
	return snapshot
}

// Message returns a message, or nil.
func (s *State) Message(id entry.ID) *Message {
	if m := s.message(id); !s.IsBuried(m) {
		return m
	}
	return nil
}

func (s *State) message(id entry.ID) *Message {
	if m := s.recent.message; m != nil && m.ID == id {
		return m
	}
	key := s.messageKey(id)
	r, live := s.get(key)
	m, _ := r.(*Message)
	if m != nil && !live {
		s.live.bytes += m.Size()
		s.loaded += uint64(m.Size())
		if s.remember(key, m); m.Place == entry.Queued {
			s.live.carried++
		}
	}
	s.recent.message = m
	return m
}

// Messages visits all messages in order of id, starting at from.
func (s *State) Messages(from entry.ID, visit func(*Message) bool) {
	s.scanPrefix(s.key(tableMessage), string(from[:]), func(_ []byte, r row) bool {
		return !s.span.Has(r.(*Message).ID.Slot()) || visit(r.(*Message))
	})
}

// HasMessage is [State.Message] for when only existence matters: it keeps nothing in memory.
func (s *State) HasMessage(id entry.ID) bool {
	r, _ := s.get(s.messageKey(id))
	return r != nil && !s.IsBuried(r.(*Message))
}

// Keyed is [State.Message] for an id made from an idempotency key, where absence is the rule.
func (s *State) Keyed(to abi.Address, id entry.ID) *Message {
	if a := s.Actor(to); a == nil || a.keys&keyBits(id) != keyBits(id) {
		return nil
	}
	return s.Message(id)
}

func (s *State) messageAt(key []byte) *Message {
	if r, _ := s.get(key); r != nil {
		return s.stored(entry.ID(*r.(*idRow)))
	}
	return nil
}

// Head returns the first message in an actor's mailbox, or nil.
func (s *State) Head(a *Actor) *Message {
	if a == nil || a.Mailbox.Count == 0 {
		return nil
	}
	return s.stored(a.Mailbox.first)
}

// Stashed returns an actor's stashed messages, oldest first.
func (s *State) Stashed(a *Actor) []*Message {
	if a.Stash.Count == 0 {
		return nil
	}
	stashed := []*Message{s.stored(a.Stash.first)}
	for slot := a.Stash.head + 1; uint64(len(stashed)) < a.Stash.Count && slot < a.Stash.tail; slot++ {
		if m := s.messageAt(s.slotKey(a, entry.Stashed, slot)); m != nil {
			stashed = append(stashed, m)
		}
	}
	return stashed
}

// Named returns an actor's pending message of that name, or nil.
func (s *State) Named(a *Actor, name string) *Message {
	if a == nil || a.Names == 0 {
		return nil
	}
	return s.messageAt(s.nameKey(a, name))
}

// Names visits an actor's pending messages whose names start with prefix, from prefix+from on.
func (s *State) Names(a *Actor, prefix, from string, visit func(*Message) bool) {
	if a != nil && a.Names > 0 {
		s.scanPrefix(s.nameKey(a, prefix), from, func(_ []byte, r row) bool {
			return visit(s.stored(entry.ID(*r.(*idRow))))
		})
	}
}

// Linked reports whether other has the role for an actor, and with which notice.
func (s *State) Linked(a *Actor, role entry.Role, other abi.Address) (notice entry.ID, ok bool) {
	if a != nil && a.Links > 0 {
		if r, _ := s.get(s.linkKey(a, role, other)); r != nil {
			return entry.ID(*r.(*idRow)), true
		}
	}
	return entry.ID{}, false
}

// Links visits all that have the role for an actor.
func (s *State) Links(a *Actor, role entry.Role, visit func(other abi.Address, notice entry.ID)) {
	if a != nil && a.Links > 0 {
		s.scanPrefix(s.key(tableLink, a.Incarnation, uint64(role)), "", func(other []byte, r row) bool {
			visit(addressOf(other), entry.ID(*r.(*idRow)))
			return true
		})
	}
}

// Alarms visits the messages due in [from, to), soonest first. Some may be [State.Buried].
func (s *State) Alarms(from, to int64, visit func(due int64, id entry.ID) bool) {
	start := append([]byte(nil), s.key(tableAlarm, uint64(from))...)
	s.scan(start, s.key(tableAlarm, uint64(to)), func(key []byte, _ row) bool {
		id := idAtEnd(key)
		return !s.span.Has(id.Slot()) || visit(int64(binary.BigEndian.Uint64(key[1:])), id)
	})
}

// DeadLetters visits dead letters, oldest first, from a cursor on. "" is the start. Some may be buried.
func (s *State) DeadLetters(from string, visit func(cursor string, m *Message) bool) {
	s.scanPrefix(s.key(tableDead), from, func(cursor []byte, _ row) bool {
		id := idAtEnd(cursor)
		return !s.span.Has(id.Slot()) || visit(string(cursor), s.stored(id))
	})
}

// DeadLetterEnd is a cursor past every dead letter so far.
func (s *State) DeadLetterEnd() string {
	return string(s.key(tableDead, uint64(s.time), s.position+1)[1:])
}

// IsDeadLetterCursor reports whether text has the form of a dead letter's cursor.
func IsDeadLetterCursor(text string) bool { return len(text) == 16+len(entry.ID{}) }

// OldestBucket returns the first bucket numbered from or later, or nil.
func (s *State) OldestBucket(from uint64) (oldest *Bucket) {
	s.scan(s.key(tableBucket, from), []byte{tableBucket + 1}, func(_ []byte, r row) bool {
		oldest = r.(*Bucket)
		return false
	})
	return oldest
}

// Modules returns the current version of each type.
func (s *State) Modules() []*entry.Deploy { return all[*entry.Deploy](s, tableModule) }

// Settings returns every setting.
func (s *State) Settings() []*entry.Setting { return all[*entry.Setting](s, tableSetting) }

func all[R row](s *State, table byte) (rows []R) {
	s.scanPrefix(s.key(table), "", func(_ []byte, r row) bool {
		rows = append(rows, r.(R))
		return true
	})
	return rows
}
