package memhost

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
)

// ErrEndless reports actors that keep each other busy. The host is of no more use after it.
var ErrEndless = errors.New("the actors never come to rest")

var errBackwards = errors.New("the clock cannot go back; give a duration that is not negative")

// Now is the host's time.
func (h *Host) Now() time.Time { return time.UnixMilli(h.now).UTC() }

// Advance moves the clock, in whole milliseconds. It stops at each timer,
// time-out and retry on the way, so that they see the time at which they were due.
func (h *Host) Advance(d time.Duration) error {
	if d < 0 {
		return errBackwards
	}
	work := budget{limit: h.MaxWork, began: h.now}
	for end := h.now + d.Milliseconds(); ; {
		if err := h.settle(&work); err != nil || h.now == end {
			return err
		}
		next := end
		if due, ok := h.owner.NextAlarm(); ok {
			next = min(due, end)
		}
		h.now = next
		h.owner.SetTime(next)
	}
}

// settle does all that is due, with the clock still.
func (h *Host) settle(work *budget) error {
	p := h.owner
	for {
		p.Tick()
		jobs := slices.Clone(p.TakeJobs())
		for i, job := range jobs {
			h.pool(job.Actor.Type).Run(jobs[i : i+1])
			if err := work.spend(job, h.now); err != nil {
				return err
			}
			p.Finish(job)
		}
		commit := p.TakeCommit(partition.Commit{}, false)
		if err := p.Store(&commit); err != nil {
			return err
		}
		h.fetches = append(h.fetches, commit.Fetches...)
		if !h.abandonFetches() && len(jobs) == 0 && p.NextTick() > h.now {
			h.refresh()
			return nil
		}
	}
}

// budget counts effects as well as turns, so that a chain which fans out ends before memory does.
type budget struct {
	limit, spent int
	began        int64
	last         [4]*turn.Job
}

func (b *budget) spend(job *turn.Job, now int64) error {
	if job.Message == nil {
		return nil
	}
	copy(b.last[:], b.last[1:])
	b.last[len(b.last)-1] = job
	if b.spent += 1 + len(job.Result.Effects); b.spent <= b.limit {
		return nil
	}
	var turns []string
	for _, job := range b.last {
		if job != nil {
			turns = append(turns, job.Actor.String()+" "+job.Message.Command)
		}
	}
	advice := "look for a cycle of messages"
	if now > b.began {
		advice = "look for a cycle of messages, or if a timer just ticks that often, advance in shorter steps"
	}
	return fmt.Errorf("%w: one call caused over %d turns and effects while the clock moved %s, ending with %s; %s",
		ErrEndless, b.limit, schedule.FormatDuration(time.Duration(now-b.began)*time.Millisecond), strings.Join(turns, ", "), advice)
}
