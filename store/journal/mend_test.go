package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// filesOf finds files of a cluster's host. In the pattern, STREAM and LOG are P0's folders, and META the cluster's log.
func filesOf(t *testing.T, dir, pattern string) []string {
	t.Helper()
	root := filepath.Join(dir, "journal", "jetstream")
	groups, _ := filepath.Glob(filepath.Join(root, "$SYS", "_js_", "S-*"))
	i := slices.IndexFunc(groups, func(group string) bool {
		return bytes.Contains(read(t, filepath.Join(group, "meta.inf")), []byte(`"stream":"P0"`))
	})
	folders := strings.NewReplacer("STREAM", filepath.Dir(blocksOf(dir)), "LOG", groups[i], "META", filepath.Join(root, "$SYS", "_js_", "_meta_"))
	found, _ := filepath.Glob(folders.Replace(pattern))
	if len(found) == 0 {
		t.Fatalf("there is no %s", pattern)
	}
	return found
}

type harm func(t *testing.T, path string)

func removed(t *testing.T, path string) { check(t, os.RemoveAll(path)) }

func edited(change func([]byte) []byte) harm {
	return func(t *testing.T, path string) { check(t, os.WriteFile(path, change(read(t, path)), 0o600)) }
}

// flipped changes one bit, so many bytes from the start or, if that is negative, from the end.
func flipped(at int, bit byte) harm {
	return edited(func(b []byte) []byte { b[(at+len(b))%len(b)] ^= bit; return b })
}

func flippedIn(text string) harm {
	return edited(func(b []byte) []byte { b[bytes.Index(b, []byte(text))] ^= 1; return b })
}

// cutBefore leaves whole entries, so that the block itself shows nothing.
func cutBefore(text string) harm {
	return edited(func(b []byte) []byte { return b[:startOf(b, text)] })
}

// startOf finds the first entry that has a text.
func startOf(block []byte, text string) (start int) {
	for next := 0; next <= bytes.Index(block, []byte(text)); next += int(binary.LittleEndian.Uint32(block[next:]) << 1 >> 1) {
		start = next
	}
	return start
}

func examined(t *testing.T, path string) *journal.Files {
	t.Helper()
	dir, err := datadir.OpenToExamine(path)
	check(t, err)
	defer dir.Close()
	return journal.FilesOf(dir)
}

func flawsOf(t *testing.T, path string) (found []string) {
	t.Helper()
	flaws, err := examined(t, path).Flaws(t.Context())
	check(t, err)
	for _, flaw := range flaws {
		found = append(found, flaw.What.Error())
	}
	return found
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	twin := t.TempDir()
	check(t, os.CopyFS(twin, os.DirFS(dir)))
	return twin
}

// The last record is on two hosts. One of them is damaged and the other down, so the third could win with the damaged one's vote.
func TestADamagedHostHelpsNobodyToLoseARecord(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		pattern string
		harm    harm
	}{
		"the log's end is cut off":    {"LOG/msgs/*.blk", cutBefore("acknowledged")},
		"the stream has lost a block": {"STREAM/msgs/*.blk", removed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hosts := newCluster(t)
			keeper, rest := leader(hosts...)
			damaged, behind := rest[0], rest[1]
			l, _ := keeper.own()
			appendAll(t, l, "early")
			behind.crash()
			appendAll(t, l, "acknowledged")
			damaged.holds(record.Mark{}, "early", "acknowledged")
			if strings.HasPrefix(tc.pattern, "STREAM") {
				damaged.stop() // With a snapshot, so that its log cannot refill the stream.
			}
			damaged.crash()
			keeper.crash()
			tc.harm(t, slices.Max(filesOf(t, damaged.path, tc.pattern)))
			startAll(damaged, behind)
			eventually(t, "both have a copy", func() bool { return damaged.Stream("P0").Role().Held && behind.Stream("P0").Role().Held })
			term := behind.Stream("P0").Role().Term
			eventually(t, "there were elections", func() bool {
				if behind.Stream("P0").Role().Leads || damaged.Stream("P0").Role().Leads {
					t.Fatal("a host without the record was elected")
				}
				return behind.Stream("P0").Role().Term > term+2
			})
			startAll(keeper)
			for _, h := range hosts {
				h.holds(record.Mark{}, "early", "acknowledged")
			}
		})
	}
}

func TestDamageToAnyOfAMembersFilesIsSeen(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	owner, rest := leader(hosts...)
	l, _ := owner.own()
	marks := appendAll(t, l, slices.Concat([]string{"trimmed"}, bulky(9), []string{"middle", "last"})...)
	check(t, owner.Stream("P0").Trim(t.Context(), marks[1].Seq))
	stopped, killed := rest[0], rest[1]
	for _, h := range rest {
		eventually(t, "it is trimmed", func() bool { first, _, _ := h.Stream("P0").Extent(); return first == marks[1].Seq })
	}
	stopped.stop()
	appendAll(t, l, "in the log")
	check(t, owner.Stream("P0").Trim(t.Context(), marks[10].Seq)) // Only the log tells why the first block is gone.
	eventually(t, "it is trimmed again", func() bool { first, _, _ := killed.Stream("P0").Extent(); return first == marks[10].Seq })
	const likeATrim = `{"last_seq":1,"subject":"a","reply":"b","request":{"seq":987654}}`
	appendAll(t, l, likeATrim, "dropped")
	killed.holds(marks[11], "in the log", likeATrim, "dropped")
	killed.crash()
	owner.DropLastEntry("P0")
	owner.crash()
	for _, h := range hosts {
		if flaws := flawsOf(t, h.path); flaws != nil {
			t.Fatalf("with no damage, %s has %q", h.name, flaws)
		}
	}
	for name, tc := range map[string]struct {
		of      *host
		pattern string
		harm    harm
	}{
		"a record":               {stopped, "STREAM/msgs/2.blk", flippedIn("middle")},
		"a record's length":      {stopped, "STREAM/msgs/1.blk", flipped(1, 4)},
		"the first block":        {stopped, "STREAM/msgs/1.blk", removed},
		"the stream's end":       {stopped, "STREAM/msgs/2.blk", cutBefore("last")},
		"the stream":             {stopped, "STREAM", removed},
		"its description":        {stopped, "STREAM/meta.inf", flipped(20, 1)},
		"its index":              {stopped, "STREAM/msgs/index.db", flipped(5, 1)},
		"the snapshot":           {stopped, "LOG/snapshots/*", flipped(9, 1)},
		"a snapshot that's gone": {stopped, "LOG/snapshots/*", removed},
		"the log":                {stopped, "LOG", removed},
		"an entry":               {killed, "LOG/msgs/*.blk", flipped(30, 1)},
		"an entry's subject":     {killed, "LOG/msgs/*.blk", flipped(20, 1)},
		"more than was trimmed":  {killed, "STREAM/msgs/2.blk", edited(func(b []byte) []byte { return b[startOf(b, "last"):] })},
		"the log's blocks":       {killed, "LOG/msgs/*.blk", removed},
		"the term":               {killed, "LOG/tav.idx", flipped(7, 64)},
		"the vote":               {killed, "LOG/tav.idx", removed},
		"the quorum":             {killed, "LOG/peers.idx", flipped(0, 2)},
		"the cluster's log":      {killed, "META/*s", removed}, // Its snapshots too, since one may stand for every entry.
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, tc.of.path)
			for _, path := range filesOf(t, dir, tc.pattern) {
				tc.harm(t, path)
			}
			if flawsOf(t, dir) == nil {
				t.Error("it is not seen")
			}
		})
	}
	t.Run("what cannot be read is not damage", func(t *testing.T) {
		dir := copyOf(t, stopped.path)
		for _, pattern := range []string{"STREAM/msgs", "STREAM/meta.inf", "LOG/msgs", "LOG/snapshots", "LOG/snapshots/*", "LOG/tav.idx"} {
			path, away := filesOf(t, dir, pattern)[0], filepath.Join(dir, "away")
			check(t, os.Rename(path, away))
			if err := os.Symlink(path, path); err != nil { // Like a lack of descriptors, that fails an open even for root.
				t.Skip(err)
			}
			if flaws, err := examined(t, dir).Flaws(t.Context()); err == nil {
				t.Errorf("with %s out of reach, it finds %v", pattern, flaws)
			}
			check(t, errors.Join(os.Remove(path), os.Rename(away, path)))
		}
	})
	t.Run("a cut half undoes a trim and tears the end", func(t *testing.T) {
		dir := copyOf(t, killed.path)
		trimmed := filepath.Join(blocksOf(dir), "1.blk")
		check(t, os.WriteFile(trimmed, read(t, filepath.Join(blocksOf(stopped.path), "1.blk")), 0o600))
		edited(func(b []byte) []byte { return b[:len(b)/2] })(t, trimmed)
		edited(func(b []byte) []byte { b[bytes.Index(b, []byte("last"))] ^= 1; return b })(t, filepath.Join(blocksOf(dir), "2.blk"))
		flaws, err := examined(t, dir).Flaws(t.Context())
		check(t, err)
		for _, flaw := range flaws {
			check(t, flaw.Mend())
		}
		left, err := examined(t, dir).Stream("P0", func(int64) error { return nil })
		if check(t, err); left.Last != marks[10].Seq {
			t.Errorf("records %d to %d are left, and all were sound from the trim to %d", left.First, left.Last, marks[10].Seq)
		}
	})
}

// A stream is synced only for a snapshot, and a trim can delete every block that was. Then no host has a copy to catch up from.
func TestACutOfAllHostsSoonAfterATrimLosesNothing(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	owner, _ := leader(hosts...)
	l, _ := owner.own()
	synced := appendAll(t, l, bulky(7)...)[6]
	for _, h := range hosts {
		eventually(t, "there is a snapshot", func() bool {
			_, last, _ := h.Stream("P0").Extent()
			return last == synced.Seq && h.Snapshot("P0") == nil
		})
	}
	kept := appendAll(t, l, append(bulky(2), "kept")...)[2]
	check(t, owner.Stream("P0").Trim(t.Context(), kept.Seq))
	appendAll(t, l, "acknowledged")
	for _, h := range hosts {
		h.holds(kept, "acknowledged")
	}
	for _, h := range hosts {
		h.Silence()
	}
	for _, h := range hosts {
		h.stop()
		if blocks := filesOf(t, h.path, "STREAM/msgs/*.blk"); len(blocks) != 1 || filepath.Base(blocks[0]) != "2.blk" {
			t.Fatalf("the trim has left %s", blocks)
		}
		for _, path := range filesOf(t, h.path, "STREAM/msgs/*") {
			check(t, os.Truncate(path, 0))
		}
	}
	startAll(hosts...)
	owner, _ = leader(hosts...)
	for _, h := range hosts {
		h.holds(kept, "acknowledged")
		if strings.Contains(h.log.String(), "damaged, so") {
			t.Errorf("%s takes what a cut leaves for damage", h.name)
		}
	}
	f := follow(t, owner.Server, kept)
	eventually(t, "it has an owner", func() bool {
		_, _ = drain(t, f)
		l, _ = f.Claim(t.Context())
		return l != nil
	})
	appendAll(t, l, "later")
	for _, h := range hosts {
		h.holds(kept, "acknowledged", "later")
	}
}

// The second description deletes the first, which a replay from the snapshot then drops from the block.
func TestAModuleThatWasStoredTwiceLeavesNoGap(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	h, wasm := hosts[0], []byte("a module")
	stored := func(wasm []byte) {
		check(t, h.PutModule(t.Context(), wasm))
		eventually(t, "the host has the module", func() bool { return h.HoldsModule(t.Context(), wasm) })
	}
	stored(wasm)
	eventually(t, "there is a snapshot", func() bool { return h.Snapshot("OBJ_modules") == nil })
	check(t, h.PutModuleAgain(t.Context(), wasm))
	stored([]byte("another"))
	h.crash()
	startAll(h)
	stored([]byte("a third"))
	h.crash()
	if flaws := flawsOf(t, h.path); flaws != nil {
		t.Fatalf("with no damage, it has %q", flaws)
	}
}
