package state

import (
	"encoding/binary"
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Tally is a stored [entry.Tally]. Time is when it was set, or zero if it never expires.
type Tally struct {
	Number uint64
	Time   int64
}

// Code writes or reads t.
func (t *Tally) Code(c *wire.Coder) {
	wire.Uint(c, &t.Number)
	c.Int(&t.Time)
}

func (s *State) tallyKey(name string) []byte { return append(s.key(tableTally), name...) }

func (s *State) tallyAgeKey(time int64, name string) []byte {
	return append(s.key(tableTallyAge, uint64(time)), name...)
}

// Tally returns the one of that name, or zero.
func (s *State) Tally(name string) (t Tally) {
	if found := lookUp[Tally](s, s.tallyKey(name)); found != nil {
		return *found
	}
	return t
}

// ExpiringTallies visits those that were set from that time on, oldest first.
func (s *State) ExpiringTallies(from int64, visit func(time int64, name string) bool) {
	s.scan(slices.Clone(s.tallyAgeKey(from, "")), []byte{tableTallyAge + 1}, func(key []byte, _ row) bool {
		return visit(int64(binary.BigEndian.Uint64(key[1:])), string(key[9:]))
	})
}

func (s *State) setTally(e *entry.Tally) {
	if old := s.Tally(e.Name); old.Time != 0 {
		s.remove(s.tallyAgeKey(old.Time, e.Name))
	}
	if e.Number == 0 {
		s.remove(s.tallyKey(e.Name))
		return
	}
	t := &Tally{Number: e.Number}
	if e.Expires {
		t.Time = s.time
		s.put(s.tallyAgeKey(t.Time, e.Name), nothing{})
	}
	s.put(s.tallyKey(e.Name), t)
}
