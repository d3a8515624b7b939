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

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// tolerance is the largest step of the wall clock that is followed at once.
	tolerance = time.Second
	// A larger step forward must hold for a 24th of its size, within these.
	shortestProbation, longestProbation = time.Minute, time.Hour
	// While the wall clock is behind, this one loses a part in slew.
	slew = 20
	// longestDowntime is the longest that is believed at once, after the machine has been off.
	longestDowntime = 300 * 24 * time.Hour

	clockBeat, noteEvery = 250 * time.Millisecond, time.Minute
	clockFile            = "clock.json"
)

// loneClock is a standalone host's, which has only the time that passes to check the wall clock by. What a journal has been
// told cannot be taken back, so a step forward must first hold for a while. After a step back it goes on counting, or no timer would fire.
type loneClock struct {
	started time.Time
	offset  atomic.Int64 // The time at started, in Unix nanoseconds.
	path    string
	log     *slog.Logger
	uptime  func() time.Duration

	mu      sync.Mutex
	last    clockNote
	lastAge time.Duration // Since started.
}

// clockNote is one check. Kept in the data directory, it lets the next process go on from there.
type clockNote struct {
	Time   time.Time `json:"time"`
	Boot   string    `json:"boot"`
	Uptime int64     `json:"uptime_ns"`
	// The wall clock has been Ahead by about so much, for Held.
	Ahead int64 `json:"wall_ahead_ns"`
	Held  int64 `json:"held_ns"`
}

func newLoneClock(dir string, log *slog.Logger, uptime func() time.Duration) *loneClock {
	c := &loneClock{started: time.Now(), path: filepath.Join(dir, clockFile), log: log, uptime: uptime}
	now := wall().Round(0)
	c.last = clockNote{Time: now, Boot: machine.Boot(), Uptime: int64(uptime())}
	var before clockNote
	if text, _ := os.ReadFile(c.path); json.Unmarshal(text, &before) == nil && !before.Time.IsZero() && before.Time.Before(now) {
		if down := time.Duration(c.last.Uptime - before.Uptime); before.Boot == c.last.Boot && before.Boot != "" && down >= 0 {
			c.last.Time, c.last.Ahead, c.last.Held = before.Time.Add(min(down, now.Sub(before.Time))), before.Ahead, before.Held+int64(down)
		} else if now.Sub(before.Time) > longestDowntime {
			c.last.Time, c.last.Ahead, c.last.Held = before.Time, before.Ahead, before.Held
		}
	}
	c.offset.Store(c.last.Time.UnixNano())
	if was := time.Duration(c.last.Ahead); !c.check() && was > 0 {
		c.announce(was)
	}
	return c
}

func (c *loneClock) now() time.Time {
	told, counted := wall().Round(0), time.Unix(0, c.offset.Load()+int64(time.Since(c.started)))
	if told.Sub(counted).Abs() <= tolerance {
		return told
	}
	return counted
}

// reached takes a journal's time, below which the clock must not count.
func (c *loneClock) reached(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if behind := at.Sub(c.now()); behind > tolerance {
		c.offset.Add(int64(behind))
	}
}

// check reports whether the wall clock stands otherwise than at the last.
func (c *loneClock) check() (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	told, age, uptime := wall().Round(0), time.Since(c.started), int64(c.uptime())
	passed, counted := time.Duration(uptime-c.last.Uptime), time.Unix(0, c.offset.Load()+int64(age))
	if suspended := passed - (age - c.lastAge); suspended > tolerance {
		counted = counted.Add(min(suspended, max(told.Sub(counted), 0)))
	}
	ahead, was, held := told.Sub(counted), time.Duration(c.last.Ahead), time.Duration(c.last.Held)+passed
	if changed = (ahead - was).Abs() > tolerance; changed {
		held = 0
	}
	switch {
	case ahead.Abs() <= tolerance, ahead > 0 && held >= probation(ahead):
		counted, ahead, held, changed = told, 0, 0, was != 0
	case ahead < 0:
		lost := min(passed, age-c.lastAge) / slew
		counted, ahead = counted.Add(-lost), ahead+lost
	}
	c.offset.Store(counted.UnixNano() - int64(age))
	c.last.Time, c.last.Uptime, c.last.Ahead, c.last.Held, c.lastAge = counted, uptime, int64(ahead), int64(held), age
	if changed {
		c.announce(ahead)
	}
	return changed
}

func probation(step time.Duration) time.Duration {
	return min(max(step/24, shortestProbation), longestProbation)
}

func (c *loneClock) announce(ahead time.Duration) {
	switch {
	case ahead > 0:
		c.log.Warn("the machine's clock has jumped ahead, and is followed only once that has held; "+
			"if it is right and cannot wait, stop the host and delete "+c.path, "by", ahead.Round(time.Second), "after", probation(ahead).Round(time.Second))
	case ahead < 0:
		c.log.Warn("the machine's clock is behind the host's, which cannot go back, and so runs slow until they meet", "by", -ahead.Round(time.Second))
	default:
		c.log.Info("the host follows the machine's clock again")
	}
}

// keep checks the clock until ctx ends. It notes nothing in a directory that the host has yet to serve from.
func (c *loneClock) keep(ctx context.Context, serving func() bool) {
	var notedAt time.Time
	for due, served, running := true, false, true; running; {
		running = nudge.Sleep(ctx, clockBeat, nil)
		due, served = c.check() || due || time.Since(notedAt) > noteEvery, served || serving()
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
