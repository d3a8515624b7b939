//go:build !linux && !darwin

package machine

import "time"

var started = time.Now()

// Uptime counts from the start of the process.
func Uptime() time.Duration { return time.Since(started) }
