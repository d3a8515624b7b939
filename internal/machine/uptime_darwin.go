package machine

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Boot names this start of the machine, or is empty.
var Boot = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

// Uptime counts from the [Boot]. Unlike Go's monotonic clock, it goes on while the machine is suspended.
func Uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every system that runs Go has it.
	return time.Duration(now.Nano())
}
