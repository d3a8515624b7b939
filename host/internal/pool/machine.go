package pool

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// hostMemory is the most that this process is meant to use. An operator can lower it with GOMEMLIMIT.
func hostMemory() int64 {
	least := debug.SetMemoryLimit(-1)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = min(least, int64(min(bytes, math.MaxInt64)))
		}
	}
	return least
}
