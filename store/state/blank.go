package state

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Nothing leads from an event to its item. So the items of events that are erased or
// pruned stay in their feed, where readers pass over them, until a walk has blanked them.

// Stale counts the events of a type that were ever erased or pruned, and those of them whose items are blank.
type Stale struct {
	Marked, Cleared uint64
	slots           page // Of the others' actors, which spares most items a look-up.
}

// Code writes or reads t.
func (t *Stale) Code(c *wire.Coder) {
	wire.Uint(c, &t.Marked)
	wire.Uint(c, &t.Cleared)
	t.slots.Code(c)
}

func (s *State) staleKey(feed string) []byte { return append(s.key(tableStale), feed...) }

// Stale returns a feed's counts.
func (s *State) Stale(feed string) (t Stale) {
	if found := lookUp[Stale](s, s.staleKey(feed)); found != nil {
		return *found
	}
	return t
}

func (s *State) markStale(actor abi.Address, events uint64) {
	if _, started := s.Feed(actor.Type); !started {
		return
	}
	f := editRow[Feed](s, s.feedKey(actor.Type))
	f.mixed = f.End
	t := editRow[Stale](s, s.staleKey(actor.Type))
	t.Marked += events
	if slot := uint64(entry.SlotOf(actor)); !t.slots.has(slot) {
		t.slots.flip(slot)
	}
}

// Gone reports whether an item of the range is blank, or is an event that has been erased or pruned.
func (s *State) Gone(feed string, i *Item) bool {
	if i.Name == "" {
		return i.Only == entry.Nobody
	}
	if t := lookUp[Stale](s, s.staleKey(feed)); t == nil || !t.slots.has(uint64(i.ID.Slot())) {
		return false
	}
	r, _ := s.get(s.addressKey(tableActor, abi.Address{Type: feed, ID: i.Key}))
	a, _ := r.(*Actor)
	incarnation, seq := i.ID.Event()
	return a == nil || a.Incarnation != incarnation || i.isEvent() && seq <= a.Snapshot.Seq && seq < s.FirstKept(a)
}

func (s *State) blank(e *entry.Blank) {
	f := editRow[Feed](s, s.feedKey(e.Feed))
	if f.First < f.End { // Whose chunk may start with some that were dropped.
		s.blankRun(e.Feed, f, f.First, entry.Run{To: f.First})
	}
	for _, run := range e.Runs {
		s.expect(f.First <= run.From && run.To <= f.End, "item %d is not in its feed", run.From)
		for at := run.From; at < run.To; {
			at = s.blankRun(e.Feed, f, at, run)
		}
	}
	if e.Cleared > s.Stale(e.Feed).Cleared {
		t := editRow[Stale](s, s.staleKey(e.Feed))
		if t.Cleared = e.Cleared; t.Cleared == t.Marked {
			t.slots = page{}
		}
	}
}

// blankRun blanks the part of a run that is in the chunk at an offset, and returns that chunk's end.
func (s *State) blankRun(feed string, f *Feed, at uint64, run entry.Run) (end uint64) {
	k, own := s.chunkAt(feed, at), false
	for offset := max(run.From, k.first); offset < min(run.To, k.end()); offset++ {
		if k.items[offset-k.first].Only == entry.Nobody {
			continue
		}
		if !own {
			k, own = s.editChunk(feed, k), true
		}
		item := &k.items[offset-k.first]
		if offset >= f.First && item.Name == "" {
			f.Added -= item.Size()
		}
		item.Item = entry.Item{Only: entry.Nobody}
	}
	return k.end()
}

// editChunk returns a chunk that may be changed in place: k itself if it is the live generation's, or else a copy under its key.
func (s *State) editChunk(feed string, k *chunk) *chunk {
	if live := s.live.chunks[feed]; len(live) > 0 && live[0].first <= k.first {
		return k
	}
	key := s.chunkKey(feed, k.end()-1)
	if c := s.live.cells[tableChunk][string(key)]; c == nil {
		k = &chunk{first: k.first, latest: k.latest, items: slices.Clone(k.items)}
		for i := range k.items {
			s.live.bytes += itemOverhead + len(k.items[i].Data)
		}
		s.put(key, k)
	}
	return k
}

// rewritten returns the copy of a chunk that a later generation holds, or else k.
func (s *State) rewritten(feed string, k *chunk) *chunk {
	if c := s.cellInMemory(s.chunkKey(feed, k.end()-1)); c != nil && c.row != nil {
		return c.row.(*chunk)
	}
	return k
}

func (s *State) cellInMemory(key []byte) *cell {
	c := s.live.cells[key[0]][string(key)]
	for i := len(s.sealed) - 1; c == nil && i >= 0; i-- {
		c = s.sealed[i].cells[key[0]][string(key)]
	}
	return c
}
