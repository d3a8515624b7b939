package cluster

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/nudge"
)

// Go collects garbage once there is as much of it as of live memory. Here that is mostly Pebble's buffers, which cost
// nothing to trace: so a small heap would be collected needlessly often, and a large one would double for no gain.
const (
	headroom                                = 256 << 20
	leastPercent, usualPercent, mostPercent = 50, 100, 400

	headroomBeat = 200 * time.Millisecond
	busyBytes    = 256 << 10 // Of entries, in a beat.
)

func garbagePercent(live uint64) int {
	return int(min(max(100*headroom/max(live, 1), leastPercent), mostPercent))
}

func runtimeMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// tunedByUser is read once, since another host in this process may change the setting.
var tunedByUser = sync.OnceValue(func() bool { return runtimeMetric("/gc/gogc:percent") != usualPercent })

// headroomLoop leaves about the same room for garbage whatever the heap's size, while the host is busy.
func (r *run) headroomLoop() {
	if tunedByUser() {
		return
	}
	percent, handled := usualPercent, r.handled()
	set := func(to int) {
		if to != percent {
			percent = to
			debug.SetGCPercent(to)
		}
	}
	defer set(usualPercent)
	for nudge.Sleep(r.ctx, headroomBeat, nil) {
		before := handled
		if handled = r.handled(); handled-before < busyBytes {
			set(usualPercent)
		} else {
			set(garbagePercent(runtimeMetric("/gc/heap/live:bytes")))
		}
	}
}
