package cluster

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

var wall = time.Now

const (
	// maxSkew is how far a host's clock may be from the others'. A journal's time never
	// goes back, so one fast owner would expire keys early and then hold up every timer.
	maxSkew = 5 * time.Second
	// doubt is how long clocks must disagree: reports that were held up look old.
	doubt = time.Second
)

// clock follows the wall clock only while the other hosts agree with that, and otherwise just keeps counting.
// One that was wrong from the start counts from theirs, since tokens are made and expire by it.
type clock struct {
	started time.Time
	offset  atomic.Int64 // The time at started, in Unix nanoseconds.
	known   atomic.Bool  // Whether that is the cluster's time, as it is once the clock has been judged.

	// Only for check.
	note           string
	agreed         bool
	disagreedSince time.Time
}

func newClock() *clock {
	c := &clock{started: time.Now(), note: "its clock has not been compared with another host's yet"}
	c.offset.Store(wall().UnixNano())
	return c
}

func (c *clock) now() time.Time { return time.Unix(0, c.offset.Load()+int64(time.Since(c.started))) }

// check takes the other hosts' wall clocks, and returns why this one may not own, if it may not.
func (c *clock) check(others []int64) (note string) {
	if len(others) == 0 {
		return c.note
	}
	mine, judged := wall().UnixNano(), c.known.Load()
	all := append(others, mine)
	slices.Sort(all)
	lower, upper := time.Duration(mine-all[(len(all)-1)/2]), time.Duration(mine-all[len(all)/2])
	jumped := time.Duration(mine-c.now().UnixNano()).Abs() > maxSkew
	agrees := lower.Abs() <= maxSkew // Of two that differ, the slower does less harm.
	if tie := agrees != (upper.Abs() <= maxSkew); tie && judged {
		agrees = c.note == "" && !jumped
	}
	switch {
	case agrees:
		c.offset.Store(mine - int64(time.Since(c.started)))
		c.note, judged, c.agreed, c.disagreedSince = "", true, true, time.Time{}
	case c.disagreedSince.IsZero():
		c.disagreedSince = time.Now()
	case time.Since(c.disagreedSince) > doubt && (c.note == "" || !judged):
		c.note, judged = fmt.Sprintf("its clock is %s from the other hosts'; set it right, as with NTP", max(lower.Abs(), upper.Abs()).Round(time.Second)), true
	}
	if judged && !c.agreed && lower.Abs() > maxSkew {
		c.offset.Store(mine - int64(lower) - int64(time.Since(c.started)))
	}
	c.known.Store(judged) // Only after the offset.
	return c.note
}
