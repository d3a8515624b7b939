package state

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// A half of a split starts with a copy of its parent's disk. No read shows the
// other half's rows and no entry touches them, so they can go at any time.
// Its items stay in the feeds, whose offsets must not change, and readers pass over them.

// Eraser takes removals for a disk. They must reach it in order, though not at once.
type Eraser interface {
	Remove(key []byte) error
	RemoveRange(from, to []byte) error
	Put(key, value []byte) error
}

const (
	// fewEvents is how many are removed one by one, which costs later reads less than a range does.
	fewEvents = 64
	// sortedAtOnce is how many actors' histories are removed in the order of their keys, which is far cheaper to compact.
	sortedAtOnce = 1 << 20
)

// shedKey holds the range outside which the disk has no rows.
var shedKey = []byte{tableMeta, 1}

// Shed removes the rows of the actors outside keep, unless that is done. It
// may run while a State uses the disk, and may be cut short and run again.
func Shed(disk Disk, keep entry.Range, out Eraser) error {
	var done wire.Coder
	keep.Code(&done)
	return Guard(func() {
		s, needed := &shedder{State: &State{disk: disk}, out: out}, true
		s.each(shedKey, func(_, value []byte) { needed = !bytes.Equal(value, done.Buf) })
		if needed {
			s.shed(keep)
			must(out.Put(shedKey, done.Buf))
		}
	})
}

type shedder struct {
	*State
	out Eraser
}

func (s *shedder) each(prefix []byte, visit func(key, value []byte)) {
	prefix = bytes.Clone(prefix)
	must(s.disk.Scan(prefix, prefixEnd(prefix), func(key, value []byte) bool {
		visit(key, value)
		return true
	}))
}

func (s *shedder) drop(key, _ []byte) { must(s.out.Remove(key)) }

func (s *shedder) shed(keep entry.Range) {
	if keep.Lo > 0 {
		must(s.out.RemoveRange([]byte{tableMessage}, append([]byte{tableMessage}, keep.Lo.FirstID()...)))
	}
	if keep.Hi < entry.Slots {
		must(s.out.RemoveRange(append([]byte{tableMessage}, keep.Hi.FirstID()...), []byte{tableMessage + 1}))
	}
	for _, table := range []byte{tableSlot, tableName, tableAlarm, tableDead} {
		s.each([]byte{table}, func(key, value []byte) {
			if len(value) == 0 {
				value = key
			}
			if !keep.Has(idAtEnd(value).Slot()) {
				s.drop(key, nil)
			}
		})
	}
	var histories []history
	s.eachOutside(tableActor, keep, func(key, value []byte) {
		a := decode(key, value).(*Actor)
		if histories = append(histories, history{a.Incarnation, a.Seq, a.Snapshot.Size > 0, a.Links > 0, a.Life == entry.Stopped}); len(histories) == sortedAtOnce {
			histories = s.shedHistories(histories)
		}
	})
	var graves [][]byte
	s.each([]byte{tableGrave}, func(key, value []byte) {
		if g := decode(key, value).(*Grave); !keep.Holds(g.Actor) {
			histories, graves = append(histories, history{incarnation: g.Incarnation, events: g.End - 1, links: g.Links > 0}), append(graves, bytes.Clone(key))
		}
	})
	s.shedHistories(histories)
	for _, key := range graves {
		s.drop(key, nil)
	}
	s.each([]byte{tableTerm}, func(key, _ []byte) {
		if !keep.Holds(addressOf(key[1+len(entry.Term{}):])) {
			s.drop(key, nil)
		}
	})
	s.eachOutside(tableTerms, keep, s.drop)
	s.eachOutside(tableBusy, keep, s.drop)
	s.eachOutside(tableActor, keep, s.drop) // Last, since they lead to the histories.
}

func (s *shedder) eachOutside(table byte, keep entry.Range, visit func(key, value []byte)) {
	s.each([]byte{table}, func(key, value []byte) {
		if !keep.Holds(addressOf(key[1:])) {
			visit(key, value)
		}
	})
}

// history is the rows of an actor that do not say whose they are.
type history struct {
	incarnation, events      uint64
	snapshot, links, stopped bool
}

func (s *shedder) shedHistories(histories []history) (emptied []history) {
	slices.SortFunc(histories, func(a, b history) int { return cmp.Compare(a.incarnation, b.incarnation) })
	for _, h := range histories {
		if h.events > fewEvents {
			must(s.out.RemoveRange(bytes.Clone(s.key(tableEvent, h.incarnation)), s.key(tableEvent, h.incarnation+1)))
		} else {
			for seq := range h.events {
				s.drop(s.key(tableEvent, h.incarnation, seq+1), nil)
			}
		}
		if h.snapshot {
			s.drop(s.key(tableSnapshot, h.incarnation), nil)
		}
		if h.snapshot || h.stopped {
			s.drop(s.key(tableKept, h.incarnation), nil)
		}
		if h.links {
			s.each(s.key(tableLink, h.incarnation), s.drop)
		}
	}
	return histories[:0]
}
