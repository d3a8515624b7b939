package cluster

import (
	"bytes"
	"log/slog"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasmactor/wasmactor/internal/machine"
)

// A bench has a machine whose clock can be set, and a host's clock on it.
type bench struct {
	t            *testing.T
	dir          string
	booted       time.Time
	wrong, slept time.Duration
	clock        *loneClock
}

func (r *bench) start() {
	r.clock = newLoneClock(r.dir, slog.New(slog.DiscardHandler), func() time.Duration { return time.Since(r.booted) + r.slept })
}

func (r *bench) pass(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(5 * time.Second) {
		r.clock.check()
	}
	r.clock.check()
}

func (r *bench) restart(down time.Duration, reboot bool) {
	if err := r.clock.note(); err != nil {
		r.t.Fatal(err)
	}
	if time.Sleep(down); reboot {
		text, _ := os.ReadFile(r.clock.path)
		_ = os.WriteFile(r.clock.path, bytes.Replace(text, []byte(`"boot":"`), []byte(`"boot":"earlier`), 1), 0o600)
		r.booted = time.Now()
	}
	r.start()
}

func (r *bench) isOffBy(want time.Duration) {
	r.t.Helper()
	if got := r.clock.now().Sub(time.Now().Add(r.slept)); got != want {
		r.t.Fatalf("the host's clock is off by %s, want %s", got, want)
	}
}

func TestALoneClockFollowsOnlyAStepThatHolds(t *testing.T) {
	const minute, hour, year = time.Minute, time.Hour, 365 * 24 * time.Hour
	for name, story := range map[string]func(*bench){
		"a small step is followed at once": func(r *bench) {
			r.wrong = time.Second
			r.isOffBy(time.Second)
		},
		"seconds ahead, for a minute": func(r *bench) {
			r.wrong = 5 * time.Second
			r.isOffBy(0)
			r.pass(55 * time.Second)
			r.isOffBy(0)
			r.pass(5 * time.Second)
			r.isOffBy(5 * time.Second)
		},
		"years ahead and set right": func(r *bench) {
			r.wrong = 5 * year
			r.pass(59 * minute)
			r.isOffBy(0)
			r.wrong = 0
			r.pass(2 * hour)
			r.isOffBy(0)
		},
		"years ahead for good": func(r *bench) {
			r.wrong = 5 * year
			r.pass(hour)
			r.isOffBy(5 * year)
		},
		"a second step starts again": func(r *bench) {
			r.wrong = year
			r.pass(50 * minute)
			r.wrong = 2 * year
			r.pass(50 * minute)
			r.isOffBy(0)
		},
		"back, and met": func(r *bench) {
			r.wrong = -minute
			r.pass(10 * minute)
			r.isOffBy(-30 * time.Second)
			r.pass(10 * minute)
			r.isOffBy(-minute)
		},
		"suspended for days": func(r *bench) {
			r.slept = 72 * hour
			r.pass(0)
			r.isOffBy(0)
		},
		"days of downtime": func(r *bench) {
			r.restart(72*hour, true)
			r.isOffBy(0)
		},
		"years ahead after a reboot": func(r *bench) {
			r.wrong = 5 * year
			r.restart(minute, true)
			r.isOffBy(-minute)
			r.wrong = 0
			r.pass(minute)
			r.isOffBy(0)
		},
		"years of downtime": func(r *bench) {
			r.restart(2*year, true)
			r.pass(40 * minute)
			r.restart(0, true)
			r.isOffBy(-2 * year)
			r.pass(20 * minute)
			r.isOffBy(0)
		},
		"hours ahead after a restart": func(r *bench) {
			r.wrong = 48 * hour
			r.restart(minute, false)
			if machine.Boot() != "" {
				r.isOffBy(0)
			}
		},
		"behind its journal": func(r *bench) {
			r.clock.reached(time.Now().Add(year))
			r.pass(20 * minute)
			r.isOffBy(year - minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			synctest.Test(t, func(t *testing.T) {
				defer func(restored func() time.Time) { wall = restored }(wall)
				r := &bench{t: t, dir: dir, booted: time.Now()}
				wall = func() time.Time { return time.Now().Add(r.wrong + r.slept) }
				r.start()
				story(r)
			})
		})
	}
}
