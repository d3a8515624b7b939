//go:build unix

package sandbox

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is how much this process has used.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// threadTime is how much this thread has used.
func threadTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used) // Without that clock, only fuel bounds a guest.
	return time.Duration(used.Nano())
}
