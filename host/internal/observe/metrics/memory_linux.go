package metrics

import (
	"fmt"
	"os"
)

// Memory is the bytes that the process has resident, guests and Pebble's caches among them.
func Memory() uint64 {
	var mapped, resident uint64
	pages, _ := os.ReadFile("/proc/self/statm") // Without it the answer is zero.
	_, _ = fmt.Sscan(string(pages), &mapped, &resident)
	return resident * uint64(os.Getpagesize())
}
