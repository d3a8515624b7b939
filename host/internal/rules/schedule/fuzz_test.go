package schedule_test

import (
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// FuzzCron requires a tick that lies ahead, and that is the same from any moment before it.
func FuzzCron(f *testing.F) {
	zones := []string{"", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "America/Havana", "Asia/Kathmandu"}
	const from, minutes = 1_798_761_600_000, 20 * 365 * 24 * 60 // From 2027.
	for n, line := range []string{"30 2 * * *", "*/15 0-3 * * SUN", "@daily", "5 15 2 1-7 4,10 0", "0 0 29 2 *", "0 * * * *"} {
		f.Add(line, uint8(n), uint32(n*80_000), uint8(200))
	}
	f.Fuzz(func(t *testing.T, line string, nthZone uint8, minute uint32, part uint8) {
		zone, now := zones[int(nthZone)%len(zones)], from+int64(minute%minutes)*60_000+int64(part)
		var next int64
		var err error
		if fuzz.InProportion(t, len(line), func() { next, err = schedule.NextCron(line, zone, now) }); err != nil {
			return
		}
		later := now + (next-now-1)*int64(part)/255
		if again, err := schedule.NextCron(line, zone, later); next <= now || err != nil || again != next {
			t.Errorf("%q in %q: after %s comes %s, but after %s comes %s, %v", line, zone,
				schedule.FormatTime(now), schedule.FormatTime(next), schedule.FormatTime(later), schedule.FormatTime(again), err)
		}
	})
}

func FuzzDurationAndTime(f *testing.F) {
	f.Add(schedule.FormatDuration(90 * time.Minute))
	f.Add(schedule.FormatTime(1_800_000_000_250))
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := schedule.ParseDuration(text); err == nil {
			if again, err := schedule.ParseDuration(schedule.FormatDuration(d)); err != nil || again != d {
				t.Errorf("%v comes back as %v, %v", d, again, err)
			}
		}
		if at, err := schedule.ParseTime(text); err == nil && at.UTC().Year() >= 0 && at.UTC().Year() <= 9999 {
			if again, err := schedule.ParseTime(schedule.FormatTime(at.UnixMilli())); err != nil || again.UnixMilli() != at.UnixMilli() {
				t.Errorf("%v comes back as %v, %v", at, again, err)
			}
		}
	})
}
