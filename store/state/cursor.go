package state

import (
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Cursor is where a subscription is: done with all before Floor, and with Ahead more, which its pages name.
type Cursor struct {
	entry.Cursor
	Ahead uint64
}

// Code writes or reads k.
func (k *Cursor) Code(c *wire.Coder) {
	k.Cursor.Code(c)
	wire.Uint(c, &k.Ahead)
}

const (
	pageOffsets = 4096
	// maxPassed bounds the bits that one entry sets. An owner has looked at each of
	// them, in a step of some thousands, and holds a quarter of this at most.
	maxPassed = 4 << 20
)

// page has a bit for each offset that is done ahead of the floor.
type page [pageOffsets / 8]byte

func (p *page) Code(c *wire.Coder) { c.Fixed(p[:]) }

func (p *page) has(offset uint64) bool {
	return p != nil && p[offset%pageOffsets/8]&(1<<(offset%8)) != 0
}
func (p *page) flip(offset uint64) { p[offset%pageOffsets/8] ^= 1 << (offset % 8) }

func (s *State) cursorKey(name string) []byte { return append(s.key(tableCursor), name...) }

func (s *State) pageKey(name string, offset uint64) []byte {
	return s.namedKey(tablePage, name, offset/pageOffsets)
}

// Cursor returns a subscription's. Its epoch is zero if it has none.
func (s *State) Cursor(name string) (k Cursor) {
	if found := lookUp[Cursor](s, s.cursorKey(name)); found != nil {
		return *found
	}
	return k
}

// Passed returns a test of whether a subscription is done with an offset. It holds until the next entry.
func (s *State) Passed(name string) func(offset uint64) bool {
	k, number := s.Cursor(name), ^uint64(0)
	var last *page
	return func(offset uint64) bool {
		if offset < k.Floor || k.Ahead == 0 {
			return offset < k.Floor
		}
		if offset/pageOffsets != number {
			number, last = offset/pageOffsets, lookUp[page](s, s.pageKey(name, offset))
		}
		return last.has(offset)
	}
}

func (s *State) setCursor(e *entry.Cursor) {
	if s.Cursor(e.Name).Ahead > 0 {
		s.removeRange(slices.Clone(s.pageKey(e.Name, 0)), s.pageKey(e.Name, ^uint64(0)))
	}
	if e.Epoch == 0 {
		s.remove(s.cursorKey(e.Name))
	} else {
		s.put(s.cursorKey(e.Name), &Cursor{Cursor: *e})
	}
}

func (s *State) pass(e *entry.Passed) {
	k := editRow[Cursor](s, s.cursorKey(e.Name))
	s.expect(k.Epoch != 0, "there is no subscription %q", e.Name)
	room := uint64(maxPassed)
	for _, run := range e.Runs {
		if run.From <= k.Floor && k.Ahead == 0 {
			k.Floor = max(k.Floor, run.To)
		}
		offset := min(max(run.From, k.Floor), run.To)
		s.expect(run.To-offset <= room, "the subscription %q passes more offsets at once than any owner could", e.Name)
		for room -= run.To - offset; offset < run.To; {
			p := editRow[page](s, s.pageKey(e.Name, offset))
			for end := min(run.To, (offset/pageOffsets+1)*pageOffsets); offset < end; offset++ {
				if !p.has(offset) {
					p.flip(offset)
					k.Ahead++
				}
			}
		}
	}
	for k.Ahead > 0 && lookUp[page](s, s.pageKey(e.Name, k.Floor)).has(k.Floor) {
		key := s.pageKey(e.Name, k.Floor)
		p := editRow[page](s, key)
		for end := (k.Floor/pageOffsets + 1) * pageOffsets; k.Floor < end && p.has(k.Floor); k.Floor++ {
			p.flip(k.Floor)
			k.Ahead--
		}
		if *p == (page{}) {
			s.remove(key)
		}
	}
}
