package journal_test

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/store/record"
)

func filesWith(dir, text string) (paths string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			paths += path + " "
		}
		return nil
	})
	return paths
}

func plant(t *testing.T, path, text string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestWipeRemovesWhatATrimLeaves(t *testing.T) {
	t.Parallel()
	for name, filler := range map[string]int{"in the only block": 0, "in the first of several": 20} {
		t.Run(name, func(t *testing.T) {
			path, marker, kept := t.TempDir(), rand.Text(), []string{"kept"}
			for range filler {
				noise := make([]byte, 500_000)
				rand.Read(noise)
				kept = append(kept, string(noise))
			}
			s := start(t, path)
			l, marks := write(t, s, slices.Concat([]string{marker, "floor"}, kept)...)
			stream, floor := s.Stream("P0"), marks[1]
			if stream.Wipe(t.Context(), floor.Seq) == nil {
				t.Fatal("it was wiped before it was trimmed")
			}
			if check(t, stream.Trim(t.Context(), floor.Seq)); filesWith(path, marker) == "" {
				t.Fatal("a trim is enough now")
			}
			plant(t, filepath.Join(path, "journal/jetstream/WASMACTOR/streams/P0/msgs/7.new"), marker)
			for range 2 {
				if check(t, stream.Wipe(t.Context(), floor.Seq)); filesWith(path, marker) != "" {
					t.Fatal("it is still in", filesWith(path, marker))
				}
			}
			reads := func(dir string, want ...string) {
				t.Helper()
				crashed := t.TempDir()
				check(t, os.CopyFS(crashed, os.DirFS(dir)))
				if got, err := replay(t, start(t, crashed), floor); err != nil || !slices.Equal(got, want) {
					t.Fatalf("after a crash there are %d commits, not %d: %v", len(got), len(want), err)
				}
			}
			reads(path, kept...)
			appendAll(t, l, "later")
			reads(path, append(kept, "later")...)
		})
	}
}

func TestWipeRemovesRecordsFromEachRaftLog(t *testing.T) {
	t.Parallel()
	hosts, marker := newCluster(t), rand.Text()
	owner, others := leader(hosts...)
	l, _ := owner.own()
	floor := appendAll(t, l, marker, "floor", "kept")[1]
	for _, h := range hosts {
		h.holds(record.Mark{}, marker, "floor", "kept")
	}
	check(t, owner.Stream("P0").Trim(t.Context(), floor.Seq))
	for _, h := range hosts {
		if found := filesWith(h.path, marker); !strings.Contains(found, "_js_") {
			t.Fatalf("after a trim it is only in %q", found)
		}
		eventually(t, h.name+" is wiped", func() bool { return h.Stream("P0").Wipe(t.Context(), floor.Seq) == nil })
		if found := filesWith(h.path, marker); found != "" {
			t.Fatal("it is still in", found)
		}
	}
	appendAll(t, l, "later")

	// What NATS has lost track of goes too.
	h := others[0]
	h.crash()
	for _, stray := range []string{"$SYS/_js_/S-R3F-lost/msgs/1.blk", "WASMACTOR/streams/P9/msgs/1.blk"} {
		plant(t, filepath.Join(h.path, "journal/jetstream", stray), marker)
	}
	startAll(h)
	h.holds(floor, "kept", "later")
	gone := func(name string) bool { return name == "P9" }
	if h.Sweep(func(name string) bool { return name == "CONTROL" }, gone) == nil {
		t.Error("a stream that is not kept went unnoticed")
	}
	eventually(t, "it is swept", func() bool { return h.Sweep(func(name string) bool { return !gone(name) }, gone) == nil })
	if found := filesWith(h.path, marker); found != "" {
		t.Error("it is still in", found)
	}
	h.holds(floor, "kept", "later")
}
