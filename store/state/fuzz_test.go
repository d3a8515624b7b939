package state_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

var histories = [][]entry.Entry{everyTable, feedTables, erasureTables, tracedTables}

func commitOf(position uint64, entries []entry.Entry) []byte {
	var w entry.Writer
	for i, e := range entries {
		w.Add(position+uint64(i), e)
	}
	return w.Swap(nil)
}

// passesMuch finds the one entry whose cost is not bounded by its size or the state's: it takes a bit for each offset that it names.
func passesMuch(commit []byte) (much bool) {
	_ = entry.Read(commit, func(_ uint64, e entry.Entry) error { // Replay gets the same error.
		if passed, ok := e.(*entry.Passed); ok {
			much = much || slices.ContainsFunc(passed.Runs, func(r entry.Run) bool { return r.To > 1<<20 })
		}
		return nil
	})
	return much
}

// FuzzReplay gives a state entries that passed their checksums, and need not make sense. It may refuse them.
func FuzzReplay(f *testing.F) {
	for _, entries := range histories {
		f.Add(commitOf(1, entries), uint16(math.MaxUint16), uint64(0), uint8(0))
		f.Add(commitOf(1, entries), uint16(len(entries)*8), uint64(1), uint8(40))
	}
	f.Fuzz(func(t *testing.T, commit []byte, at uint16, n uint64, bits uint8) {
		if commit = fuzz.WithNumber(commit, at, 1<<(bits%65)-n); passesMuch(commit) {
			return
		}
		disk := state.Memory{}
		s, _ := open(t, disk)
		var err error
		if fuzz.InProportion(t, len(commit), func() { err = s.Replay(commit) }); err != nil {
			return
		}
		if state.Guard(func() { disk.Write(s.Seal(), mark) }) != nil {
			return
		}
		if again, _, err := state.Open(disk); err == nil && again.Position() != s.Position() {
			t.Errorf("it was at %d, and is read back at %d", s.Position(), again.Position())
		}
	})
}

// FuzzRow replaces one row of a stored state, which is then opened and taken further.
func FuzzRow(f *testing.F) {
	var disks []state.Memory
	for n, entries := range histories {
		disk := state.Memory{}
		s, _, err := state.Open(disk)
		if err == nil {
			err = s.Replay(commitOf(1, entries[:len(entries)-3]))
		}
		if err != nil {
			f.Fatal(err)
		}
		disk.Write(s.Seal(), mark)
		disks = append(disks, disk)
		for row, key := range slices.Sorted(maps.Keys(disk)) {
			f.Add(uint8(n), uint8(row), disk[key], uint16(row), uint8(7*row))
		}
	}
	f.Fuzz(func(t *testing.T, n, row uint8, value []byte, at uint16, bits uint8) {
		value = fuzz.WithNumber(value, at, 1<<(bits%65)-1)
		disk, entries := maps.Clone(disks[int(n)%len(disks)]), histories[int(n)%len(disks)]
		disk[slices.Sorted(maps.Keys(disk))[int(row)%len(disk)]] = value
		fuzz.InProportion(t, len(value), func() {
			if s, _, err := state.Open(disk); err == nil {
				_ = s.Replay(commitOf(s.Position()+1, entries[len(entries)-3:])) // Any error will do.
			}
		})
	})
}
