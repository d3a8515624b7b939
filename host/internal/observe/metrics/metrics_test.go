package metrics

import (
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestAValueFallsInTheFirstBucketThatHoldsIt(t *testing.T) {
	h := newHistogram(&Scale{[]int64{10, 20}, 10})
	for _, value := range []int64{-5, 10, 11, 20, 21} {
		h.Observe(value)
	}
	if counts, sum := h.Read(); !slices.Equal(counts, []uint64{2, 2, 1}) || sum != 6.2 || !slices.Equal(h.Bounds(), []float64{1, 2}) {
		t.Errorf("got the counts %v up to %v, and the sum %v", counts, h.Bounds(), sum)
	}
}

func TestNoCountIsLostWhileMembersAreAdded(t *testing.T) {
	h := New()
	var counting sync.WaitGroup
	for range 8 {
		counting.Go(func() {
			for i := range 100 {
				h.Types.Of(strconv.Itoa(i)).Fuel.Add(1)
			}
		})
	}
	counting.Wait()
	for i := range 100 {
		if got := h.Types.Of(strconv.Itoa(i)).Fuel.Load(); got != 8 {
			t.Errorf("member %d counted %d of 8", i, got)
		}
	}
}

// countCommand does what the host does for one, when no other shares its commit.
func countCommand(h *Host, t *Type) {
	began := time.Since(h.Started)
	t.Fuel.Add(1)
	h.Commits.Observe(milli)
	h.CommitSizes.Observe(300)
	t.Turns[Accepted].Add(1)
	t.Latency.Observe(milli)
	route := h.Routes.Of(RouteName{"POST", "/v1/actors/{type}/{id}/{command}"})
	route.Statuses[200].Add(1)
	route.Latency.Observe(int64(time.Since(h.Started) - began))
}

func TestCountingAllocatesNothing(t *testing.T) {
	h := New()
	if n := testing.AllocsPerRun(100, func() { countCommand(h, h.Types.Of("order")) }); n != 0 {
		t.Errorf("a command allocates %v times", n)
	}
}

func BenchmarkCountingACommand(b *testing.B) {
	h := New()
	order := h.Types.Of("order")
	b.RunParallel(func(more *testing.PB) {
		for more.Next() {
			countCommand(h, order)
		}
	})
}
