package partition

import (
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/entry"
)

// accept stores a new message in the place that it names.
func (p *Partition) accept(m *entry.Message) {
	p.emit(entry.Accept{Message: m})
	p.placed(m, &m.Progress)
}

// move gives m new progress. m itself is a stored value, and does not change.
func (p *Partition) move(m *entry.Message, to entry.Move) {
	p.scratch.move = to
	p.scratch.move.ID = m.ID
	p.emit(&p.scratch.move)
	if m.Name != "" && m.Timer != nil && !to.Place.Pending() {
		p.rearm(m)
	}
	p.placed(m, &to.Progress)
}

func (p *Partition) placed(m *entry.Message, progress *entry.Progress) {
	if progress.Due != 0 {
		p.alarms.add(progress.Due)
	}
	switch {
	case progress.Place == entry.Dead:
		p.open.DeadLetters = append(p.open.DeadLetters, DeadLetter{m.ID, m.To, m.Command, progress.Outcome.Code})
	case progress.Place != entry.Queued:
	case strings.HasPrefix(m.To.Type, entry.Topics):
		p.publishMail(m)
	case strings.HasPrefix(m.To.Type, entry.Subscriptions):
		p.sendBack(m)
	default:
		p.wake(m.To)
	}
}

// relocate returns m's progress with another place and due time.
func relocate(m *entry.Message, place entry.Place, due int64) entry.Move {
	to := entry.Move{Progress: m.Progress}
	to.Place, to.Due = place, due
	return to
}

// conclude gives a message its outcome, and tells whoever waits for it.
func (p *Partition) conclude(m *entry.Message, place entry.Place, outcome entry.Outcome) {
	to := relocate(m, place, 0)
	to.Outcome = outcome
	p.move(m, to)

	if callers := p.callers[m.ID]; callers != nil {
		delete(p.callers, m.ID)
		var failure *problem.Problem
		if outcome.Status != problem.OK {
			failure = problemOf(&entry.Message{ID: m.ID, Progress: to.Progress})
		}
		for _, r := range callers {
			p.respond(r, outcome.Reply, failure)
		}
	}
	if m.Asked && m.ReplyTo != nil {
		p.send(signal{Kind: entry.SignalAnswer, From: m.To, To: m.Sender, Held: *m.ReplyTo, Outcome: outcome, Trace: m.Trace})
	}
}

// refuse ends a message that will not succeed. If nobody hears of that, it is a dead letter.
func (p *Partition) refuse(m *entry.Message, outcome entry.Outcome) {
	if m.Asked {
		p.conclude(m, entry.Rejected, outcome)
	} else {
		p.conclude(m, entry.Dead, outcome)
	}
}

// setAside moves a message that has had a turn but no outcome, and lets its callers' later requests go.
func (p *Partition) setAside(m *entry.Message, to entry.Move) {
	p.move(m, to)
	for _, r := range p.callers[m.ID] {
		p.proceed(r)
	}
}

func outcomeOf(failure *problem.Problem) entry.Outcome {
	return entry.Outcome{Status: uint16(failure.Status), Code: failure.Code, Detail: failure.Detail}
}

func conflict(code, format string, args ...any) entry.Outcome {
	return outcomeOf(problem.New(problem.Conflict, code, format, args...))
}

// rearm schedules a repeating timer's next tick, once the last has had its
// turn. So however long that took, at most one tick is ever waiting.
func (p *Partition) rearm(tick *entry.Message) {
	timer := *tick.Timer
	if timer.At = schedule.Next(&timer, p.now); timer.At == 0 {
		return
	}
	p.accept(&entry.Message{
		ID: p.IDs.Mint(tick.To), To: tick.To, Command: tick.Command, Body: tick.Body, Time: p.now, CheckedBy: tick.CheckedBy,
		Sender: tick.Sender, Cause: tick.Cause, Name: tick.Name, Timer: &timer, Trace: p.nextTick(tick),
		Progress: entry.Progress{Place: entry.Scheduled, Due: timer.At},
	})
}
