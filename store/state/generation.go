package state

import (
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
	"github.com/wasmactor/wasmactor/store/record"
)

// A generation goes to disk at either size. Larger ones save more writes,
// since a row changed twice is written once and a short-lived row never is,
// but hold more memory and make scans slower.
const (
	generationCells = 16 << 10
	generationBytes = 8 << 20
	// A message that waits from one generation into the next is written twice and read back. So while many do,
	// a generation has cellsForCarried for each of those. It may have its partition's share of spareCells more:
	// past half a memtable, Pebble would keep each one's batch in memory until its flush.
	cellsForCarried = 32
	spareCells      = 24 << 10
)

// Generation is the changes of a run of whole commits.
type Generation struct {
	cells   cells
	owned   map[owner][]string  // Keys of cells, so that stopping many actors is not quadratic.
	chunks  map[string][]*chunk // By feed, in order. They become cells when it is sealed.
	mail    bool                // The keys of messages are in owned too, as they are only once an actor's have been scanned.
	count   int
	bytes   int
	carried int    // Queued messages that were read from older layers.
	after   uint64 // The position before its first entry.
	meta    *meta  // Once sealed.
	census  map[district]Backlog
}

// newGeneration expects to grow as large as the previous one did.
func newGeneration(previous *cells) *Generation {
	g := &Generation{owned: map[owner][]string{}, chunks: map[string][]*chunk{}}
	for t := range g.cells {
		g.cells[t] = make(map[string]*cell, len(previous[t]))
	}
	return g
}

// Full reports whether it is time to [State.Seal].
func (s *State) Full() bool {
	g, most := s.live, generationCells+spareCells/entry.Slots*s.span.Width()
	return g.count >= min(max(generationCells, g.carried*cellsForCarried), most) || g.bytes >= generationBytes
}

// Changed reports whether any entry was applied since the last [State.Seal].
func (s *State) Changed() bool { return s.position != s.live.after }

// Seal freezes the changes so far; call it only between commits. They stay
// readable until [State.Written], and may be written once they are committed.
func (s *State) Seal() *Generation {
	s.indexBusy()
	s.closeChunks()
	s.recent.actor, s.recent.message = nil, nil
	g := s.live
	g.meta, g.census = new(s.meta), s.sealCensus()
	s.sealed = append(s.sealed, g)
	s.live = newGeneration(&g.cells)
	s.live.after = s.position
	return g
}

// Size is about the bytes of its writes.
func (g *Generation) Size() int { return g.bytes + 64*g.count }

// Position is that of a sealed generation's last entry.
func (g *Generation) Position() uint64 { return g.meta.position }

// Written lets go of the oldest sealed generation, which the disk now holds.
func (s *State) Written() { s.sealed = slices.Delete(s.sealed, 0, 1) }

// Writes visits the generation's changes in key order, with a nil value for a
// removal. mark is where the journal ended with its last commit. They must reach
// the disk as one. It is safe to call while the State is in use.
func (g *Generation) Writes(mark record.Mark, write func(key, value []byte)) {
	c := wire.Coder{Buf: make([]byte, 0, 1024)}
	var key []byte
	emit := func(k string, r row) {
		if key = append(key[:0], k...); r == nil {
			write(key, nil)
			return
		}
		c.Buf = c.Buf[:0]
		r.Code(&c)
		write(key, c.Buf)
	}
	m := *g.meta
	m.mark = mark
	emit(string(metaKey), &m)

	changed := make([]keyedCell, 0, g.count)
	for _, table := range g.cells {
		changed = changed[:0]
		for k, c := range table {
			if c.dirty {
				changed = append(changed, keyedCell{k, c})
			}
		}
		slices.SortFunc(changed, func(a, b keyedCell) int { return strings.Compare(a.key, b.key) })
		for _, c := range changed {
			emit(c.key, c.row)
		}
	}
}
