package state_test

import (
	"errors"
	"testing"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

func TestOneEntryPassesOnlyAsManyOffsetsAsAnOwnerCould(t *testing.T) {
	s, _ := open(t, state.Memory{})
	s.Apply(&entry.Cursor{Name: "s", Epoch: 1})
	s.Apply(&entry.Passed{Name: "s", Runs: []entry.Run{{To: 1 << 40}, {From: 1<<40 + 1, To: 1<<40 + 1<<20}}})
	defer func() {
		if failure, _ := recover().(state.Failure); !errors.Is(failure.Err, state.ErrMismatch) {
			t.Errorf("got %v; want a mismatch", failure)
		}
	}()
	s.Apply(&entry.Passed{Name: "s", Runs: []entry.Run{{From: 1 << 41, To: 1<<41 + 1<<26}}})
}
