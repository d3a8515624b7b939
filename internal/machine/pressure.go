package machine

import (
	"fmt"
	"os"
	"sync/atomic"
)

// dedicated is false in a program that embeds a host. Refusing input would free none of that program's own memory.
var dedicated atomic.Bool

// Pressed reports whether a small machine's memory is nearly gone: on Linux, to the pages of this process that no file backs.
func Pressed() bool {
	if !Small() || !dedicated.Load() {
		return false
	}
	var size, resident, backed int64
	text, _ := os.ReadFile("/proc/self/statm") // Without it there are only zeros.
	_, _ = fmt.Sscan(string(text), &size, &resident, &backed)
	return (resident-backed)*int64(os.Getpagesize()) > Memory()/4*3
}
