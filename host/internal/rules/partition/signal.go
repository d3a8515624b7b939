package partition

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Signals from one actor to another are received in the order sent: within the
// commit that sent them, or else by way of the outbox. They do not wait in the
// mailbox, since a stopped actor must still hear its parent.
type signal = entry.Signal

func (p *Partition) send(s signal) {
	if s.Mail == nil && s.Trace == nil {
		s.Trace = p.cause
	}
	p.signals = append(p.signals, s)
}

func (p *Partition) sendMail(m *entry.Message) {
	p.send(signal{Kind: entry.SignalMail, From: m.Sender, To: m.To, Mail: m})
}

func (p *Partition) receive(s signal) {
	p.cause = s.Trace
	switch s.Kind {
	case entry.SignalMail:
		p.deliver(s.Mail)
	case entry.SignalRedeliver:
		p.redeliver(s.Mail)
	case entry.SignalAnswer:
		p.answered(s)
	case entry.SignalWatch:
		p.watched(s)
	case entry.SignalUnwatch:
		p.unlink(s.To, entry.Watcher, s.From)
	case entry.SignalEnded:
		p.notify(s, entry.Awaiting, abi.NoticeEnded)
	case entry.SignalAdopt:
		p.adopt(s)
	case entry.SignalNotAdopted:
		p.notAdopted(s)
	case entry.SignalTrace:
		p.trace(s)
	case entry.SignalEscalate:
		if _, linked := p.state.Linked(p.state.Actor(s.To), entry.Child, s.From); linked { // Or the parent that chose so has been erased.
			p.escalate(s.To, s.Outcome)
		}
	case entry.SignalDirect, entry.SignalParentStopped, entry.SignalParentResumed:
		p.obey(s)
	case entry.SignalErase:
		p.erase(s.To, new(p.newStep(graveStep)))
	case entry.SignalParentErased:
		p.disown(s)
	case entry.SignalChildErased:
		p.childErased(s)
	case entry.SignalStillChild:
		p.stillChild(s)
	}
	p.cause = nil
}

func (p *Partition) unlink(actor abi.Address, role entry.Role, other abi.Address) {
	if _, ok := p.state.Linked(p.state.Actor(actor), role, other); ok {
		p.emit(&entry.Link{Actor: actor, Other: other, Role: role, Remove: true})
	}
}

// deliver never refuses mail for want of room: one full mailbox must not hold up a sender's other mail.
func (p *Partition) deliver(m *entry.Message) {
	switch a := p.state.Actor(m.To); {
	case m.Asked && a != nil && a.Life != entry.Running:
		p.emit(entry.Accept{Message: m})
		p.refuse(m, outcomeOf(stoppedProblem(m.To, a)))
	case a != nil && a.Mailbox.Count > 0 && m.Place == entry.Queued && m.Due == 0 && p.codeOf(m.To) != nil:
		p.emit(entry.Accept{Message: m}) // The mail ahead has woken it, and may be on disk by now.
	default:
		p.accept(m)
	}
}

// answered looks at who the held message waits for: by the time that a
// check-back is answered, its key may have expired and name another message.
func (p *Partition) answered(s signal) {
	switch m := p.state.Message(s.Held); {
	case m == nil:
	case m.Hold != nil && m.Hold.Actor == s.From:
		p.verdict(s.Held, s.Outcome.Reply)
	case m.Sender == s.From:
		p.notify(s, entry.Scheduled, abi.NoticeAnswer)
	}
}

// notify queues the message held for this news, unless something else has already moved it.
func (p *Partition) notify(s signal, heldAt entry.Place, kind abi.NoticeKind) {
	if m := p.state.Message(s.Held); m != nil && m.Place == heldAt {
		to := relocate(&m.Message, entry.Queued, 0)
		to.Notice = &abi.Notice{Kind: kind, Code: s.Outcome.Code, Detail: s.Outcome.Detail, Reply: s.Outcome.Reply}
		to.Trace = s.Trace
		p.move(&m.Message, to)
	}
}

func (p *Partition) watched(s signal) {
	if a := p.state.Actor(s.To); a != nil && a.Life == entry.Stopped {
		p.send(signal{Kind: entry.SignalEnded, From: s.To, To: s.From, Held: s.Held, Outcome: entry.Outcome{Code: a.Reason, Detail: a.Text}})
		return
	}
	p.emit(&entry.Link{Actor: s.To, Other: s.From, Role: entry.Watcher, Notice: s.Held})
}
