package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

func start(t *testing.T, dir string) *journal.Server {
	t.Helper()
	s, err := journal.Start(t.Context(), filepath.Join(dir, "journal"), "test", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func claim(t *testing.T, s *journal.Server, dir string, from record.Mark) (l *journal.Log, commits []string, err error) {
	t.Helper()
	l, err = s.Claim(t.Context(), filepath.Join(dir, "end"), from, func(commit []byte, _ record.Mark) error {
		commits = append(commits, string(commit))
		return nil
	})
	if err == nil {
		t.Cleanup(func() { _ = l.Close() })
	}
	return l, commits, err
}

// write stores commits as a new owner, and returns the mark after each.
func write(t *testing.T, s *journal.Server, dir string, commits ...string) (l *journal.Log, marks []record.Mark) {
	t.Helper()
	l, _, err := claim(t, s, dir, record.Mark{})
	for _, commit := range commits {
		if err == nil {
			marks = append(marks, record.Mark{})
			marks[len(marks)-1], err = l.Append([]byte(commit))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return l, marks
}

func TestARestartReplaysWhatFollowsTheMark(t *testing.T) {
	noise := make([]byte, 20<<20) // So that it stays large when packed.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	dir, large := t.TempDir(), string(noise)
	s := start(t, dir)
	_, marks := write(t, s, dir, "one", "two", large, "four")
	s.Close()
	_, got, err := claim(t, start(t, dir), dir, marks[0])
	if err != nil || !reflect.DeepEqual(got, []string{"two", large, "four"}) {
		t.Errorf("got %.10q, %v", got, err)
	}
}

func TestADeposedOwnerCannotAppend(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	old, _ := write(t, s, dir, "old")
	write(t, s, dir, "new")
	// Each try would name a later sequence if the log counted its failures.
	for range 4 {
		if _, err := old.Append([]byte("stale")); err == nil {
			t.Fatal("the old owner's append succeeded")
		}
	}
	if _, got, err := claim(t, s, dir, record.Mark{}); err != nil || !reflect.DeepEqual(got, []string{"old", "new"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAStateFromAnotherJournalIsRefused(t *testing.T) {
	ours, theirs := t.TempDir(), t.TempDir()
	s := start(t, ours)
	write(t, s, ours, "one", "two")
	_, marks := write(t, start(t, theirs), theirs, "one", "two", "three")
	for _, from := range marks {
		if _, _, err := claim(t, s, ours, from); !errors.Is(err, record.ErrDamaged) {
			t.Errorf("from %v: got %v", from, err)
		}
	}
}

// JetStream opens such a stream without an error.
func TestALostTailIsNoticedWithoutTheState(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	write(t, s, dir, "first", "second", "the last one")
	s.Close()
	path, block := onlyBlock(t, dir)
	if err := os.WriteFile(path, block[:bytes.Index(block, []byte("the last one"))], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, got, err := claim(t, start(t, dir), dir, record.Mark{}); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAModuleIsKeptUnderItsHash(t *testing.T) {
	dir, wasm := t.TempDir(), bytes.Repeat([]byte("wasm"), 1<<20)
	s := start(t, dir)
	if err := errors.Join(s.PutModule(t.Context(), wasm), s.PutModule(t.Context(), wasm)); err != nil {
		t.Fatal(err)
	}
	s.Close()
	s = start(t, dir)
	if got, err := s.Module(t.Context(), journal.ModuleHash(wasm)); err != nil || !bytes.Equal(got, wasm) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if _, err := s.Module(t.Context(), journal.ModuleHash(nil)); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("a missing module gives %v", err)
	}
}

// Left to JetStream, this would not return.
func TestAWildSequenceNumberIsRefusedBeforeJetStreamLoadsIt(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	write(t, s, dir, "first", "second")
	s.Close()
	path, block := onlyBlock(t, dir)
	second := binary.LittleEndian.Uint16(block)
	if seq := binary.LittleEndian.Uint64(block[second+4:]); seq != 2 {
		t.Fatalf("JetStream's layout has changed: the second message is numbered %d", seq)
	}
	block[second+4+5] ^= 1
	if err := os.WriteFile(path, block, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := journal.Start(t.Context(), filepath.Join(dir, "journal"), "test", slog.New(slog.DiscardHandler)); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func onlyBlock(t *testing.T, dir string) (path string, block []byte) {
	t.Helper()
	blocks, _ := filepath.Glob(filepath.Join(dir, "journal/jetstream/*/streams/P0/msgs/*.blk"))
	if len(blocks) != 1 {
		t.Fatalf("the stream's blocks are %q", blocks)
	}
	block, err := os.ReadFile(blocks[0])
	if err != nil {
		t.Fatal(err)
	}
	return blocks[0], block
}
