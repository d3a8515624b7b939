//go:build !unix

package sandbox

import "time"

var born = time.Now()

// cpuTime takes this process to have had one core all its life.
func cpuTime() time.Duration { return time.Since(born) }
