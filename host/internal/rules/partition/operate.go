package partition

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// What an operator can do to mail. Each needs a [Partition.Barrier] before its caller is answered.

func (p *Partition) find(id entry.ID) (*state.Message, *problem.Problem) {
	m := p.state.Message(id)
	if m == nil || p.expired(m) {
		return nil, problem.New(problem.NotFound, "unknown_message",
			"there is no message %s: it was never accepted, or it finished too long ago to be remembered", id)
	}
	return m, nil
}

// Cancel withdraws a message that has not been handled. Doing so again changes nothing.
func (p *Partition) Cancel(id entry.ID) *problem.Problem {
	m, missing := p.find(id)
	switch {
	case missing != nil:
		return missing
	case m.Place.Pending():
		p.cancel(&m.Message)
		p.settle()
	case m.Place != entry.Cancelled:
		return problem.New(problem.Conflict, "already_handled", "message %s has had its turn, so it is too late to cancel it", id)
	}
	return nil
}

func (p *Partition) cancel(m *entry.Message) {
	p.conclude(m, entry.Cancelled, conflict("cancelled", "the message was cancelled before it was handled"))
	p.wake(m.To)
}

// Resume lets a stopped or retrying actor try its mail again, now.
func (p *Partition) Resume(actor abi.Address) {
	if head := p.failedHead(actor); head != nil && head.Due != 0 {
		p.move(head, relocate(head, entry.Queued, 0))
	}
	p.run(actor, 0)
	p.settle()
}

// Skip makes an actor's first message a dead letter, and lets the actor go on.
func (p *Partition) Skip(actor abi.Address) {
	if head := p.state.Head(p.state.Actor(actor)); head != nil {
		outcome := head.Outcome
		if head.Attempts == 0 {
			outcome = conflict("skipped", "an operator skipped it")
		}
		p.conclude(&head.Message, entry.Dead, outcome)
	}
	p.run(actor, 0)
	p.settle()
}

// DeadLetterAction is what can be done with a dead letter.
type DeadLetterAction uint8

// The actions.
const (
	Redrive DeadLetterAction = iota // Queue it again, as a tell, behind the actor's other mail.
	Drop                            // Let it expire like any finished message.
)

// Dispose redrives or drops a dead letter.
func (p *Partition) Dispose(id entry.ID, action DeadLetterAction) *problem.Problem {
	m, missing := p.find(id)
	switch {
	case missing != nil:
		return missing
	case m.Place != entry.Dead:
		return problem.New(problem.NotFound, "not_a_dead_letter", "message %s is not a dead letter: it is %s", id, statusOf(m.Place))
	case action == Redrive && p.undeliverable(&m.Message) != nil:
		return p.undeliverable(&m.Message)
	case action == Redrive && m.Hold != nil:
		p.release(&m.Message) // This commits it, and its delay may not be over.
	case action == Redrive:
		p.move(&m.Message, entry.Move{Progress: entry.Progress{Place: entry.Queued}})
	default:
		to := relocate(&m.Message, entry.Cancelled, 0)
		if to.Outcome.Status == problem.Failed { // Which would free its key for another try.
			to.Outcome.Status = problem.Conflict
		}
		p.move(&m.Message, to)
	}
	p.settle()
	return nil
}

// Filter selects dead letters. An empty field matches all.
type Filter struct{ Type, ID, Command, Code string }

func (f Filter) matches(m *state.Message) bool {
	is := func(wanted, found string) bool { return wanted == "" || wanted == found }
	return is(f.Type, m.To.Type) && is(f.ID, m.To.ID) && is(f.Command, m.Command) && is(f.Code, m.Outcome.Code)
}

// deadLetterStep is how many dead letters one call looks at.
const deadLetterStep = 1024

// deadLetters visits some of the matches in [from, to), until visit returns
// false, and returns where to go on from: to, once there are no more.
func (p *Partition) deadLetters(f Filter, from, to string, visit func(cursor string, m *state.Message) bool) (next string) {
	step, next := p.newStep(deadLetterStep), to
	p.state.DeadLetters(from, func(cursor string, m *state.Message) bool {
		if cursor >= to || !step.take() || f.matches(m) && !p.state.IsBuried(m) && !visit(cursor, m) {
			next = min(cursor, to)
			return false
		}
		return true
	})
	return next
}

// End is a cursor past every dead letter that exists now.
func (p *Partition) End() string { return p.state.DeadLetterEnd() }

// DisposeSome takes one step through the dead letters in [from, to), oldest first.
func (p *Partition) DisposeSome(f Filter, action DeadLetterAction, from, to string) (count int, next string) {
	var ids []entry.ID
	next = p.deadLetters(f, from, to, func(_ string, m *state.Message) bool {
		ids = append(ids, m.ID)
		return true
	})
	for _, id := range ids {
		if p.Dispose(id, action) == nil {
			count++
		}
	}
	return count, next
}
