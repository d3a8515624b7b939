package machine

import (
	"fmt"
	"os"
)

// Pressed reports whether a small machine's memory is nearly gone: on Linux, to the pages of this process that no file backs.
func Pressed() bool {
	if !Small() {
		return false
	}
	var size, resident, backed int64
	text, _ := os.ReadFile("/proc/self/statm") // Without it there are only zeros.
	_, _ = fmt.Sscan(string(text), &size, &resident, &backed)
	return (resident-backed)*int64(os.Getpagesize()) > Memory()/4*3
}
