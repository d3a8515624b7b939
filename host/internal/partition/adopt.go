package partition

import (
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// spawn links the child at once, so that the parent's later signals follow this
// one. That is harmless if the child refuses: it obeys only its own parent.
func (p *Partition) spawn(child abi.Address, parent *entry.Parent) {
	p.emit(&entry.Link{Actor: parent.Actor, Other: child, Role: entry.Child})
	p.send(signal{Kind: entry.SignalAdopt, From: parent.Actor, To: child, Parent: parent})
}

func (p *Partition) adopt(s signal) {
	child, a := s.To, p.state.Actor(s.To)
	switch {
	case a != nil && a.Parent != nil && a.Parent.Actor != s.From:
		p.refuseParent(child, s.Parent, fmt.Sprintf("%s is already a child of %s", child, a.Parent.Actor))
	case a != nil && a.Parent == nil && a.Links > 0 && p.climb(child, s.Parent, child, s.From):
		p.refuseDescendant(child, s.Parent)
	default:
		p.emit(&entry.Adopt{Actor: child, Parent: *s.Parent})
	}
}

// climb looks for child among the ancestors from up on, since in a ring of parents an escalation
// would reach nobody. Where the line leaves the partition, a trace from below goes on with it.
func (p *Partition) climb(child abi.Address, parent *entry.Parent, below, up abi.Address) (ring bool) {
	for p.Range.Holds(up) {
		a := p.state.Actor(up)
		if up == child || a == nil || a.Parent == nil {
			return up == child
		}
		below, up = up, a.Parent.Actor
	}
	p.send(signal{Kind: entry.SignalTrace, From: below, To: up, Child: child, Parent: parent})
	return false
}

// trace takes back an adoption that turns out to have closed a ring.
func (p *Partition) trace(s signal) {
	if !p.climb(s.Child, s.Parent, s.To, s.To) {
		return
	}
	if a := p.state.Actor(s.Child); a != nil && a.Parent != nil && a.Parent.Actor == s.Parent.Actor {
		life, reason, text := a.Life, a.Reason, a.Text
		p.emit(&entry.Adopt{Actor: s.Child})
		p.refuseDescendant(s.Child, s.Parent)
		if life == entry.Escalated { // To a parent that it no longer has.
			p.stop(s.Child, reason, text)
		}
	}
}

func (p *Partition) refuseDescendant(child abi.Address, parent *entry.Parent) {
	p.refuseParent(child, parent, fmt.Sprintf("%s descends from %s", parent.Actor, child))
}

func (p *Partition) refuseParent(child abi.Address, parent *entry.Parent, why string) {
	p.send(signal{Kind: entry.SignalNotAdopted, From: child, To: parent.Actor})
	if parent.Command != "" {
		p.tellParent(child, parent, entry.Outcome{Code: "not_your_child", Detail: why})
	}
}
