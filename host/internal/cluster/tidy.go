package cluster

import (
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/nudge"
)

// burst is how many bytes of entries make it worth giving memory back when they end.
const burst = 2 << 20

// tidyAfter is the calm seconds after which that is done. JetStream keeps its buffers for ten, and a trim fills some anew.
var tidyAfter = []int{3, 12, 20}

// tidyLoop gives memory back when a burst of work has ended.
func (r *run) tidyLoop() {
	var handled, rested int64
	for calm := 0; nudge.Sleep(r.ctx, time.Second, nil); {
		before := handled
		handled = r.handled()
		if calm++; handled-before > burst/100 {
			calm = 0
		}
		if handled-rested > burst && slices.Contains(tidyAfter, calm) {
			for _, h := range r.all() {
				h.slim()
			}
			runtime.GC() // Pooled buffers survive one collection.
			debug.FreeOSMemory()
		}
		if calm == slices.Max(tidyAfter) {
			rested = handled
		}
	}
}

// handled counts the bytes of entries that this host has stored or replayed.
func (r *run) handled() int64 { return r.replayed.Load() + r.Engine.Committed() }

func (h *holder) slim() {
	h.lending.RLock()
	defer h.lending.RUnlock()
	if r := h.current(); r != nil && r.HasShed() { // Until then it is not at rest.
		r.Disk.Slim()
	}
}
