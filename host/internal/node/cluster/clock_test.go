package cluster

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAClockIsTrustedOnlyWhileOtherHostsAgreeWithIt(t *testing.T) {
	type moment struct {
		own    time.Duration
		others []time.Duration
		owns   bool
	}
	const hour = time.Hour
	for name, moments := range map[string][]moment{
		"alone":                      {{0, nil, false}},
		"a little apart":             {{2 * time.Second, []time.Duration{0, -time.Second}, true}},
		"fast":                       {{hour, []time.Duration{0, 0}, false}},
		"slow":                       {{-hour, []time.Duration{0, 0}, false}},
		"between two wrong ones":     {{0, []time.Duration{hour, -hour}, true}},
		"the slower of two":          {{0, []time.Duration{hour}, true}},
		"the faster of two":          {{hour, []time.Duration{0}, false}},
		"left with a slow one":       {{0, []time.Duration{0, -hour}, true}, {0, []time.Duration{-hour}, true}},
		"slow and left with one":     {{-hour, []time.Duration{0, 0}, false}, {-hour, []time.Duration{0}, false}},
		"jumps beside one":           {{0, []time.Duration{0}, true}, {hour, []time.Duration{0}, false}},
		"jumps and is set right":     {{0, []time.Duration{0, 0}, true}, {hour, []time.Duration{0, 0}, false}, {0, []time.Duration{0, 0}, true}},
		"is set right with the rest": {{0, []time.Duration{0, 0}, true}, {hour, []time.Duration{hour, hour}, true}},
	} {
		synctest.Test(t, func(t *testing.T) {
			defer func(restored func() time.Time) { wall = restored }(wall)
			c, trusted := newClock(), time.Duration(0)
			for i, m := range moments {
				wall = func() time.Time { return time.Now().Add(m.own) }
				var note string
				for range 3 {
					var others []int64
					for _, skew := range m.others {
						others = append(others, time.Now().Add(skew).UnixNano())
					}
					if note = c.check(others); m.owns {
						trusted = m.own
					}
					if got := time.Until(c.now()); got != trusted {
						t.Errorf("%s, moment %d: journals get a time that is %s ahead, not %s", name, i, got, trusted)
					}
					time.Sleep(doubt)
				}
				if (note == "") != m.owns {
					t.Errorf("%s, moment %d: the note is %q", name, i, note)
				}
			}
		})
	}
}

func TestAClockThatStartsWrongCountsFromTheOthers(t *testing.T) {
	for _, wrong := range []time.Duration{48 * time.Hour, -48 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			defer func(restored func() time.Time) { wall = restored }(wall)
			wall = func() time.Time { return time.Now().Add(wrong) }
			c := newClock()
			for range 4 {
				note := c.check([]int64{time.Now().UnixNano(), time.Now().UnixNano()})
				if off := time.Until(c.now()); note == "" || c.known.Load() && off != 0 {
					t.Errorf("a clock that starts %s wrong passes for the cluster's while %s off, with the note %q", wrong, off, note)
				}
				time.Sleep(doubt)
			}
			if !c.known.Load() {
				t.Errorf("a clock that starts %s wrong never learns the time", wrong)
			}
		})
	}
}
