//go:build unix

package machine

import (
	"math"
	"syscall"

	"golang.org/x/sys/unix"
)

// Files is how many the process may have open now. Go has raised that as far as it may.
func Files() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// spareFiles counts free descriptors, up to most. Opening some to find out could take the last from the journal.
func spareFiles(most int) (spare int) {
	for fd := Files() - 1; fd >= 0 && spare < most; fd-- {
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil {
			spare++
		}
	}
	return spare
}
