package state

import (
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/internal/wire"
	"github.com/wasmactor/wasmactor/store/record"
)

// A generation goes to disk at either size. Larger ones save more writes,
// since a row changed twice is written once and a short-lived row never is,
// but hold more memory and make scans slower.
const (
	generationCells = 16 << 10
	generationBytes = 8 << 20
)

// Generation is the changes of a run of whole commits.
type Generation struct {
	cells cells
	owned map[owner][]string // Keys of cells, so that stopping many actors is not quadratic.
	count int
	bytes int
	meta  meta
}

// meta says how much of the journal a disk holds. It is in every write.
type meta struct {
	layout   uint32
	position uint64
	time     int64
	mark     record.Mark
}

// layout numbers the arrangement of keys and rows. A disk in another is rebuilt.
const layout = 1

func (m *meta) Code(c *wire.Coder) {
	wire.Uint(c, &m.layout)
	wire.Uint(c, &m.position)
	c.Int(&m.time)
	wire.Uint(c, &m.mark.Seq)
	wire.Uint(c, &m.mark.Hash)
	wire.Uint(c, &m.mark.Epoch)
	wire.Uint(c, &m.mark.Nonce)
}

// newGeneration expects to grow as large as the previous one did.
func newGeneration(previous *cells) *Generation {
	g := &Generation{owned: map[owner][]string{}}
	for t := range g.cells {
		g.cells[t] = make(map[string]*cell, len(previous[t]))
	}
	return g
}

// Full reports whether it is time to [State.Seal].
func (s *State) Full() bool {
	return s.live.count >= generationCells || s.live.bytes >= generationBytes
}

// Changed reports whether any entry was applied since the last [State.Seal].
func (s *State) Changed() bool { return s.position != s.live.meta.position }

// Seal freezes the changes so far; call it only between commits. They stay
// readable until [State.Written], and may be written once they are committed.
func (s *State) Seal() *Generation {
	s.indexBusy()
	s.recent.actor, s.recent.message = nil, nil
	g := s.live
	g.meta = meta{layout: layout, position: s.position, time: s.time}
	s.sealed = append(s.sealed, g)
	s.live = newGeneration(&g.cells)
	s.live.meta = g.meta
	return g
}

// Unwritten counts the sealed generations.
func (s *State) Unwritten() int { return len(s.sealed) }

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
	m := g.meta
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
