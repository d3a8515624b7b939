//go:build !unix

package machine

import "math"

// Files has no limit here.
func Files() int { return math.MaxInt32 }

func spareFiles(most int) int { return most }
