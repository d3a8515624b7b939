package partition

import (
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/problem"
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
	switch directive := p.catalog.Types[m.To.Type].Settings.Directive; directive {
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
	if ladder := p.catalog.Types[m.To.Type].Settings.Ladder; int(m.Attempts) <= len(ladder) {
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
		ID: p.IDs.Mint(parent.Actor), To: parent.Actor, Command: parent.Command, Body: parent.Body, Time: p.now, Sender: child,
		Notice:   &abi.Notice{Kind: abi.NoticeChildFailed, Code: failure.Code, Detail: failure.Detail},
		Progress: entry.Progress{Place: entry.Queued},
	}
	if head := p.failedHead(child); head != nil {
		m.Cause = new(head.ID)
	}
	p.send(signal{kind: signalMail, mail: m})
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
	var pending []*state.Message
	p.state.Names(p.state.Actor(actor), "", "", func(m *state.Message) bool {
		pending = append(pending, m)
		return true
	})
	for _, m := range pending {
		p.emit(&entry.Forget{ID: m.ID})
		if strings.HasPrefix(m.Name, watchPrefix) {
			p.send(signal{kind: signalUnwatch, from: actor, to: m.Sender})
		}
	}
}

// stop stops an actor and its children, and tells its watchers. All keep their mail.
func (p *Partition) stop(actor abi.Address, reason, text string) {
	if a := p.state.Actor(actor); a != nil && a.Life == entry.Stopped {
		return
	}
	p.emit(&entry.Status{Actor: actor, Life: entry.Stopped, Reason: reason, Text: text})
	p.toChildren(actor, signal{kind: signalParentStopped})
	told := len(p.signals)
	p.state.Links(p.state.Actor(actor), entry.Watcher, func(watcher abi.Address, notice entry.ID) {
		p.send(signal{kind: signalEnded, from: actor, to: watcher, message: notice, outcome: entry.Outcome{Code: reason, Detail: text}})
	})
	for _, s := range p.signals[told:] {
		p.emit(&entry.Link{Actor: actor, Other: s.to, Role: entry.Watcher, Remove: true})
	}
}

func (p *Partition) toChildren(parent abi.Address, s signal) {
	p.state.Links(p.state.Actor(parent), entry.Child, func(child abi.Address, _ entry.ID) {
		s.from, s.to = parent, child
		p.send(s)
	})
}

// run lets a halted actor take turns again. The children that waited on it follow the same directive.
func (p *Partition) run(actor abi.Address, directive abi.Directive) {
	if a := p.state.Actor(actor); a != nil && a.Life != entry.Running {
		p.emit(&entry.Status{Actor: actor, Life: entry.Running})
		p.toChildren(actor, signal{kind: signalParentResumed, directive: directive})
	}
	p.wake(actor)
}

// obey carries out a parent's signal.
func (p *Partition) obey(s signal) {
	a := p.state.Actor(s.to)
	switch {
	case a == nil || a.Parent == nil || a.Parent.Actor != s.from:
	case s.kind == signalParentStopped:
		p.stop(s.to, reasonParentStopped, fmt.Sprintf("its parent %s stopped", s.from))
	case s.directive == abi.Stop:
		p.stop(s.to, reasonDirected, fmt.Sprintf("its parent %s stopped it", s.from))
	case a.Life == entry.Running:
	case s.directive == abi.Escalate:
		p.send(signal{kind: signalEscalate, from: s.to, to: s.from, outcome: entry.Outcome{Code: a.Reason, Detail: a.Text}})
	case s.kind == signalDirect, a.Life == entry.Escalated, a.Reason == reasonParentStopped:
		if head := p.failedHead(s.to); head != nil && s.directive == abi.Resume {
			p.conclude(head, entry.Dead, head.Outcome)
		} else if head != nil && s.directive == abi.Restart {
			p.retry(head) // By the ladder, or parent and child could fail and restart without pause.
		}
		p.run(s.to, s.directive)
	}
}

func (p *Partition) adopt(s signal) {
	if obstacle := p.notAdoptable(s.to, s.from); obstacle != "" {
		if s.parent.Command != "" {
			p.tellParent(s.to, s.parent, entry.Outcome{Code: "not_your_child", Detail: obstacle})
		}
		return
	}
	p.emit(&entry.Adopt{Actor: s.to, Parent: *s.parent})
	p.send(signal{kind: signalAdopted, from: s.to, to: s.from})
}

func (p *Partition) notAdoptable(child, parent abi.Address) (why string) {
	switch a := p.state.Actor(child); {
	case a != nil && a.Parent != nil && a.Parent.Actor != parent:
		return fmt.Sprintf("%s is already a child of %s", child, a.Parent.Actor)
	case a != nil && a.Parent == nil && a.Links > 0: // In a ring of parents, an escalation would reach nobody.
		for up := p.state.Actor(parent); up != nil && up.Parent != nil; up = p.state.Actor(up.Parent.Actor) {
			if up.Parent.Actor == child {
				return fmt.Sprintf("%s descends from %s", parent, child)
			}
		}
	}
	return ""
}

func (p *Partition) adopted(s signal) {
	p.emit(&entry.Link{Actor: s.to, Other: s.from, Role: entry.Child})
	if p.state.Actor(s.to).Life == entry.Stopped {
		p.send(signal{kind: signalParentStopped, from: s.to, to: s.from})
	}
}
