package disk

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/machine"
)

// A file system's reserve is a tenth of it, up to these.
const mostReserve, mostInodes = 256 << 20, 1024

// A Margin is a part of the reserve, in quarters.
type Margin uint64

// What must stay free.
const (
	// ForJournal is what Pebble leaves, and what a journal needs to start.
	ForJournal Margin = 1
	// Reserve is what callers' input leaves, for the work that has been accepted and for making room.
	Reserve Margin = 4
	// Recovered is more, so that a disk on the edge does not change its state with each write.
	Recovered Margin = 5
)

// Leaves returns an error unless dir's file system would have a margin left after so many more bytes. One that will not say has room.
func Leaves(dir string, margin Margin, bytes uint64) error {
	size, free := Capacity(dir)
	if need := min(size/10, mostReserve)*uint64(margin)/4 + bytes; size > 0 && free < need {
		return fmt.Errorf("%w: the disk is full, with %d KiB free where the host needs %d; free some space, or grow the disk", machine.ErrNoSpace, free>>10, need>>10)
	}
	size, free = inodes(dir)
	if need := min(size/10, mostInodes) * uint64(margin) / 4; free < need {
		return fmt.Errorf("%w: the disk is full, with %d inodes free where the host needs %d; delete some files", machine.ErrNoSpace, free, need)
	}
	return nil
}

// Free is the bytes left on the file system that holds dir.
func Free(dir string) (uint64, error) {
	usage, err := vfs.Default.GetDiskUsage(dir)
	return usage.AvailBytes, err
}

// Capacity is the size of the file system that holds dir and the bytes left there, or zeros if it will not say.
func Capacity(dir string) (size, free uint64) {
	usage, _ := vfs.Default.GetDiskUsage(dir)
	return usage.TotalBytes, usage.AvailBytes
}
