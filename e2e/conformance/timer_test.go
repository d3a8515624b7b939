package conformance

import (
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func timersFireOnceAndAreReplaced(t *testing.T, m *Module) {
	a, due := shared.TypeOf(t, m).Fresh(), time.Now().Add(300*time.Millisecond)
	a.Remind("now", 0, "now")
	a.Logs("now")
	a.Remind("past", -time.Hour, "past")
	a.Logs("now", "past")
	a.Send(
		a.Mail("remind", `{"name":"kept","after_ms":100,"value":"replaced"}`),
		a.Mail("remind", `{"name":"dropped","after_ms":100,"value":"forgotten"}`),
		a.Mail("remind", `{"name":"kept","after_ms":300,"value":"replacement"}`),
		a.Mail("forget", `{"name":"dropped"}`),
		a.Mail("forget", `{"name":"never set"}`),
	)
	a.Logs("now", "past", "replacement")
	NotBefore(t, a.Events()[2].Time, due)
	Equal(t, "timers left", len(a.Timers()), 0)
}

func aRepeatingTimerRunsUntilForgotten(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	for _, remind := range []string{
		`{"name":"beat","after_ms":0,"every_ms":50,"value":"tick"}`,
		`{"name":"beat","cron":"* * * * * *","zone":"Asia/Kathmandu","value":"tick"}`,
	} {
		a := k.Fresh()
		a.Ask("remind", remind).Is(200)
		a.AwaitEntries(2)
		ticks := Decode[struct{ Count int }](a.Ask("forget", `{"name":"beat"}`).Is(200)).Count
		a.Remind("end", 1100*time.Millisecond, "end")
		a.Logs(append(slices.Repeat([]any{"tick"}, ticks), "end")...)
	}
}

func cronFollowsItsZone(t *testing.T, m *Module) {
	const day, year = 24 * time.Hour, 366 * 24 * time.Hour
	for _, tc := range []struct {
		cron, zone, layout, wantUTC string
		within                      time.Duration
	}{
		{"30 9 * * *", "", "15:04:05", "09:30:00", day},
		{"0 9 * * *", "Asia/Tokyo", "15:04:05", "00:00:00", day},
		{"0 9 * * *", "Asia/Kathmandu", "15:04:05", "03:15:00", day},
		{"0 7 * * MON", "Asia/Tokyo", "Mon 15:04", "Sun 22:00", 7 * day},
		{"0 12 15 1 *", "America/New_York", "Jan 2 15:04", "Jan 15 17:00", year},
		{"0 12 15 7 *", "America/New_York", "Jan 2 15:04", "Jul 15 16:00", year},
	} {
		a, before := shared.TypeOf(t, m).Fresh(), time.Now()
		a.Ask("remind", ToJSON(Object{"name": "cron", "cron": tc.cron, "zone": tc.zone, "value": 1})).Is(200)
		due := a.Timers()[0].Due
		if due.UTC().Format(tc.layout) != tc.wantUTC || due.Before(before) || time.Until(due) > tc.within {
			t.Errorf("%q in %q is due at %s, want the next %s UTC", tc.cron, tc.zone, due, tc.wantUTC)
		}
	}
}

func aBadTimerFailsItsTurn(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Remind("kept", time.Hour, 1)
	before := a.Timers()
	for fields, cause := range map[string]string{
		`"cron":"every day"`:                       "every day",
		`"cron":"61 * * * *"`:                      "61 * * * *",
		`"cron":"0 0 30 2 *"`:                      "0 0 30 2 *",
		`"cron":"0 9 * * *","zone":"Mars/Olympus"`: "Mars/Olympus",
		`"after_ms":0,"every_ms":-5`:               "interval",
		`"after_ms":9223372036854775807`:           "century",
	} {
		a.Ask("remind", `{"name":"kept","value":2,`+fields+`}`).Fails(500, cause)
	}
	Equal(t, "timers", a.Timers(), before)
}
