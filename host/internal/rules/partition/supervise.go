package partition

import (
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Why an actor stopped, when it was not for a failure of its own.
const (
	reasonEnded         = "stopped"
	reasonDirected      = "stopped_by_parent"
	reasonParentStopped = "parent_stopped"
)

func stoppedProblem(actor abi.Address, a *state.Actor) *problem.Problem {
	return problem.New(problem.Conflict, "stopped", "%s is stopped, and takes no asks until its mailbox is resumed: %s", actor, a.Text)
}

// supervise deals with a tell whose turn failed.
func (p *Partition) supervise(m *entry.Message, failure entry.Outcome) {
	m.Attempts++
	m.Outcome = failure
	switch directive := p.codeOf(m.To).Settings.Directive; directive {
	case abi.Restart:
		p.retry(m)
	case abi.Resume:
		p.conclude(m, entry.Dead, failure)
	case abi.Stop, abi.Escalate:
		p.move(m, relocate(m, entry.Queued, 0))
		if directive == abi.Stop {
			p.stop(m.To, failure.Code, failure.Detail)
		} else {
			p.escalate(m.To, failure)
		}
	}
}

// retry leaves a failed message first in its mailbox until the ladder's next step, if there is one.
func (p *Partition) retry(m *entry.Message) {
	if ladder := p.codeOf(m.To).Settings.Ladder; int(m.Attempts) <= len(ladder) {
		p.move(m, relocate(m, entry.Queued, p.now+ladder[m.Attempts-1]))
	} else {
		p.conclude(m, entry.Dead, m.Outcome)
	}
}

// escalate holds an actor until its parent chooses what to do about a failure.
func (p *Partition) escalate(actor abi.Address, failure entry.Outcome) {
	switch a := p.state.Actor(actor); {
	case a != nil && a.Life != entry.Running:
	case a == nil || a.Parent == nil || a.Parent.Command == "":
		p.stop(actor, failure.Code, failure.Detail)
	default:
		p.emit(&entry.Status{Actor: actor, Life: entry.Escalated, Reason: failure.Code, Text: failure.Detail})
		p.tellParent(actor, a.Parent, failure)
	}
}

func (p *Partition) tellParent(child abi.Address, parent *entry.Parent, failure entry.Outcome) {
	m := &entry.Message{
		ID: p.IDs.Mint(parent.Actor), To: parent.Actor, Command: parent.Command, Body: parent.Body, Time: p.now, Sender: child, Trace: p.cause,
		Notice:   &abi.Notice{Kind: abi.NoticeChildFailed, Code: failure.Code, Detail: failure.Detail},
		Progress: entry.Progress{Place: entry.Queued},
	}
	if head := p.failedHead(child); head != nil {
		m.Cause = new(head.ID)
	}
	p.sendMail(m)
}

func (p *Partition) failedHead(actor abi.Address) *entry.Message {
	if head := p.state.Head(p.state.Actor(actor)); head != nil && head.Attempts > 0 {
		return &head.Message
	}
	return nil
}

// end stops an actor at its own wish, so it wants no more of its timers, watches and answers.
func (p *Partition) end(actor abi.Address) {
	p.stop(actor, reasonEnded, "it stopped itself")
	if p.catalog.Types[actor.Type].Settings.Expiry > 0 {
		p.emit(&entry.Ended{Actor: actor})
	}
	var pending []*state.Message
	p.state.Names(p.state.Actor(actor), "", "", func(m *state.Message) bool {
		pending = append(pending, m)
		return true
	})
	for _, m := range pending {
		p.emit(&entry.Forget{ID: m.ID})
		if strings.HasPrefix(m.Name, watchPrefix) {
			p.send(signal{Kind: entry.SignalUnwatch, From: actor, To: m.Sender})
		} else if strings.HasPrefix(m.Sender.Type, entry.Endpoints) { // The fetch goes on.
			p.entrust(actor, m.Sender, m.Due)
		}
	}
}

// stop stops an actor and its children, and tells its watchers. All keep their mail.
func (p *Partition) stop(actor abi.Address, reason, text string) {
	if a := p.state.Actor(actor); a != nil && a.Life == entry.Stopped {
		return
	}
	p.emit(&entry.Status{Actor: actor, Life: entry.Stopped, Reason: reason, Text: text})
	p.toChildren(actor, signal{Kind: entry.SignalParentStopped})
	told := len(p.signals)
	p.state.Links(p.state.Actor(actor), entry.Watcher, func(watcher abi.Address, notice entry.ID) {
		p.send(signal{Kind: entry.SignalEnded, From: actor, To: watcher, Held: notice, Outcome: entry.Outcome{Code: reason, Detail: text}})
	})
	for _, s := range p.signals[told:] {
		p.emit(&entry.Link{Actor: actor, Other: s.To, Role: entry.Watcher, Remove: true})
	}
}

func (p *Partition) toChildren(parent abi.Address, s signal) {
	p.state.Links(p.state.Actor(parent), entry.Child, func(child abi.Address, _ entry.ID) {
		s.From, s.To = parent, child
		p.send(s)
	})
}

// run lets a halted actor take turns again. The children that waited on it follow the same directive.
func (p *Partition) run(actor abi.Address, directive abi.Directive) {
	if a := p.state.Actor(actor); a != nil && a.Life != entry.Running {
		p.emit(&entry.Status{Actor: actor, Life: entry.Running})
		p.toChildren(actor, signal{Kind: entry.SignalParentResumed, Directive: directive})
	}
	p.wake(actor)
}

// obey carries out a parent's signal.
func (p *Partition) obey(s signal) {
	a := p.state.Actor(s.To)
	switch {
	case a == nil || a.Parent == nil || a.Parent.Actor != s.From:
	case s.Kind == entry.SignalParentStopped:
		p.stop(s.To, reasonParentStopped, fmt.Sprintf("its parent %s stopped", s.From))
	case s.Directive == abi.Stop:
		p.stop(s.To, reasonDirected, fmt.Sprintf("its parent %s stopped it", s.From))
	case a.Life == entry.Running:
	case s.Directive == abi.Escalate:
		p.send(signal{Kind: entry.SignalEscalate, From: s.To, To: s.From, Outcome: entry.Outcome{Code: a.Reason, Detail: a.Text}})
	case s.Kind == entry.SignalDirect, a.Life == entry.Escalated, a.Reason == reasonParentStopped:
		if head := p.failedHead(s.To); head != nil && s.Directive == abi.Resume {
			p.conclude(head, entry.Dead, head.Outcome)
		} else if head != nil && s.Directive == abi.Restart {
			p.retry(head) // By the ladder, or parent and child could fail and restart without pause.
		}
		p.run(s.To, s.Directive)
	}
}
