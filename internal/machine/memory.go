// Package machine says what the process has to work with: memory, open files, and a clock that nobody sets.
package machine

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ample is what a machine of 4 GiB has left beside its kernel. From there on, every bound on memory has its full size.
const ample = 3584 << 20

var groupLimit = sync.OnceValues(memlimit.FromCgroup)

// Memory is the lesser of the machine's and the limit of the process's control group.
var Memory = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, read := range []memlimit.Provider{memlimit.FromSystem, groupLimit} {
		if bytes, err := read(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int64(least)
})

// LimitHeap has Go collect garbage sooner near a control group's limit, or the end of a small machine's
// memory, unless GOMEMLIMIT is set. What it leaves is for guests, whose memory is not Go's.
// It is for a process that is a host and nothing else.
func LimitHeap() error {
	dedicated.Store(true)
	limit, share := memlimit.Provider(groupLimit), 0.7
	if Small() {
		limit, share = memlimit.Limit(uint64(Memory())), 0.5
	}
	_, err := memlimit.Set(memlimit.WithProvider(limit), memlimit.WithRatio(share))
	return err
}

// Small reports whether the bounds on memory are less than their full size.
func Small() bool { return Memory() < ample }

// Scale returns a bound on memory for this machine, given its full size.
func Scale[N ~int | ~int64 | ~uint64](full N) N {
	if !Small() {
		return full
	}
	return N(float64(full) * float64(Memory()) / ample)
}
