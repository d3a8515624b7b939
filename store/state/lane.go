package state

import (
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Lane is a mailbox or a stash: messages in slots [head, tail), with holes where
// one was cancelled. The first is kept here, so a lone message needs no slot row.
type Lane struct {
	head, tail int64
	first      entry.ID
	Count      uint64
	Bytes      uint64 // Of their bodies.
}

func (l *Lane) code(c *wire.Coder) {
	c.Int(&l.head)
	c.Int(&l.tail)
	if wire.Uint(c, &l.Count); l.Count > 0 {
		wire.Uint(c, &l.Bytes)
		c.Fixed(l.first[:])
	}
}

func (a *Actor) lane(place entry.Place) *Lane {
	switch place {
	case entry.Queued:
		return &a.Mailbox
	case entry.Stashed:
		return &a.Stash
	}
	return nil
}

// push gives m a slot in the lane of its place.
func (s *State) push(a *Actor, m *Message, front bool) {
	l := a.lane(m.Place)
	switch {
	case l.Count == 0:
		m.Slot, l.first, l.head, l.tail = l.tail, m.ID, l.tail, l.tail+1
	case front:
		s.insert(s.slotKey(a, m.Place, l.head), new(idRow(l.first)))
		l.head--
		m.Slot, l.first = l.head, m.ID
	default:
		m.Slot = l.tail
		l.tail++
		s.insert(s.slotKey(a, m.Place, m.Slot), (*idRow)(&m.ID))
	}
	l.Count++
	l.Bytes += uint64(len(m.Body))
}

func (s *State) pull(a *Actor, m *Message) {
	l := a.lane(m.Place)
	l.Count--
	l.Bytes -= uint64(len(m.Body))
	if m.Slot != l.head {
		s.remove(s.slotKey(a, m.Place, m.Slot))
		return
	}
	for l.head++; l.Count > 0; l.head++ {
		s.expect(l.head < l.tail, "the mail of %q is missing", &m.To)
		key := s.slotKey(a, m.Place, l.head)
		if r, _ := s.get(key); r != nil {
			l.first = entry.ID(*r.(*idRow))
			s.remove(key)
			return
		}
	}
}
