package state

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Disk is the ordered key-value store under a [State].
type Disk interface {
	// Get calls found with the key's value, if it has one.
	Get(key []byte, found func(value []byte)) error
	// Scan visits the keys in [from, to) in order, until visit returns false.
	Scan(from, to []byte, visit func(key, value []byte) bool) error
}

// Failure is the panic of a [State] that cannot read its disk. No caller could
// carry on without the row, so whoever owns the State recovers and discards it.
type Failure struct{ Err error }

func (f Failure) Error() string { return "reading the state: " + f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }

func must(err error) {
	if err != nil {
		panic(Failure{err})
	}
}

type row interface{ Code(*wire.Coder) }

// A cell is what a generation knows of one key.
type cell struct {
	row   row  // nil if the key is absent.
	dirty bool // The disk has yet to learn of it.
	fresh bool // Absent from all older layers, so removing it needs no tombstone.
}

type cells [tableCount]map[string]*cell

// get finds a row in the newest layer that knows of its key. It reports whether
// the row is in the live generation, where alone rows may be changed in place.
func (s *State) get(key []byte) (r row, live bool) {
	if c := s.live.cells[key[0]][string(key)]; c != nil {
		return c.row, true
	}
	return s.older(key), false
}

func (s *State) older(key []byte) row {
	for _, g := range slices.Backward(s.sealed) {
		if c := g.cells[key[0]][string(key)]; c != nil {
			return c.row
		}
	}
	var r row
	must(s.disk.Get(key, func(value []byte) { r = decode(key, value) }))
	return r
}

func decode(key, value []byte) row {
	r := blankRow(key[0])
	c := wire.Coder{Buf: value, Reading: true}
	if r.Code(&c); c.Err != nil {
		must(fmt.Errorf("key %q: %w", key, c.Err))
	}
	return r
}

// cell returns the key's cell in the live generation, and whether it is new.
func (s *State) cell(key []byte) (c *cell, isNew bool) {
	table := s.live.cells[key[0]]
	if c = table[string(key)]; c != nil {
		return c, false
	}
	c = new(cell)
	name := string(key)
	table[name] = c
	s.live.count++
	if t := key[0]; t == tableName || t == tableLink || t == tableMessage && s.live.mail {
		s.live.own(name)
	}
	return c, true
}

// remember saves the next reader a trip to the disk.
func (s *State) remember(key []byte, r row) *cell {
	c, _ := s.cell(key)
	c.row, c.fresh = r, r == nil
	return c
}

// lookUp returns a row that is read often, or nil, and keeps it in the live generation as a copy of its own.
func lookUp[R any](s *State, key []byte) *R {
	r, live := s.get(key)
	found, _ := any(r).(*R)
	if !live {
		if found != nil {
			found = new(*found)
			r = any(found).(row)
		}
		s.remember(key, r)
	}
	return found
}

// editRow returns a row that is only ever read by [lookUp], new if need be, to change in place.
func editRow[R any](s *State, key []byte) *R {
	found := lookUp[R](s, key)
	if found == nil {
		found = new(R)
	}
	s.put(key, any(found).(row))
	return found
}

// put sets a key.
func (s *State) put(key []byte, r row) {
	c, _ := s.cell(key)
	c.row, c.dirty = r, true
}

// insert sets a key that the caller knows to be absent.
func (s *State) insert(key []byte, r row) {
	c, isNew := s.cell(key)
	c.row, c.dirty, c.fresh = r, true, c.fresh || isNew
}

func (s *State) remove(key []byte) {
	c, _ := s.cell(key)
	c.row, c.dirty = nil, true
	if c.fresh {
		delete(s.live.cells[key[0]], string(key))
		s.live.count--
	}
}

// removeRange removes the keys in [from, to) of one table.
func (s *State) removeRange(from, to []byte) {
	var keys [][]byte
	s.scan(from, to, func(key []byte, _ row) bool {
		keys = append(keys, bytes.Clone(key))
		return true
	})
	for _, key := range keys {
		s.remove(key)
	}
}

// owner is the start of a key in a table that is scanned for one actor at a time.
type owner [9]byte

func (g *Generation) own(key string) {
	var o owner
	copy(o[:], key)
	g.owned[o] = append(g.owned[o], key)
}

// near yields the cells that a scan of [from, to) could meet, and nil for some that are gone.
func (g *Generation) near(from, to []byte) iter.Seq2[string, *cell] {
	table := g.cells[from[0]]
	switch t := from[0]; {
	case t == tableName || t == tableLink:
	case t != tableMessage || len(from) < len(owner{}) || !bytes.Equal(to, prefixEnd(from[:len(owner{})])):
		return maps.All(table)
	case !g.mail:
		g.mail = true
		for key := range table {
			g.own(key)
		}
	}
	return func(yield func(string, *cell) bool) {
		for _, name := range g.owned[owner(from)] {
			if !yield(name, table[name]) {
				return
			}
		}
	}
}

type keyedCell struct {
	key string
	*cell
}

// scan visits the rows in [from, to) of one table, in order, until visit returns
// false. It may walk all of that table's cells, so it is not for every command.
// visit may read the state but not change it, and must not keep the key.
func (s *State) scan(from, to []byte, visit func(key []byte, r row) bool) {
	from, to = bytes.Clone(from), bytes.Clone(to) // They may be the scratch key.
	var over []keyedCell
	for _, g := range slices.Backward(append(slices.Clip(s.sealed), s.live)) {
		for key, c := range g.near(from, to) {
			if c != nil && c.dirty && key >= string(from) && key < string(to) {
				over = append(over, keyedCell{key, c})
			}
		}
	}
	slices.SortStableFunc(over, func(a, b keyedCell) int { return strings.Compare(a.key, b.key) })
	over = slices.CompactFunc(over, func(a, b keyedCell) bool { return a.key == b.key })

	more := true
	takeOver := func() {
		more = over[0].row == nil || visit([]byte(over[0].key), over[0].row)
		over = over[1:]
	}
	must(s.disk.Scan(from, to, func(key, value []byte) bool {
		for more && len(over) > 0 && over[0].key < string(key) {
			takeOver()
		}
		switch {
		case !more:
		case len(over) > 0 && over[0].key == string(key):
			takeOver()
		default:
			more = visit(key, decode(key, value))
		}
		return more
	}))
	for more && len(over) > 0 {
		takeOver()
	}
}

// scanPrefix scans the keys that start with prefix, from prefix+start on.
func (s *State) scanPrefix(prefix []byte, start string, visit func(rest []byte, r row) bool) {
	n, end := len(prefix), prefixEnd(prefix)
	s.scan(append(prefix, start...), end, func(key []byte, r row) bool { return visit(key[n:], r) })
}
