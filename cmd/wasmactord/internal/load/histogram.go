package load

import (
	"math"
	"sync/atomic"
	"time"
)

// growth is the ratio between neighbouring buckets, and so the precision.
const growth = 1.01

// histogram counts latencies in constant memory, from 1 µs to several minutes.
type histogram struct {
	buckets [2000]atomic.Int64
	total   atomic.Int64
}

func (h *histogram) add(d time.Duration) {
	i := math.Round(math.Log(float64(max(d.Microseconds(), 1))) / math.Log(growth))
	h.buckets[min(int(i), len(h.buckets)-1)].Add(1)
	h.total.Add(1)
}

// millis returns the nearest-rank quantile, or 0 if nothing was added.
func (h *histogram) millis(quantile float64) float64 {
	rank := max(int64(math.Ceil(quantile*float64(h.total.Load()))), 1)
	for i := range h.buckets {
		if rank -= h.buckets[i].Load(); rank <= 0 {
			return math.Round(math.Pow(growth, float64(i))) / 1000
		}
	}
	return 0
}
