package partition

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// An erased actor is out of sight at once, in a grave. Sweeping that, a step at
// a time, removes its rows and tells the actors that it had to do with.

const (
	reasonErased = "erased"
	// graveStep is how many links and messages one step removes, and eventStep how many events.
	graveStep = 1024
	eventStep = 4096
)

// Erase removes an actor with all that is kept for it. It returns a number for
// [Partition.HasDelivered], since some of that may lie in other partitions.
func (p *Partition) Erase(actor abi.Address) (sent uint64) {
	p.dismissCallers(actor)
	step := p.newStep(graveStep)
	p.erase(actor, &step)
	p.settle()
	_, sent = p.state.Outbox()
	return sent
}

// HasDelivered reports whether the other partitions have committed the outbox up to a number.
func (p *Partition) HasDelivered(sent uint64) bool {
	return p.acknowledged.Raised(p.Range, sent).Lowest(entry.Whole) >= sent
}

func erasedProblem(actor abi.Address) *problem.Problem {
	return problem.New(problem.Conflict, reasonErased, "%s was erased with its mail; a new message starts it afresh", actor)
}

func (p *Partition) dismissCallers(actor abi.Address) {
	if l := p.loads[actor.Type]; l != nil {
		for _, r := range l.door.waiting {
			if r.Message.To == actor {
				p.enter(r)
			}
		}
	}
	var ids []entry.ID
	for id, callers := range p.callers {
		if callers[0].Message.To == actor {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b entry.ID) int { return bytes.Compare(a[:], b[:]) })
	for _, id := range ids {
		for _, r := range p.callers[id] {
			p.respond(r, nil, erasedProblem(actor))
		}
		delete(p.callers, id)
	}
}

// dismissReads answers those for the state. A query runs again, since it needs no events.
func (p *Partition) dismissReads(actor abi.Address) {
	act := p.active[actor]
	if act == nil {
		return
	}
	for _, r := range append(slices.Clip(act.reads), act.read) {
		if r != nil && r.Query == "" && !r.answered {
			p.answer(&r.Ticket, nil, noEvents(actor))
		}
	}
	act.reads = slices.DeleteFunc(act.reads, func(r *Read) bool { return r.answered })
}

// Incarnation tells an actor that has events from an erased one with its id. It is zero for one that has none.
func (p *Partition) Incarnation(actor abi.Address) uint64 {
	if a := p.state.Actor(actor); a != nil && a.Seq > 0 {
		return a.Incarnation
	}
	return 0
}

// orphaned reports whether a job began with events that have since been erased.
func (p *Partition) orphaned(job *turn.Job) bool {
	return job.Past.Seq > 0 && p.Incarnation(job.Actor) != job.Past.Incarnation
}

func (p *Partition) erase(actor abi.Address, step *step) {
	p.forgetFailure(actor)
	p.open.Erased = append(p.open.Erased, actor)
	a := p.state.Actor(actor)
	if a == nil {
		return
	}
	incarnation := a.Incarnation
	// These go now, so that they come before whatever the next incarnation sends.
	p.state.Links(a, entry.Keeper, func(keeper abi.Address, _ entry.ID) {
		p.send(signal{Kind: entry.SignalErase, From: actor, To: keeper})
	})
	if a.Parent != nil {
		p.send(signal{Kind: entry.SignalChildErased, From: actor, To: a.Parent.Actor})
	}
	if a.Seq > 0 {
		p.hide(actor)
	}
	p.dismissReads(actor)
	p.emit(&entry.Erase{Actor: actor})
	if p.sweep(p.state.GraveOf(incarnation), step); p.state.GraveOf(incarnation) == nil {
		return
	}
	if p.state.GraveOf(incarnation).Mail != nil { // Only a later time tells new mail from that.
		p.now++
		p.write(&entry.Clock{Time: p.now})
	}
	p.chores.graves = min(p.chores.graves, incarnation)
	p.chores.add(p.now)
}

// entrust notes an address that is to be erased with an actor, and until when it may be at work.
func (p *Partition) entrust(actor, keeper abi.Address, until int64) {
	if _, linked := p.state.Linked(p.state.Actor(actor), entry.Keeper, keeper); !linked {
		link := &entry.Link{Actor: actor, Other: keeper, Role: entry.Keeper}
		binary.BigEndian.PutUint64(link.Notice[:], uint64(until))
		p.emit(link)
	}
}

func (p *Partition) keepersAtWork(a *state.Actor) (atWork bool) {
	p.state.Links(a, entry.Keeper, func(_ abi.Address, until entry.ID) {
		atWork = atWork || int64(binary.BigEndian.Uint64(until[:])) > p.now
	})
	return atWork
}

// hide takes an actor out of what memory knows of its feed, and out of the index's place.
func (p *Partition) hide(actor abi.Address) {
	p.hidden = p.state.Position() + 1
	p.stir(actor)
	for _, s := range p.readers[actor.Type] {
		if s.group != nil { // Its next incarnation must not wait for the retry of an entry that is gone.
			s.group.Hasten(s.lineOf(&state.Item{Item: entry.Item{ID: entry.EventID(actor, 0, 0), Key: actor.ID}}))
			p.stir(s.address())
		}
	}
	if at := p.state.Indexed(actor.Type); at.Next == actor.ID {
		at.Next = ""
		p.emit(&at)
	}
}

// sweepGraves takes a step, and reports whether another is needed.
func (p *Partition) sweepGraves() (more bool) {
	for step := p.newStep(graveStep); p.chores.graves != noGraves; {
		g := p.state.Grave(p.chores.graves)
		if g == nil {
			p.chores.graves = noGraves
		} else if p.chores.graves = g.Incarnation; !step.take() {
			return true
		} else {
			p.sweep(g, &step)
			p.settle()
		}
	}
	return false
}

func (p *Partition) sweep(g *state.Grave, step *step) {
	e := &entry.Sweep{Incarnation: g.Incarnation, Events: min(g.End-g.First, uint64(max(step.left, 0))*eventStep/graveStep)}
	p.state.GraveLinks(g, func(role entry.Role, other abi.Address, notice entry.ID) bool {
		if !step.take() {
			return false
		}
		e.Links++
		switch _, linkedAgain := p.state.Linked(p.state.Actor(g.Actor), role, other); {
		case role == entry.Watcher:
			p.send(signal{Kind: entry.SignalEnded, From: g.Actor, To: other, Held: notice, Outcome: entry.Outcome{Code: reasonErased, Detail: "it was erased"}})
		case role == entry.Child && !linkedAgain:
			p.send(signal{Kind: entry.SignalParentErased, From: g.Actor, To: other})
		}
		return true
	})
	var mail []*state.Message
	if g.Mail != nil {
		p.state.Mail(g.Actor, *g.Mail, func(m *state.Message) bool {
			if !step.take() {
				e.Mail = new(m.ID)
			} else if p.state.IsBuried(m) {
				mail = append(mail, m)
			}
			return e.Mail == nil
		})
	}
	for _, m := range mail {
		p.discard(m)
	}
	step.left -= int(e.Events * graveStep / eventStep)
	p.emit(e)
}

// discard removes a message from a grave, with what other actors hold because of it.
func (p *Partition) discard(m *state.Message) {
	p.emit(&entry.Forget{ID: m.ID})
	switch {
	case m.Asked && m.ReplyTo != nil && !m.Place.Answered():
		p.send(signal{Kind: entry.SignalAnswer, From: m.To, To: m.Sender, Held: *m.ReplyTo, Outcome: conflict(reasonErased, "it was erased before it answered")})
	case strings.HasPrefix(m.Sender.Type, entry.Endpoints):
		p.send(signal{Kind: entry.SignalErase, From: m.To, To: m.Sender})
	case strings.HasPrefix(m.Name, watchPrefix) && p.state.Named(p.state.Actor(m.To), m.Name) == nil:
		p.send(signal{Kind: entry.SignalUnwatch, From: m.To, To: m.Sender})
	}
}

// disown frees a child from its erased parent. One that waited for that parent stays stopped.
func (p *Partition) disown(s signal) {
	a := p.state.Actor(s.To)
	if a == nil || a.Parent == nil || a.Parent.Actor != s.From {
		return
	}
	life, reason, text := a.Life, a.Reason, a.Text
	switch p.emit(&entry.Adopt{Actor: s.To}); {
	case life == entry.Escalated:
		p.stop(s.To, reason, text)
	case reason == reasonParentStopped, reason == reasonDirected: // Whose text names the parent.
		p.emit(&entry.Status{Actor: s.To, Life: life, Reason: reasonDirected, Text: "its parent, which has been erased, stopped it"})
	}
}

// childErased does not just remove the link: a spawn that was on its way may have made the next incarnation a child.
func (p *Partition) childErased(s signal) {
	if attempt, linked := p.state.Linked(p.state.Actor(s.To), entry.Child, s.From); linked {
		p.send(signal{Kind: entry.SignalStillChild, From: s.To, To: s.From, Held: attempt})
	}
}

func (p *Partition) stillChild(s signal) {
	if a := p.state.Actor(s.To); a == nil || a.Parent == nil || a.Parent.Actor != s.From {
		p.send(signal{Kind: entry.SignalNotAdopted, From: s.To, To: s.From, Held: s.Held})
	}
}
