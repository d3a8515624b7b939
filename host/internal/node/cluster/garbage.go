package cluster

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// Go collects garbage once there is as much of it as of live memory. Here that is mostly Pebble's buffers, which cost
// nothing to trace: so a small heap would be collected needlessly often, and a large one would double for no gain.
const (
	headroom                                = 256 << 20
	leastPercent, usualPercent, mostPercent = 50, 100, 400

	garbageBeat = 200 * time.Millisecond
	// In a beat, this many bytes of entries make the host busy, and no more than calmBytes leave it calm.
	busyBytes, calmBytes = 256 << 10, 8 << 10
	// burst is how many make it worth giving memory back when they end.
	burst = 2 << 20
)

// tidyAfter is the calm after which that is done. JetStream keeps its buffers for ten seconds, and a trim fills some anew.
var tidyAfter = []time.Duration{3 * time.Second, 12 * time.Second, 20 * time.Second}

func garbagePercent(room, live uint64) int {
	return int(min(max(100*room/max(live, 1), leastPercent), mostPercent))
}

func runtimeMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// tunedByUser is read once, since another host in this process may change the setting.
var tunedByUser = sync.OnceValue(func() bool { return runtimeMetric("/gc/gogc:percent") != usualPercent })

// garbageLoop leaves about the same room for garbage whatever the heap's size while the host is busy, and gives memory back afterwards.
func (r *run) garbageLoop() {
	percent, mayTune := usualPercent, !tunedByUser()
	tune := func(to int) {
		if mayTune && to != percent {
			percent = to
			debug.SetGCPercent(to)
		}
	}
	defer tune(usualPercent)
	var handled, rested int64
	var calm time.Duration
	for nudge.Sleep(r.ctx, garbageBeat, nil) {
		before := handled
		if handled = r.handledBytes(); handled-before < busyBytes {
			tune(usualPercent)
		} else {
			tune(garbagePercent(machine.Scale[uint64](headroom), runtimeMetric("/gc/heap/live:bytes")))
		}
		if calm += garbageBeat; handled-before > calmBytes {
			calm = 0
		}
		if handled-rested > burst && slices.Contains(tidyAfter, calm) {
			r.tidy()
		}
		if calm == slices.Max(tidyAfter) {
			rested = handled
		}
	}
}

func (r *run) tidy() {
	for _, h := range r.all() {
		h.slim()
	}
	runtime.GC() // Pooled buffers survive one collection.
	debug.FreeOSMemory()
}

func (h *holder) slim() {
	h.lending.RLock()
	defer h.lending.RUnlock()
	if r := h.current(); r != nil && r.HasShed() { // Until then it is not at rest.
		r.Disk.Slim()
	}
}
