package partition

import (
	"encoding/binary"
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// spawn links the child at once, so that the parent's later signals follow this
// one. That is harmless if the child refuses: it obeys only its own parent.
func (p *Partition) spawn(child abi.Address, parent *entry.Parent) {
	var attempt entry.ID
	binary.BigEndian.PutUint64(attempt[:], p.state.Position())
	p.emit(&entry.Link{Actor: parent.Actor, Other: child, Role: entry.Child, Notice: attempt})
	p.send(signal{Kind: entry.SignalAdopt, From: parent.Actor, To: child, Child: child, Parent: parent, Held: attempt})
}

// notAdopted removes the link, unless that is a later spawn's, which the child may have accepted.
func (p *Partition) notAdopted(s signal) {
	if attempt, _ := p.state.Linked(p.state.Actor(s.To), entry.Child, s.From); attempt == s.Held {
		p.unlink(s.To, entry.Child, s.From)
	}
}

func (p *Partition) adopt(s signal) {
	switch a := p.state.Actor(s.Child); {
	case a != nil && a.Parent != nil && a.Parent.Actor != s.From:
		p.refuseParent(s, fmt.Sprintf("%s is already a child of %s", s.Child, a.Parent.Actor))
	case a != nil && a.Parent == nil && a.Links > 0 && p.climb(s, s.From):
		p.refuseDescendant(s)
	default:
		p.emit(&entry.Adopt{Actor: s.Child, Parent: *s.Parent})
	}
}

// climb looks for the child among the ancestors from up on, since in a ring of parents an escalation
// would reach nobody. Where the line leaves the partition, a trace from below goes on with it.
func (p *Partition) climb(s signal, up abi.Address) (ring bool) {
	below := s.To
	for p.Range.Holds(up) {
		a := p.state.Actor(up)
		if up == s.Child || a == nil || a.Parent == nil {
			return up == s.Child
		}
		below, up = up, a.Parent.Actor
	}
	s.Kind, s.From, s.To = entry.SignalTrace, below, up
	p.send(s)
	return false
}

// trace takes back an adoption that turns out to have closed a ring.
func (p *Partition) trace(s signal) {
	if !p.climb(s, s.To) {
		return
	}
	if a := p.state.Actor(s.Child); a != nil && a.Parent != nil && a.Parent.Actor == s.Parent.Actor {
		life, reason, text := a.Life, a.Reason, a.Text
		p.emit(&entry.Adopt{Actor: s.Child})
		p.refuseDescendant(s)
		if life == entry.Escalated { // To a parent that it no longer has.
			p.stop(s.Child, reason, text)
		}
	}
}

func (p *Partition) refuseDescendant(s signal) {
	p.refuseParent(s, fmt.Sprintf("%s descends from %s", s.Parent.Actor, s.Child))
}

func (p *Partition) refuseParent(s signal, why string) {
	p.send(signal{Kind: entry.SignalNotAdopted, From: s.Child, To: s.Parent.Actor, Held: s.Held})
	if s.Parent.Command != "" {
		p.tellParent(s.Child, s.Parent, entry.Outcome{Code: "not_your_child", Detail: why})
	}
}
