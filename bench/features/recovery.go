package main

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// recoveries times a killed host's way back into an idle cluster, with its data and without.
func (c cluster) recoveries() {
	for _, wipe := range []bool{false, true} {
		var ready, current, owning []float64
		for round := range *repeats {
			s := c[round%len(c)]
			witness := c.other(s)
			c.settle()
			s.stop(syscall.SIGKILL)
			// Or else what was known of it before would pass for its recovery.
			witness.awaitView(s.name+" to be missed", func(view client.Cluster) bool { return !s.up(view) })
			c.awaitReplacing(s)
			if wipe {
				check(os.RemoveAll(s.data))
			}

			began := time.Now()
			s.start()
			s.awaitReady()
			ready = append(ready, time.Since(began).Seconds())
			witness.awaitView(s.name+" to catch up", func(view client.Cluster) bool { return s.within(0, view) })
			current = append(current, time.Since(began).Seconds())
			witness.awaitView(s.name+" to own again", func(view client.Cluster) bool { return view.Owned(s.name) > 0 })
			owning = append(owning, time.Since(began).Seconds())
		}
		fmt.Printf("a %s host's time from its start (worst, median) until it\n", map[bool]string{false: "killed", true: "wiped"}[wipe])
		report("  is ready", worstAndMedian(ready), "")
		report("  has caught up", worstAndMedian(current), "")
		report("  owns a partition again", worstAndMedian(owning), "")
	}
}
