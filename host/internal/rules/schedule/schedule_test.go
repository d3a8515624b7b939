package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestARepeatingTimerKeepsItsGridAndSkipsWhatItMissed(t *testing.T) {
	for now, want := range map[int64]int64{0: 1300, 1000: 1300, 1299: 1300, 1300: 1600, 90_000: 90_100} {
		if got := schedule.Next(&entry.Timer{At: 1000, Every: 300}, now); got != want {
			t.Errorf("at %d the next tick is %d, want %d", now, got, want)
		}
	}
	if got := schedule.Next(&entry.Timer{At: 1000}, 1000); got != 0 {
		t.Errorf("a one-shot timer fires again at %d", got)
	}
}

func TestCronTicks(t *testing.T) {
	for name, tc := range map[string]struct{ line, zone, from, want string }{
		"in UTC by default":         {"30 9 * * *", "", "2030-01-01T09:30:00Z", "2030-01-02T09:30 2030-01-03T09:30"},
		"in a zone":                 {" 0 9 * * mon-fri ", "Asia/Kolkata", "2030-01-04T00:00:00Z", "2030-01-04T03:30 2030-01-07T03:30"},
		"with seconds":              {"0 */2 * * * *", "", "2030-01-01T00:00:01Z", "2030-01-01T00:02 2030-01-01T00:04"},
		"by name":                   {"@monthly", "", "2030-01-15T00:00:00Z", "2030-02-01T00:00 2030-03-01T00:00"},
		"Sunday as 7":               {"0 0 * * 7", "", "2030-01-01T00:00:00Z", "2030-01-06T00:00 2030-01-13T00:00"},
		"day of month or week":      {"0 0 5 * MON", "", "2030-01-01T00:00:00Z", "2030-01-05T00:00 2030-01-07T00:00"},
		"leap days":                 {"0 0 29 2 *", "", "2096-03-01T00:00:00Z", "2104-02-29T00:00 2108-02-29T00:00"},
		"an hour that is skipped":   {"30 2 * * *", "Europe/Paris", "2030-03-30T12:00:00Z", "2030-03-31T01:30 2030-04-01T00:30"},
		"an hour that comes twice":  {"30 2 * * *", "Europe/Paris", "2030-10-26T12:00:00Z", "2030-10-27T00:30 2030-10-28T01:30"},
		"each hour, as one repeats": {"30 * * * *", "Europe/Paris", "2030-10-27T00:00:00Z", "2030-10-27T00:30 2030-10-27T01:30"},
	} {
		from, _ := time.Parse(time.RFC3339, tc.from)
		timer, now := &entry.Timer{Cron: tc.line, Zone: tc.zone}, from.UnixMilli()
		var got []string
		for range 2 {
			now = schedule.Next(timer, now)
			got = append(got, schedule.FormatTime(now)[:16])
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestABadCronLineOrZoneIsNamed(t *testing.T) {
	for _, tc := range []struct{ line, zone, want string }{
		{"", "", "not a cron line"},
		{"61 * * * *", "", `"61 * * * *" is not a cron line`},
		{"@every 1s", "", "give an interval"},
		{"TZ=UTC * * * * *", "", "give an interval or a zone"},
		{"0 0 30 2 *", "", "no day that exists"},
		{"* * * * *", "Mars/Olympus", `"Mars/Olympus" is not a time zone`},
		{"* * * * *", "Local", "not a time zone"},
	} {
		if _, err := schedule.NextCron(tc.line, tc.zone, 0); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%q in %q: got %v, want %q", tc.line, tc.zone, err, tc.want)
		}
	}
}

func TestDurations(t *testing.T) {
	for _, text := range []string{"0s", "250ms", "1.5s", "10s", "30m", "1m10s", "2h", "1h30m", "10h"} {
		if d, err := schedule.ParseDuration(text); err != nil || schedule.FormatDuration(d) != text {
			t.Errorf("%s comes back as %s, %v", text, schedule.FormatDuration(d), err)
		}
	}
	for _, text := range []string{"", "5", "-1s", "soon", "900000h"} {
		if d, err := schedule.ParseDuration(text); err == nil {
			t.Errorf("%q passes for %s", text, d)
		}
	}
}
