package cluster

import (
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// burst is how many bytes of entries make it worth giving memory back when they end.
	burst = 2 << 20
	// That is done after so many calm seconds, and again once JetStream has let go of its buffers.
	calmSeconds, restSeconds = 3, 12
)

// tidyLoop gives memory back when a burst of work has ended.
func (r *run) tidyLoop() {
	var handled, rested int64
	for calm := 0; sleep(r.ctx, time.Second, nil); {
		before := handled
		handled = r.replayed.Load() + r.Engine.Committed()
		if calm++; handled-before > burst/100 {
			calm = 0
		}
		if handled-rested > burst && (calm == calmSeconds || calm == restSeconds) {
			for _, h := range r.all() {
				h.dropCache()
			}
			runtime.GC() // Pooled buffers survive one collection.
			debug.FreeOSMemory()
		}
		if calm == restSeconds {
			rested = handled
		}
	}
}

func (h *holder) dropCache() {
	h.lending.RLock()
	defer h.lending.RUnlock()
	if r := h.current(); r != nil {
		r.Disk.DropCache()
	}
}
