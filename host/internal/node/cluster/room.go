package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/disk"
)

// A disk that fills first costs only callers' input, while reads and all that frees space go on. If a write or an
// open fails all the same, the run ends, and the next waits until there is room: JetStream and Pebble
// recover by what they can read and write, and would take a shortage for damage.

const (
	roomBeat = 200 * time.Millisecond
	// leastFiles is the lowest limit on open files that leaves some for connections.
	leastFiles = 128
	// A run needs so many files for itself, and for each folder of state.
	runFiles, partitionFiles = 16, 8
)

func checkFileLimit() error {
	if limit := machine.Files(); limit < leastFiles {
		return fmt.Errorf("the limit on open files is %d, and a host needs %d at least; raise it with `ulimit -n` or LimitNOFILE, best to 131072", limit, leastFiles)
	}
	return nil
}

// roomToRun returns an error if the journal should not be started now.
func (n *Node) roomToRun() error {
	folders, _ := os.ReadDir(n.dir.State()) // There may be none yet.
	return cmp.Or(disk.Leaves(n.dir.Path, disk.ForJournal, 0), machine.SpareFiles(runFiles+partitionFiles*len(folders)))
}

// excuse blames a shortage, while there is one, for what looks like damage. If it is damage, the next run finds it again.
func (n *Node) excuse(cause error) error {
	if !hopeless(cause) {
		return cause
	}
	if machine.Shortage(cause) {
		return errors.New(cause.Error())
	}
	return cmp.Or(machine.SpareFiles(1), cause)
}

// DiskFull reports whether commands are refused for want of space.
func (n *Node) DiskFull() bool { return n.full.Load() }

func (r *run) roomLoop() {
	for nudge.Sleep(r.ctx, roomBeat, r.Engine.Grown) {
		r.checkRoom()
	}
}

func (r *run) checkRoom() {
	margin, refusing := disk.Reserve, r.DiskFull()
	if refusing {
		margin = disk.Recovered
	}
	err := disk.Leaves(r.dir.Path, margin, 0)
	for _, h := range r.all() {
		if held := h.current(); err == nil && held != nil && machine.OutOfSpace(held.Disk.Setback()) {
			err = fmt.Errorf("%w: the disk is too full for the state's next files; free some space, or grow the disk", machine.ErrNoSpace)
		}
	}
	switch {
	case err != nil && !refusing:
		r.logger.Error("commands are refused until there is room, while reading and deleting go on", "dir", r.dir.Path, "cause", err)
	case err == nil && refusing:
		r.logger.Info("the disk has room again, so commands are taken")
	}
	r.full.Store(err != nil)
	refusal := noRoom(err)
	if refusal == nil && machine.Pressed() { // Guests' memory has no share of its own.
		refusal = problem.New(problem.Overloaded, "overloaded", "the host is short of memory; nothing was accepted, so try again shortly")
	}
	r.Engine.RefuseInput(refusal)
}

func noRoom(cause error) *problem.Problem {
	if cause == nil {
		return nil
	}
	return problem.New(problem.Unavailable, "unavailable", "nothing was accepted: %v", cause)
}
