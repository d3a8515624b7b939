package actor

import (
	"runtime"
	"runtime/debug"
)

const (
	// gcPercent lets the heap reach 8 MB before the first collection, and then
	// three times what is live: marking is slow in Wasm, and a turn pays for it.
	gcPercent = 200
	// softMemoryLimit makes the collector work harder near the host's default
	// limit of 256 MiB, so that garbage alone does not end the instance.
	softMemoryLimit = 224 << 20
	// yieldEvery is how many operations pass between two chances for the collector's goroutines.
	yieldEvery = 64
)

var sinceYield int

// letCollectorRun is called before each operation. Wasm has one thread and no preemption, so otherwise
// only allocations would advance a collection, and turns would pay for its write barrier for far longer.
func letCollectorRun() {
	if sinceYield++; sinceYield == yieldEvery {
		sinceYield = 0
		runtime.Gosched()
	}
}

func init() {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
}
