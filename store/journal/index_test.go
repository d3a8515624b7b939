package journal_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// bulky returns commits of a megabyte each, which do not pack.
func bulky(n int) (commits []string) {
	for range n {
		b := make([]byte, 1e6)
		_, _ = rand.Read(b) // It never fails.
		commits = append(commits, string(b))
	}
	return commits
}

func blocksOf(dir string) string {
	return filepath.Join(dir, "journal", "jetstream", "WASMACTOR", "streams", "P0", "msgs")
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	check(t, err)
	return b
}

// startWatched also reports whether JetStream found fault with an index, and so read all of its stream.
func startWatched(t *testing.T, path string) (_ *journal.Server, rebuilt bool) {
	t.Helper()
	dir, err := datadir.Open(path, "")
	check(t, err)
	defer dir.Close()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	t.Cleanup(func() { _ = log.Close() })
	s, err := journal.Start(t.Context(), journal.Config{Dir: dir, Logger: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	check(t, err)
	t.Cleanup(s.Close)
	return s, bytes.Contains(read(t, log.Name()), []byte("from index errored"))
}

func TestAStartAfterACrashReadsOnlyWhatTheIndexLacks(t *testing.T) {
	// A trim saves the index. Then come a checkpoint, a new block, and an append that was never acknowledged.
	crashed := t.TempDir()
	s := start(t, crashed)
	l, marks := write(t, s, "one", "two", "three")
	check(t, s.Stream("P0").Trim(t.Context(), marks[1].Seq))
	stale := read(t, filepath.Join(blocksOf(crashed), "index.db"))
	_, err := l.AppendCheckpoint(t.Context(), []byte("checkpoint"))
	check(t, err)
	later := append(bulky(9), "acknowledged")
	appendAll(t, l, later...)
	witness := read(t, filepath.Join(crashed, "journal.ends", "P0"))
	appendAll(t, l, "in doubt")
	s.Close()
	exact := read(t, filepath.Join(blocksOf(crashed), "index.db"))
	check(t, os.WriteFile(filepath.Join(blocksOf(crashed), "index.db"), stale, 0o600))
	check(t, os.WriteFile(filepath.Join(crashed, "journal.ends", "P0"), witness, 0o600))
	sure := append([]string{"three", "checkpoint"}, later...)

	for name, tc := range map[string]struct {
		file          string
		harm          func([]byte) []byte
		whole, reread bool
	}{
		"nothing else":       {"2.blk", bytes.Clone, true, false},
		"a torn append":      {"2.blk", func(b []byte) []byte { return b[:len(b)-10] }, false, false},
		"a garbled append":   {"2.blk", func(b []byte) []byte { b[len(b)-10] ^= 1; return b }, false, true},
		"a damaged index":    {"index.db", func(b []byte) []byte { b[3] ^= 1; return b }, true, true},
		"an unwritten block": {"3.blk", func([]byte) []byte { return nil }, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(crashed)))
			path := filepath.Join(blocksOf(dir), tc.file)
			before, _ := os.ReadFile(path) // It may be new.
			check(t, os.WriteFile(path, tc.harm(before), 0o600))

			s, rebuilt := startWatched(t, dir)
			if rebuilt != tc.reread {
				t.Errorf("JetStream read all of the stream: %v", rebuilt)
			}
			want := slices.Clip(sure)
			if tc.whole {
				want = append(want, "in doubt")
			}
			if got, _ := os.ReadFile(filepath.Join(blocksOf(dir), "index.db")); tc.whole && !rebuilt && !bytes.Equal(got, exact) {
				t.Errorf("the index is\n%q, and JetStream saved\n%q", got, exact)
			}
			f := follow(t, s, marks[1])
			if got, err := drain(t, f); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %d commits, not %d: %v", len(got), len(want), err)
			}
			if got, err := s.Stream("P0").LastCheckpoint(t.Context()); string(got) != "checkpoint" || err != nil {
				t.Errorf("the last checkpoint is %q, %v", got, err)
			}
			l, err := f.Claim(t.Context())
			check(t, err)
			defer l.Close()
			appendAll(t, l, "next")
			if got, err := drain(t, f); err != nil || strings.Join(got, ",") != "next" {
				t.Errorf("then got %q, %v", got, err)
			}
		})
	}
}

func TestTheIndexShowsTheLossOfALastRecordThatHasNoNote(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	write(t, s, "one", "acknowledged")
	s.Close()
	removed(t, filepath.Join(dir, "journal.ends"))
	flippedIn("acknowledged")(t, filepath.Join(blocksOf(dir), "1.blk"))
	if _, err := tryStart(t, dir); !errors.Is(err, record.ErrDamaged) {
		t.Fatalf("a start gives %v", err)
	}
}

func TestALongTrimGoesAFewBlocksAtATime(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	_, marks := write(t, s, bulky(42)...)
	st, keep := s.Stream("P0"), marks[41].Seq
	step := st.StepTowards(keep)
	fifth := filepath.Join(blocksOf(dir), "5.blk")
	sound := read(t, fifth)
	check(t, os.WriteFile(fifth, slices.Concat(sound[:4], []byte{1}, sound[5:]), 0o600))
	if blind := st.StepTowards(keep); blind != keep {
		t.Errorf("with a block that claims to start the stream, the step is to %d, not %d", blind, keep)
	}
	check(t, os.WriteFile(fifth, sound, 0o600))
	check(t, st.Trim(t.Context(), step))
	if blocks, _ := filepath.Glob(filepath.Join(blocksOf(dir), "*.blk")); len(blocks) != 2 || step >= keep {
		t.Errorf("a step to %d of %d leaves %q", step, keep, blocks)
	}
	if last := st.StepTowards(keep); last != keep {
		t.Errorf("the last step is to %d, not %d", last, keep)
	}
}
