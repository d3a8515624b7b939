package cluster

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// tolerance is how far the wall clock may stray before it counts as having stepped.
	tolerance = time.Second
	// A step forward of up to smallStep is followed at once: time servers make such, on some machines twice a minute.
	smallStep = time.Minute
	// A larger one must hold first. Up to longestPause it is most likely true, as after a virtual machine was paused.
	longestPause                  = 30 * 24 * time.Hour
	shortProbation, longProbation = time.Minute, time.Hour
	// While the wall clock is behind, this one loses a part in slew.
	slew = 20
	// longestDowntime is the longest that is believed at once, when the host starts.
	longestDowntime = 3 * 365 * 24 * time.Hour

	clockBeat, noteEvery = 250 * time.Millisecond, time.Minute
	clockFile            = "clock.json"
)

// loneClock is a standalone host's, which has only the time that passes to check the wall clock by. What a journal has been
// told cannot be taken back, so a step forward must first hold for a while. After a step back it goes on counting, or no timer would fire.
type loneClock struct {
	started time.Time
	offset  atomic.Int64 // The time at started, in Unix nanoseconds.
	stepped atomic.Bool  // Since the last note.
	path    string
	log     *slog.Logger
	uptime  func() time.Duration

	mu                  sync.Mutex
	last                clockNote
	lastAge, lastUptime time.Duration // The first is since started.
}

// clockNote is one check. Kept in the data directory, it lets the next process go on from there.
type clockNote struct {
	Time time.Time `json:"time"`
	// The wall clock has been Ahead by about so much, for Held.
	Ahead int64 `json:"wall_ahead_ns"`
	Held  int64 `json:"held_ns"`
}

func newLoneClock(dir string, log *slog.Logger, uptime func() time.Duration) *loneClock {
	c := &loneClock{started: time.Now(), path: filepath.Join(dir, clockFile), log: log, uptime: uptime, lastUptime: uptime()}
	now := wall().Round(0)
	c.last.Time = now
	var before clockNote
	if text, _ := os.ReadFile(c.path); json.Unmarshal(text, &before) == nil && !before.Time.IsZero() {
		c.last = before.carriedTo(now)
	}
	c.offset.Store(c.last.Time.UnixNano())
	if was := time.Duration(c.last.Ahead); !c.check() && was > 0 {
		c.announce(was)
	}
	return c
}

// carriedTo returns the note that a start goes on from, given what the wall clock says then.
func (n clockNote) carriedTo(told time.Time) clockNote {
	switch down := told.Sub(n.Time.Add(time.Duration(n.Ahead))); {
	case n.Ahead > 0 && down >= -tolerance && down <= longestDowntime: // The step still stands.
		return clockNote{Time: n.Time.Add(down), Ahead: n.Ahead, Held: n.Held + int64(down)}
	case told.Sub(n.Time) > longestDowntime:
		return clockNote{Time: n.Time}
	}
	return clockNote{Time: told}
}

func (c *loneClock) now() time.Time {
	told, counted := wall().Round(0), c.counted()
	if told.Sub(counted).Abs() <= tolerance {
		return told
	}
	c.check() // A machine that has just woken must not stamp its first command with the time at which it slept.
	return c.counted()
}

func (c *loneClock) counted() time.Time {
	return time.Unix(0, c.offset.Load()+int64(time.Since(c.started)))
}

// reached takes a journal's time, below which the clock must not count.
func (c *loneClock) reached(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if behind := at.Sub(c.counted()); behind > tolerance {
		c.offset.Add(int64(behind))
	}
}

// check reports whether the wall clock stands otherwise than at the last.
func (c *loneClock) check() (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	told, age, uptime := wall().Round(0), time.Since(c.started), c.uptime()
	passed, counted := uptime-c.lastUptime, time.Unix(0, c.offset.Load()+int64(age))
	if suspended := passed - (age - c.lastAge); suspended > tolerance {
		counted = counted.Add(min(suspended, max(told.Sub(counted), 0)))
	}
	ahead, was, held := told.Sub(counted), time.Duration(c.last.Ahead), time.Duration(c.last.Held)+passed
	if changed = (ahead-was).Abs() > smallStep || was == 0 && ahead < -tolerance; changed {
		held = 0
	}
	switch {
	case ahead >= -tolerance && ahead <= smallStep, ahead > 0 && held >= probation(ahead):
		counted, ahead, held, changed = told, 0, 0, was != 0
	case ahead < 0:
		lost := min(passed, age-c.lastAge) / slew
		counted, ahead = counted.Add(-lost), ahead+lost
	}
	c.offset.Store(counted.UnixNano() - int64(age))
	c.last, c.lastAge, c.lastUptime = clockNote{counted, int64(ahead), int64(held)}, age, uptime
	if changed {
		c.stepped.Store(true)
		c.announce(ahead)
	}
	return changed
}

func probation(step time.Duration) time.Duration {
	if step <= longestPause {
		return shortProbation
	}
	return longProbation
}

func (c *loneClock) announce(ahead time.Duration) {
	switch {
	case ahead > 0:
		c.log.Warn("the machine's clock has jumped ahead, and is followed only once that has held; "+
			"if it is right and cannot wait, stop the host and delete "+c.path, "by", ahead.Round(time.Second), "after", probation(ahead))
	case ahead < 0:
		c.log.Warn("the machine's clock is behind the host's, which cannot go back, and so runs slow until they meet", "by", -ahead.Round(time.Second))
	default:
		c.log.Info("the host follows the machine's clock again")
	}
}

// keep checks the clock until ctx ends. It notes nothing in a directory that the host has yet to serve from.
func (c *loneClock) keep(ctx context.Context, serving func() bool) {
	var notedAt time.Time
	for due, served, running := false, false, true; running; {
		running = nudge.Sleep(ctx, clockBeat, nil)
		c.check()
		due, served = c.stepped.Swap(false) || due || time.Since(notedAt) > noteEvery, served || serving()
		if served && (due || !running) {
			due, notedAt = c.note() != nil, time.Now()
		}
	}
}

// note is not synced: without one, the next start believes the wall clock.
func (c *loneClock) note() error {
	c.mu.Lock()
	text, _ := json.Marshal(c.last) // Text and numbers cannot fail.
	c.mu.Unlock()
	if err := os.WriteFile(c.path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(c.path+".new", c.path)
}
