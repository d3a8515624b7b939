package main

import (
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// steady counts what full load alone does to a cluster's leadership.
func steady(c cluster) {
	before := c[0].view()
	var load driven
	var largest float64
	together(2, func(job int) error {
		if job == 0 {
			load = drive(*steadyFor, c...)
			return nil
		}
		for began := time.Now(); time.Since(began) < *steadyFor; time.Sleep(time.Second) {
			largest = max(largest, sum(c[0].view(), journalOf))
		}
		return nil
	})
	after := c[0].view()
	rise := func(figure func(client.Partition) uint64) string {
		return fmt.Sprint(sum(after, figure) - sum(before, figure))
	}

	report(fmt.Sprintf("keyed orders on three hosts for %s", *steadyFor), perSecond(load.Rate), "")
	report("  latency: p99, longest", fmt.Sprintf("%.0f, %.0f ms", load.P99, load.Max), "")
	report("  failed commands", fmt.Sprint(load.Errors), "0")
	report("  elections", rise(func(p client.Partition) uint64 { return p.Term }), "0")
	report("  changes of owner", rise(func(p client.Partition) uint64 { return p.Epoch }), "0")
	report("  one copy of the journals: at the end, largest", megabytes(sum(after, journalOf)/1e6)+", "+megabytes(largest/1e6), "")
	for _, s := range c {
		report("  memory of "+s.name+": at the end, peak", megabytes(s.memory("VmRSS"))+", "+megabytes(s.memory("VmHWM")), "")
	}
}
