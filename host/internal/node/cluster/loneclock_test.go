package cluster

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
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

func (r *bench) restart(down time.Duration) {
	if err := r.clock.note(); err != nil {
		r.t.Fatal(err)
	}
	time.Sleep(down)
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
		"a time server's step is followed at once": func(r *bench) {
			r.wrong = 5 * time.Second
			r.isOffBy(5 * time.Second)
		},
		"a virtual machine paused for a weekend, whose clock then drifts": func(r *bench) {
			r.wrong = 72 * hour
			r.isOffBy(0)
			r.pass(30 * time.Second)
			r.wrong += 3 * time.Second
			r.pass(25 * time.Second)
			r.isOffBy(0)
			r.pass(5 * time.Second)
			r.isOffBy(r.wrong)
		},
		"a slow clock that is stepped twice a minute": func(r *bench) {
			for range 100 {
				r.wrong += 3 * time.Second
				r.pass(30 * time.Second)
			}
			r.isOffBy(r.wrong)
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
			r.isOffBy(0)
		},
		"off for a year": func(r *bench) {
			r.restart(year)
			r.isOffBy(0)
		},
		"stopped while its virtual machine was paused": func(r *bench) {
			r.wrong = 8 * hour
			r.restart(minute)
			r.isOffBy(8 * hour)
		},
		"years ahead at a start": func(r *bench) {
			r.wrong = 5 * year
			r.restart(minute)
			r.isOffBy(-minute)
			r.wrong = 0
			r.pass(minute)
			r.isOffBy(0)
		},
		"off for five years": func(r *bench) {
			r.restart(5 * year)
			r.pass(40 * minute)
			r.restart(10 * minute)
			r.isOffBy(-5 * year)
			r.pass(10 * minute)
			r.isOffBy(0)
		},
		"a restart does not make it believe a step": func(r *bench) {
			r.wrong = year
			r.pass(minute)
			r.restart(minute)
			r.isOffBy(0)
		},
		"set right while it is stopped": func(r *bench) {
			r.wrong = year
			r.pass(minute)
			r.wrong = 0
			r.restart(48 * hour)
			r.isOffBy(0)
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
