package disk_test

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

func TestAFlushThatFindsNoSpaceNeitherSpinsNorHangsNorEndsTheProcess(t *testing.T) {
	for _, file := range []string{".sst", "MANIFEST"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			var full atomic.Bool
			var failures atomic.Int64
			memory := vfs.NewMem()
			db, err := disk.Open("state", errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
				if full.Load() && op.Kind == errorfs.OpFileWrite && strings.Contains(op.Path, file) {
					failures.Add(1)
					return syscall.ENOSPC
				}
				return nil
			})), entry.Whole, slog.New(slog.DiscardHandler))
			if err != nil {
				t.Fatal(err)
			}
			s, _, _ := state.Open(db) // It is empty.
			write := func(seq uint64, size int) error {
				s.Apply(&entry.Event{Actor: actor(0), Incarnation: 1, Seq: seq, Name: "e", Data: make([]byte, size)})
				defer db.Refresh()
				defer s.Written()
				return db.Write(s.Seal(), record.Mark{Seq: seq})
			}
			if err := errors.Join(write(1, 1), db.Flushed(t.Context()), write(2, 1)); err != nil {
				t.Fatal(err)
			}

			full.Store(true)
			began := time.Now()
			if err := db.Flushed(t.Context()); !machine.OutOfSpace(err) {
				t.Fatalf("the flush gave %v, want its cause", err)
			}
			for seq := uint64(3); err == nil; seq++ { // Pebble would stall one of these for ever.
				err = write(seq, 1<<20)
			}
			if !machine.OutOfSpace(err) {
				t.Fatalf("the write gave %v, want the flush's cause", err)
			}
			_ = db.Close() // It may repeat the cause.
			if tries, most := failures.Load(), 4+8*int64(time.Since(began)/time.Second+1); tries > most {
				t.Errorf("Pebble spins: %d writes failed, want %d at most", tries, most)
			}
			if _, _, mark := open(t, memory); mark.Seq != 1 {
				t.Errorf("the folder is at %d, want 1", mark.Seq)
			}
		})
	}
}

func TestAnOpeningThatCannotWriteSaysSoAndSpoilsNothing(t *testing.T) {
	memory := vfs.NewMem()
	db, s, _ := open(t, memory)
	s.Apply(&entry.Event{Actor: actor(0), Incarnation: 1, Seq: 1, Name: "e"})
	if err := errors.Join(db.Write(s.Seal(), record.Mark{Seq: 1}), db.Flushed(t.Context()), db.Close()); err != nil {
		t.Fatal(err)
	}
	for allowed := int64(0); ; allowed++ {
		var writes atomic.Int64
		db, err := disk.Open("state", errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if (op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpCreate) && writes.Add(1) > allowed {
				return syscall.ENOSPC
			}
			return nil
		})), entry.Whole, slog.New(slog.DiscardHandler))
		if err == nil && allowed > 0 {
			_ = db.Close()
			return
		} else if !machine.OutOfSpace(err) {
			t.Fatalf("with %d writes, opening gave %v", allowed, err)
		}
		db, _, mark := open(t, memory)
		if err := db.Close(); err != nil || mark.Seq != 1 {
			t.Fatalf("after %d writes the folder is at %d, want 1: %v", allowed, mark.Seq, err)
		}
	}
}
