// Package schedule says when timers fire. Times are Unix milliseconds.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A zone must mean something on a host that has no zone files.

	cron "github.com/netresearch/go-cron"

	"github.com/wasmactor/wasmactor/internal/days"
	"github.com/wasmactor/wasmactor/store/entry"
)

// MaxDelay is the furthest ahead that anything may be set: a century.
const MaxDelay = 100 * 365 * 24 * time.Hour

// Day-of-month and day-of-week combine by "or", as in Unix cron.
var parser = cron.MustNewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.Descriptor | cron.DowOrDom)

// zones holds those loaded so far, of which there are a few hundred.
var zones sync.Map

// Next returns a repeating timer's first tick after now, or 0 if there is none.
// Ticks keep to the timer's grid, so those that were missed are skipped.
func Next(t *entry.Timer, now int64) int64 {
	switch {
	case t.Cron != "":
		next, _ := NextCron(t.Cron, t.Zone, max(now, t.At)) // It was checked when set.
		return next
	case t.Every > 0:
		return t.At + (max(now-t.At, 0)/t.Every+1)*t.Every
	}
	return 0
}

// NextCron returns the first time after now that a cron line names in a zone.
func NextCron(line, zone string, now int64) (int64, error) {
	location, err := load(zone)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time zone; use an IANA name such as Europe/Paris", zone)
	}
	parsed, err := parser.Parse(strings.TrimSpace(line))
	spec, isCron := parsed.(*cron.SpecSchedule)
	if err == nil && (!isCron || strings.Contains(line, "TZ=")) {
		err = errors.New("give an interval or a zone to the timer, not in its line")
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a cron line such as \"30 9 * * MON-FRI\": %w", line, err)
	}
	zoned := *spec
	zoned.Location, zoned.MaxSearchYears = location, 8 // Leap days can be eight years apart.
	next := zoned.Next(time.UnixMilli(now).In(location))
	if end := repeatedUntil(next); !next.IsZero() && next.Before(end) && zoned.Hour&everyHour != everyHour {
		next = zoned.Next(end.Add(-time.Second)) // As in Unix cron, a set hour comes once a day.
	}
	if next.IsZero() {
		return 0, fmt.Errorf("the cron line %q names no day that exists", line)
	}
	return next.UnixMilli(), nil
}

const everyHour = 1<<24 - 1

// repeatedUntil returns when the clocks, last changed before t, stopped repeating times already shown.
func repeatedUntil(t time.Time) time.Time {
	change, _ := t.ZoneBounds()
	_, before := change.Add(-time.Second).In(t.Location()).Zone()
	_, after := t.Zone()
	return change.Add(time.Duration(before-after) * time.Second)
}

func load(zone string) (*time.Location, error) {
	if known, ok := zones.Load(zone); ok {
		return known.(*time.Location), nil
	}
	if zone == "Local" || strings.Contains(zone, "//") || strings.Contains(zone, "./") {
		return nil, errors.New("not the same on every host")
	}
	location, err := time.LoadLocation(zone)
	if err == nil {
		zones.Store(zone, location)
	}
	return location, err
}

// Millis rounds d up, so that nothing fires early.
func Millis(d time.Duration) int64 { return (d + time.Millisecond - 1).Milliseconds() }

// ParseDuration reads a duration of at most [MaxDelay] that is not negative.
func ParseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || d < 0 || d > MaxDelay {
		return 0, cmp.Or(days.Refuse(text), fmt.Errorf("%q is not a duration between zero and a century; write it like 1500ms, 30m or 48h", text))
	}
	return d, nil
}

// FormatDuration is [time.Duration.String] without the trailing zero units.
func FormatDuration(d time.Duration) string {
	text := d.String()
	for _, zero := range []string{"m0s", "h0m"} {
		if strings.HasSuffix(text, zero) {
			text = text[:len(text)-2]
		}
	}
	return text
}

// ParseTime reads RFC 3339.
func ParseTime(text string) (time.Time, error) {
	// RFC 3339 allows lower case and a space for the T, and a query string turns a bare + into a space.
	b := []byte(strings.ToUpper(strings.TrimSpace(text)))
	if n := len(b); n > 19 {
		if b[10] == ' ' {
			b[10] = 'T'
		}
		if b[n-6] == ' ' {
			b[n-6] = '+'
		}
	}
	t, err := time.Parse(time.RFC3339, string(b))
	if err != nil {
		return t, fmt.Errorf("%.100q is not an RFC 3339 time with its zone, such as 2030-01-31T09:30:00.250Z", text)
	}
	return t, nil
}

// FormatTime writes a time as RFC 3339, in UTC.
func FormatTime(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z") }
