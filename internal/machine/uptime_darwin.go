package machine

import (
	"time"

	"golang.org/x/sys/unix"
)

// Uptime counts from the machine's start. Unlike Go's monotonic clock, it goes on while the machine is suspended.
func Uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every system that runs Go has it.
	return time.Duration(now.Nano())
}
