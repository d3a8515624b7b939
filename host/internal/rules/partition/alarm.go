package partition

import (
	"maps"
	"math"
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// lookahead is how far ahead a tick searches for the next alarm.
	lookahead = 1000
	// alarmStep is how many alarms one tick handles, so that other work goes on during a flood.
	alarmStep = 1024
)

// alarms is all that memory holds of timers: they stay in their table, in order of time.
type alarms struct {
	floor int64 // None is due earlier.
	next  int64 // When to look again.
}

func (a *alarms) add(due int64) { a.floor, a.next = min(a.floor, due), min(a.next, due) }

// NextTick is when [Partition.Tick] is next needed. Any call may bring it forward.
func (p *Partition) NextTick() int64 {
	next := min(p.alarms.next, p.chores.next)
	if p.entries.Len() > 0 && !p.CommitDue() {
		return min(next, p.openedAt+quietMillis)
	}
	return next
}

// NextAlarm is the earliest time at which any message is due, for a clock that can jump to it.
func (p *Partition) NextAlarm() (due int64, ok bool) {
	p.state.Alarms(p.alarms.floor, math.MaxInt64, func(at int64, _ entry.ID) bool {
		due, ok = at, true
		return false
	})
	return due, ok
}

// Tick does what has become due.
func (p *Partition) Tick() {
	if p.doChores(); p.now < p.alarms.next {
		return
	}
	var due []entry.ID
	step, next := p.newStep(alarmStep), p.now+lookahead
	p.state.Alarms(p.alarms.floor, next, func(at int64, id entry.ID) bool {
		if at > p.now || !step.take() {
			next = at
			return false
		}
		p.state.Message(id) // Read now, so that the step counts its size.
		due = append(due, id)
		return true
	})
	p.alarms = alarms{floor: next, next: next}
	for _, id := range due {
		// An earlier one may have moved it.
		if m := p.state.Message(id); m != nil && m.Due != 0 && m.Due <= p.now {
			p.ring(&m.Message)
		} else if m := p.state.Buried(id); m != nil {
			p.discard(m)
		}
		p.settle()
	}
	for _, typ := range slices.Sorted(maps.Keys(p.loads)) {
		l := p.loads[typ]
		if p.letIn(l); l.behind() && l.out < maxLoad && (l.out == 0 || p.now >= l.sweptAt+lookahead) {
			p.catchUp(typ)
		}
	}
	p.expire()
	p.clearOutbox()
}

func (p *Partition) ring(m *entry.Message) {
	switch m.Place {
	case entry.Scheduled, entry.Queued:
		p.move(m, relocate(m, entry.Queued, 0))
	case entry.Prepared:
		p.checkBack(m)
	case entry.Stashed:
		p.conclude(m, entry.Dead, conflict("stash_expired", "%s stashed it, and did not take it before it expired", m.To))
	case entry.Deferred:
		p.conclude(m, entry.Rejected, conflict("no_reply",
			"%s handled the message and put off its reply, but never gave it; read the actor's state to learn what happened", m.To))
	}
}
