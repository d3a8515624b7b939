package metrics

import "sync/atomic"

// A Scale is the upper bounds of a histogram's buckets.
type Scale struct {
	bounds  []int64
	perUnit float64 // How many of what is observed make one of what is shown.
}

const (
	micro = 1000
	milli = 1000 * micro
	whole = 1000 * milli
)

// Times are observed in nanoseconds and shown in seconds. Each bound is a series for each type or route.
var (
	Latencies = &Scale{[]int64{
		250 * micro, 500 * micro, milli, 2500 * micro, 5 * milli, 10 * milli, 25 * milli, 50 * milli,
		100 * milli, 250 * milli, 500 * milli, whole, 2500 * milli, 10 * whole, 30 * whole,
	}, whole}
	Delays = &Scale{[]int64{5 * milli, 25 * milli, 100 * milli, 500 * milli, whole, 5 * whole, 30 * whole, 300 * whole, 3600 * whole}, whole}
	Sizes  = &Scale{[]int64{256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20}, 1}
)

// Bounds returns them as they are shown.
func (s *Scale) Bounds() []float64 {
	shown := make([]float64, len(s.bounds))
	for i, bound := range s.bounds {
		shown[i] = float64(bound) / s.perUnit
	}
	return shown
}

// Histogram costs two atomic adds for each value, and can be read without Prometheus's types.
type Histogram struct {
	*Scale
	counts []atomic.Uint64 // One for each bound, and one more.
	sum    atomic.Uint64
}

func newHistogram(s *Scale) Histogram {
	return Histogram{Scale: s, counts: make([]atomic.Uint64, len(s.bounds)+1)}
}

// Observe takes a negative value, which a clock that is set back can give, as zero.
func (h *Histogram) Observe(value int64) {
	i := 0
	for i < len(h.bounds) && value > h.bounds[i] {
		i++
	}
	h.counts[i].Add(1)
	h.sum.Add(uint64(max(value, 0)))
}

// Read returns each bucket's own count, and the sum as it is shown.
func (h *Histogram) Read() (counts []uint64, sum float64) {
	counts = make([]uint64, len(h.counts))
	for i := range counts {
		counts[i] = h.counts[i].Load()
	}
	return counts, float64(h.sum.Load()) / h.perUnit
}
