//go:build !unix

package sandbox

import "time"

// cpuTime takes this process to have had one core all its life.
func cpuTime() time.Duration { return time.Since(born) }

// threadTime takes the same of this thread.
func threadTime() time.Duration { return time.Since(born) }
