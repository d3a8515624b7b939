package load

import (
	"math"
	"testing"
	"time"
)

func TestQuantilesAreWithinOnePercent(t *testing.T) {
	var h histogram
	for ms := range 1000 {
		h.add(time.Duration(ms+1) * time.Millisecond)
	}
	for quantile, want := range map[float64]float64{0: 1, 0.5: 500, 0.99: 990, 1: 1000} {
		if got := h.millis(quantile); math.Abs(got/want-1) > 0.01 {
			t.Errorf("quantile %g: got %g ms, want %g", quantile, got, want)
		}
	}
}
