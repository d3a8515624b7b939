//go:build !linux && !darwin

package machine

import "time"

var started = time.Now()

// Boot is empty, since one start of the machine cannot be told from another here.
func Boot() string { return "" }

// Uptime counts from the start of the process.
func Uptime() time.Duration { return time.Since(started) }
