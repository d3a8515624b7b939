package journal

import (
	"slices"
	"testing"
	"time"
)

func TestWhenToCampaign(t *testing.T) {
	for name, tc := range map[string]struct {
		at   func(ms int) sighting
		want []int // In the first two seconds.
	}{
		"never while there is a leader":       {func(int) sighting { return sighting{led: true} }, nil},
		"the first at once, then ever slower": {func(int) sighting { return sighting{} }, []int{0, 360, 1080}},
		"the second after the first's slot":   {func(ms int) sighting { return sighting{led: ms > 200, rank: 1} }, []int{120}},
		"later if another has just begun": {func(ms int) sighting {
			return sighting{led: ms > 400, rank: 1, term: uint64(min(ms/100, 1))}
		}, []int{340}},
		"not during a handover":   {func(ms int) sighting { return sighting{led: ms > 300, wait: vacancy} }, nil},
		"after a failed handover": {func(ms int) sighting { return sighting{led: ms > 500, wait: vacancy} }, []int{400}},
		"not before a heartbeat":  {func(int) sighting { return sighting{wait: firstContact} }, nil},
		"less often when deposed again": {func(ms int) sighting {
			return sighting{led: ms == 420 || ms > 1300, wait: vacancy}
		}, []int{400, 1240}},
	} {
		var e election
		var got []int
		began := time.Now()
		for ms := 0; ms < 2000; ms += 20 {
			if e.step(began.Add(time.Duration(ms)*time.Millisecond), tc.at(ms)) {
				got = append(got, ms)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: campaigns at %v ms, want %v", name, got, tc.want)
		}
	}
}
