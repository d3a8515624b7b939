package journal_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// leaveNoRoom fails each further write to a file that this process has open.
func leaveNoRoom(t *testing.T, path string) {
	t.Helper()
	full, err := os.OpenFile("/dev/full", os.O_RDWR, 0)
	check(t, err)
	defer full.Close()
	wanted, err := os.Stat(path)
	check(t, err)
	open, err := filepath.Glob("/proc/self/fd/*")
	check(t, err)
	for _, link := range open {
		if file, err := os.Stat(link); err == nil && os.SameFile(file, wanted) {
			fd, _ := strconv.Atoi(filepath.Base(link))
			check(t, syscall.Dup3(int(full.Fd()), fd, syscall.O_CLOEXEC))
		}
	}
}

// failInEmptyBlock makes a stream's next write, which must be a block's first, find no room.
func failInEmptyBlock(t *testing.T, st *journal.Stream, block string, write func()) {
	t.Helper()
	leaveNoRoom(t, block)
	_, before, _ := st.Extent()
	write()
	eventually(t, "JetStream counts the record that it did not write", func() bool {
		_, last, _ := st.Extent()
		return last == before+1
	})
	if len(read(t, block)) > 0 {
		t.Fatal("the write did not fail")
	}
}

func TestAnAppendThatFailsInAnEmptyBlockLeavesNoHole(t *testing.T) {
	for name, block := range map[string]string{"in a new stream": "1.blk", "after a wipe": "2.blk"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := start(t, dir)
			check(t, s.CreateStream(t.Context(), "P0"))
			var from record.Mark
			var stored []string
			if block == "2.blk" {
				_, marks := write(t, s, "trimmed", "kept")
				from, stored = marks[0], []string{"kept"}
				check(t, s.Stream("P0").Trim(t.Context(), marks[1].Seq))
				check(t, s.Stream("P0").Wipe(t.Context(), marks[1].Seq))
			}
			claim := func() (*journal.Log, error) {
				f := follow(t, s, from)
				if got, err := drain(t, f); err != nil || !slices.Equal(got, stored) {
					t.Fatalf("got %q, not %q: %v", got, stored, err)
				}
				return f.Claim(t.Context())
			}
			failInEmptyBlock(t, s.Stream("P0"), filepath.Join(blocksOf(dir), block), func() { _, _ = claim() })
			f, err := s.Stream("P0").Follow(t.Context(), from)
			if err == nil {
				_, err = drain(t, f)
			}
			if !errors.Is(err, journal.ErrWrite) {
				t.Errorf("until the server stops, a read gives %v", err)
			}
			s.Close()

			st, err := examined(t, dir).Stream("P0", func(int64) error { return nil })
			if check(t, err); st.Reached != st.Last || st.Damage != nil {
				t.Errorf("the files end at %d and once reached %d, with the damage %v", st.Last, st.Reached, st.Damage)
			}
			for range 2 {
				s = start(t, dir)
				l, err := claim()
				check(t, err)
				appendAll(t, l, "later")
				stored = append(stored, "later")
				check(t, l.Close())
				s.Close()
			}
		})
	}
}

func TestAModuleThatFailsInAnEmptyBlockCanBePutAgain(t *testing.T) {
	dir, wasm := t.TempDir(), []byte("module")
	s := start(t, dir)
	failInEmptyBlock(t, s.Stream("OBJ_modules"), filepath.Join(blocksOf(dir), "../../OBJ_modules/msgs/1.blk"), func() { _ = s.PutModule(t.Context(), wasm) })
	s.Close()
	for range 2 {
		s = start(t, dir)
		check(t, s.PutModule(t.Context(), wasm))
		if got, err := s.Module(t.Context(), journal.ModuleHash(wasm)); err != nil || !bytes.Equal(got, wasm) {
			t.Fatalf("got %q, %v", got, err)
		}
		s.Close()
	}
}

func TestACopyThatFailsInAnEmptyBlockGetsThatRecordAgain(t *testing.T) {
	t.Parallel()
	keeper, rest := leader(newCluster(t)...)
	full := rest[0]
	leaveNoRoom(t, filepath.Join(blocksOf(full.path), "1.blk"))
	l, _ := keeper.own()
	appendAll(t, l, "acknowledged")
	full.says("will be DISABLED")
	full.stop()
	startAll(full)
	eventually(t, "its own copy has both records", func() bool {
		first, last, _ := full.Stream("P0").Extent()
		return first == 1 && last == 2
	})
	full.holds(record.Mark{}, "acknowledged")
}
