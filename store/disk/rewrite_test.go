package disk_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// settings is a database in which each generation sets or removes some.
type settings struct {
	*disk.DB
	t     *testing.T
	state *state.State
}

func openSettings(t *testing.T, fs vfs.FS) settings {
	db, s, _ := open(t, fs)
	return settings{db, t, s}
}

func (s settings) set(values map[string][]byte) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s.state.Apply(&entry.Setting{Name: name, Value: values[name]})
	}
	check(s.t, s.Write(s.state.Seal(), record.Mark{}))
	s.Refresh()
	s.state.Written()
}

func (s settings) flush() {
	done, err := s.Flush()
	check(s.t, err)
	<-done
}

func (s settings) rows() map[string]string {
	rows := map[string]string{}
	check(s.t, s.Scan(nil, nil, func(key, value []byte) bool {
		rows[string(key)] = string(value)
		return true
	}))
	return rows
}

func restless(int) error { return nil }

func many(n int) map[string][]byte {
	values := map[string][]byte{}
	for i := range n {
		values[fmt.Sprint(i)] = []byte(rand.Text())
	}
	return values
}

func filesWith(t *testing.T, fs vfs.FS, text string) (names []string) {
	folders, err := fs.List("")
	check(t, err)
	for _, folder := range folders {
		files, err := fs.List(folder)
		check(t, err)
		for _, name := range files {
			if file, err := fs.Open(fs.PathJoin(folder, name)); err == nil {
				content, _ := io.ReadAll(file)
				if check(t, file.Close()); bytes.Contains(content, []byte(text)) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func TestARewriteLeavesNoTraceOfRemovedRows(t *testing.T) {
	fs := vfs.NewMem()
	db := openSettings(t, fs)
	key, small, large := "z"+rand.Text(), rand.Text(), rand.Text()
	blob := make([]byte, 50_000)
	rand.Read(blob)
	db.set(map[string][]byte{key: {1}, "small": []byte(small), "large": append(blob, large...), "kept": blob})
	db.flush()
	db.set(map[string][]byte{key: nil, "small": nil, "large": nil})
	db.flush()
	for text, kind := range map[string]string{key: "MANIFEST", small: ".sst", large: ".blob"} {
		if found := filesWith(t, fs, text); !bytes.Contains(fmt.Append(nil, found), []byte(kind)) {
			t.Fatalf("before the rewrite it is in %v, and in no %s", found, kind)
		}
	}
	want := db.rows()
	check(t, db.Rewrite(t.Context(), restless))
	for _, text := range []string{key, small, large} {
		if found := filesWith(t, fs, text); found != nil {
			t.Errorf("it is still in %v", found)
		}
	}
	if !maps.Equal(db.rows(), want) {
		t.Error("the rows have changed")
	}
}

func TestARewriteKeepsTheWritesBesideIt(t *testing.T) {
	const rows = 10_000
	db, twin := openSettings(t, vfs.NewMem()), openSettings(t, vfs.NewMem())
	both := func(values map[string][]byte) {
		db.set(values)
		twin.set(values)
	}
	both(many(rows))
	ended := make(chan error, 1)
	stepped := make(chan struct{})
	go func() { ended <- db.Rewrite(t.Context(), func(int) error { stepped <- struct{}{}; return nil }) }()
	for len(ended) == 0 {
		changes := map[string][]byte{}
		for range 50 {
			changes[fmt.Sprint(mathrand.IntN(2*rows))], changes[fmt.Sprint(mathrand.IntN(rows))] = []byte(rand.Text()), nil
		}
		both(changes)
		check(t, db.Scan(nil, []byte{1}, func(key, _ []byte) bool { // As the state does.
			check(t, db.Get(key, func([]byte) {}))
			return true
		}))
		select {
		case <-stepped:
		default:
		}
	}
	if check(t, <-ended); !maps.Equal(db.rows(), twin.rows()) {
		t.Error("the rows differ from those of a database that was left alone")
	}
}

func TestARewriteThatIsCalledOffChangesNothing(t *testing.T) {
	fs := vfs.NewMem()
	db := openSettings(t, fs)
	db.set(many(5000))
	want := db.rows()
	if err := db.Rewrite(t.Context(), func(int) error { return context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if folders, _ := fs.List(""); len(folders) != 1 || !maps.Equal(db.rows(), want) {
		t.Errorf("the rows have changed, or the folders are %v", folders)
	}
}

func TestAPowerCutDuringARewriteLeavesAWholeFolderOrNone(t *testing.T) {
	fs := vfs.NewCrashableMem()
	var rewriting atomic.Bool
	cuts := make(chan *vfs.MemFS, 1000)
	db := openSettings(t, errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if (op.Kind == errorfs.OpRename || op.Kind == errorfs.OpRemoveAll || op.Kind == errorfs.OpLock) && rewriting.Load() {
			for _, kept := range []int{0, 100} {
				cuts <- fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: mathrand.New(mathrand.NewPCG(1, 2))})
			}
		}
		return nil
	})))
	db.set(many(3000))
	db.flush()
	want := db.rows()
	rewriting.Store(true)
	check(t, db.Rewrite(t.Context(), restless))
	if len(cuts) < 10 {
		t.Fatalf("there were only %d cuts", len(cuts))
	}
	for len(cuts) > 0 {
		after := <-cuts
		if _, err := after.Stat("state"); err == nil && !maps.Equal(openSettings(t, after).rows(), want) {
			t.Fatal("a cut left a folder with other rows")
		}
	}
}

func TestARewriteThatCannotChangeOverIsDamage(t *testing.T) {
	db := openSettings(t, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpRename && op.Path == "state-next" {
			return errorfs.ErrInjected
		}
		return nil
	})))
	db.set(many(10))
	if err := db.Rewrite(t.Context(), restless); !errors.Is(err, errorfs.ErrInjected) || db.Damage() == nil || db.Get([]byte{0}, func([]byte) {}) == nil {
		t.Errorf("the rewrite gave %v, and the database goes on with the damage %v", err, db.Damage())
	}
}

func TestARewriteLeavesTheRowsCompressed(t *testing.T) {
	const rows, each = 2000, 1000
	fs := vfs.NewMem()
	s, values := openSettings(t, fs), map[string][]byte{}
	for i := range rows {
		values[fmt.Sprint(i)] = make([]byte, each)
	}
	s.set(values)
	check(t, s.Rewrite(t.Context(), restless))
	if size := s.Size(); size > rows*each/4 {
		t.Errorf("they take %d bytes", size)
	}
}
