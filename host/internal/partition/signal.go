package partition

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A signal is the only way in which one actor touches another. Signals are
// received in the order sent, within the commit that sent them, and do not
// wait in the mailbox: a stopped actor must still hear its parent.
type signal struct {
	kind     signalKind
	from, to abi.Address

	mail      *entry.Message
	message   entry.ID // That the receiver of an answer, or a watcher, holds.
	outcome   entry.Outcome
	parent    *entry.Parent
	directive abi.Directive
}

type signalKind uint8

const (
	signalMail signalKind = iota
	signalAnswer
	signalWatch
	signalUnwatch
	signalEnded
	signalAdopt
	signalAdopted
	signalDirect
	signalEscalate
	signalParentStopped
	signalParentResumed
)

func (p *Partition) send(s signal) { p.signals = append(p.signals, s) }

func (p *Partition) receive(s signal) {
	switch s.kind {
	case signalMail:
		p.deliver(s.mail)
	case signalAnswer:
		p.answered(s)
	case signalWatch:
		p.watched(s)
	case signalUnwatch:
		if _, ok := p.state.Linked(p.state.Actor(s.to), entry.Watcher, s.from); ok {
			p.emit(&entry.Link{Actor: s.to, Other: s.from, Role: entry.Watcher, Remove: true})
		}
	case signalEnded:
		p.notify(s, entry.Awaiting, abi.NoticeEnded)
	case signalAdopt:
		p.adopt(s)
	case signalAdopted:
		p.adopted(s)
	case signalEscalate:
		p.escalate(s.to, s.outcome)
	case signalDirect, signalParentStopped, signalParentResumed:
		p.obey(s)
	}
}

// deliver never refuses mail for want of room: one full mailbox must not hold up a sender's other mail.
func (p *Partition) deliver(m *entry.Message) {
	if a := p.state.Actor(m.To); m.Asked && a != nil && a.Life != entry.Running {
		p.emit(entry.Accept{Message: m})
		p.refuse(m, outcomeOf(stoppedProblem(m.To, a)))
		return
	}
	p.accept(m)
}

func (p *Partition) answered(s signal) {
	if m := p.state.Message(s.message); m != nil && m.Hold != nil {
		p.verdict(s.message, s.outcome.Reply)
		return
	}
	p.notify(s, entry.Scheduled, abi.NoticeAnswer)
}

// notify queues the message held for this news, unless something else has already moved it.
func (p *Partition) notify(s signal, heldAt entry.Place, kind abi.NoticeKind) {
	if m := p.state.Message(s.message); m != nil && m.Place == heldAt {
		to := relocate(&m.Message, entry.Queued, 0)
		to.Notice = &abi.Notice{Kind: kind, Code: s.outcome.Code, Detail: s.outcome.Detail, Reply: s.outcome.Reply}
		p.move(&m.Message, to)
	}
}

func (p *Partition) watched(s signal) {
	if a := p.state.Actor(s.to); a != nil && a.Life == entry.Stopped {
		p.send(signal{kind: signalEnded, from: s.to, to: s.from, message: s.message, outcome: entry.Outcome{Code: a.Reason, Detail: a.Text}})
		return
	}
	p.emit(&entry.Link{Actor: s.to, Other: s.from, Role: entry.Watcher, Notice: s.message})
}
