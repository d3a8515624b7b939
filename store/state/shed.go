package state

import (
	"bytes"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// A half of a split starts with a copy of its parent's disk. No read shows the
// other half's rows and no entry touches them, so they can go at any time.

// Eraser takes removals for a disk. They must reach it in order, though not at once.
type Eraser interface {
	Remove(key []byte) error
	RemoveRange(from, to []byte) error
	Put(key, value []byte) error
}

// fewEvents is how many are removed one by one, which costs later reads less than a range does.
const fewEvents = 64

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
	for _, table := range []byte{tableAlarm, tableDead} {
		s.each([]byte{table}, func(key, _ []byte) {
			if !keep.Has(idAtEnd(key).Slot()) {
				s.drop(key, nil)
			}
		})
	}
	s.each([]byte{tableActor}, func(key, value []byte) {
		if address := addressOf(key[1:]); !keep.Holds(address) {
			a := decode(key, value).(*Actor)
			if a.indexed {
				s.drop(s.addressKey(tableBusy, address), nil)
			}
			s.shedOwned(a)
			s.drop(key, nil) // Last, since it leads to the rest.
		}
	})
}

func (s *shedder) shedOwned(a *Actor) {
	if a.Seq > fewEvents {
		must(s.out.RemoveRange(bytes.Clone(s.key(tableEvent, a.Incarnation)), s.key(tableEvent, a.Incarnation+1)))
	} else {
		for seq := range a.Seq {
			s.drop(s.key(tableEvent, a.Incarnation, seq+1), nil)
		}
	}
	if a.Snapshot.Size > 0 {
		s.drop(s.key(tableSnapshot, a.Incarnation), nil)
	}
	for table, rows := range [...]uint64{tableSlot: a.Mailbox.Count + a.Stash.Count, tableName: a.Names, tableLink: a.Links} {
		if rows > 0 {
			s.each(s.key(byte(table), a.Incarnation), s.drop)
		}
	}
}
