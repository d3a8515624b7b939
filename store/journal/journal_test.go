package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

func TestARestartReplaysWhatFollowsTheMark(t *testing.T) {
	noise := make([]byte, 20<<20) // So that it stays large when packed.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	dir, large := t.TempDir(), string(noise)
	s := start(t, dir)
	_, marks := write(t, s, "one", "two", large, "four")
	s.Close()
	got, err := replay(t, start(t, dir), marks[0])
	if err != nil || !reflect.DeepEqual(got, []string{"two", large, "four"}) {
		t.Errorf("got %.10q, %v", got, err)
	}
}

func TestADeposedOwnerCannotAppend(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	old, _ := write(t, s, "old")
	write(t, s, "new")
	// Each try would name a later sequence if the log counted its failures.
	for range 4 {
		if _, err := old.Append(t.Context(), []byte("stale")); err == nil {
			t.Fatal("the old owner's append succeeded")
		}
	}
	if got, err := replay(t, s, record.Mark{}); err != nil || !reflect.DeepEqual(got, []string{"old", "new"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAStateFromAnotherJournalIsRefused(t *testing.T) {
	ours, theirs := t.TempDir(), t.TempDir()
	s := start(t, ours)
	write(t, s, "one", "two")
	_, marks := write(t, start(t, theirs), "one", "two", "three")
	for _, from := range marks {
		if _, err := replay(t, s, from); !errors.Is(err, record.ErrDamaged) {
			t.Errorf("from %v: got %v", from, err)
		}
	}
}

// JetStream opens such a stream without an error.
func TestALostTailIsNoticedWithoutTheState(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	write(t, s, "first", "second", "the last one")
	s.Close()
	path, block := onlyBlock(t, dir)
	if err := os.WriteFile(path, block[:bytes.Index(block, []byte("the last one"))], 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := tryStart(t, dir)
	if err == nil {
		_, err = replay(t, s, record.Mark{})
	}
	if !errors.Is(err, record.ErrDamaged) {
		t.Errorf("got %v", err)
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
	write(t, s, "first", "second")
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
	if _, err := tryStart(t, dir); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestAMarkIsNeverInsideACommit(t *testing.T) {
	s := start(t, t.TempDir())
	_, marks := write(t, s, "whole")
	js, _ := jetstream.New(s.Conn())
	_, _ = marks[0].Commit(make([]byte, record.MaxPayload+1), func(_ uint64, b []byte) error {
		_, err := js.Publish(t.Context(), "journal.P0", b)
		check(t, err)
		return errors.New("the owner dies after the first part")
	})
	f := follow(t, s, record.Mark{})
	if got, err := drain(t, f); err != nil || len(got) != 1 || f.Mark() != marks[0] {
		t.Fatalf("got %q up to %v, %v", got, f.Mark(), err)
	}
	l, err := f.Claim(t.Context())
	check(t, err)
	defer l.Close()
	appendAll(t, l, "next")
	if got, err := drain(t, f); err != nil || !slices.Equal(got, []string{"next"}) || f.Mark() != l.Mark() {
		t.Errorf("got %q up to %v, %v", got, f.Mark(), err)
	}
}

func TestAClaimMustHaveReadEverything(t *testing.T) {
	s := start(t, t.TempDir())
	l, _ := write(t, s, "one")
	f := follow(t, s, l.Mark())
	appendAll(t, l, "two")
	if _, err := f.Claim(t.Context()); !errors.Is(err, journal.ErrBehind) {
		t.Fatalf("got %v", err)
	}
	if got, err := drain(t, f); err != nil || !slices.Equal(got, []string{"two"}) {
		t.Fatalf("got %q, %v", got, err)
	}
	next, err := f.Claim(t.Context())
	check(t, err)
	defer next.Close()
	if end, err := next.Barrier(t.Context()); err != nil || end.Epoch != 2 || end.Seq != l.Mark().Seq+1 {
		t.Errorf("a standalone barrier gives %v, %v", end, err)
	}
}

func TestTrimmingKeepsTheCheckpointAndWhatFollows(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	l, marks := write(t, s, "one", "two", "three")
	st, slow := s.Stream("P0"), follow(t, s, marks[0])
	if got, err := st.LastCheckpoint(t.Context()); got != nil || err != nil {
		t.Fatalf("before any checkpoint: %q, %v", got, err)
	}
	for _, commit := range []string{"older", "newer"} {
		_, err := l.AppendCheckpoint(t.Context(), []byte(commit))
		check(t, err)
	}
	for _, keep := range []uint64{0, 1, marks[2].Seq + 1, marks[1].Seq, 0} {
		check(t, st.Trim(t.Context(), keep))
	}
	if err := st.Trim(t.Context(), 100); err == nil {
		t.Error("a trim past the end succeeded")
	}
	if _, err := slow.Next(t.Context()); !errors.Is(err, journal.ErrTrimmed) {
		t.Errorf("a slow follower gets %v", err)
	}
	s.Close()
	s = start(t, dir)
	if got, err := s.Stream("P0").LastCheckpoint(t.Context()); string(got) != "newer" || err != nil {
		t.Errorf("the last checkpoint is %q, %v", got, err)
	}
	for _, from := range []record.Mark{{}, marks[1]} {
		if _, err := s.Stream("P0").Follow(t.Context(), from); !errors.Is(err, journal.ErrTrimmed) {
			t.Errorf("from %v: got %v", from, err)
		}
	}
	if got, err := replay(t, s, marks[2]); err != nil || !slices.Equal(got, []string{"older", "newer"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyAStreamThatWasDeletedMayBeMadeAgain(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	write(t, s, "one")
	check(t, errors.Join(s.DeleteStream(t.Context(), "P0"), s.DeleteStream(t.Context(), "P0")))
	if role := s.Stream("P0").Role(); role.Held || !s.Stream(journal.Control).Role().Leads {
		t.Errorf("a deleted stream has the role %+v", role)
	}
	write(t, s, "two")
	s.Close()
	check(t, os.RemoveAll(filepath.Join(dir, "journal")))
	if err := start(t, dir).CreateStream(t.Context(), "P0"); !errors.Is(err, record.ErrDamaged) {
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
