//go:build unix

package machine

import (
	"math"
	"syscall"
)

// Files is how many the process may have open now. Go has raised that as far as it may.
func Files() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
