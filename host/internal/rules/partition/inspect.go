package partition

import (
	"strconv"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// What callers can look up. Each needs a [Partition.Barrier] before it is shown.

// maxPageBytes ends a page early when its items are large.
const maxPageBytes = 8 << 20

// Pager gathers one page of a list.
type Pager[T any] struct {
	view.Page[T]
	Limit int
	// Cursors has each item's, in a list that is merged from all partitions.
	Cursors []string
	// Keep, if set, chooses among a list's actors.
	Keep  func(T) bool `cbor:"-"`
	bytes int
}

// room reports whether the item at cursor fits, and otherwise starts the next page with it.
func (g *Pager[T]) room(size int, cursor func() string) bool {
	if len(g.Items) >= g.Limit || g.bytes >= maxPageBytes {
		g.Next = new(cursor())
		return false
	}
	g.bytes += size
	return true
}

func statusOf(place entry.Place) string {
	switch place {
	case entry.Scheduled, entry.Awaiting:
		return "scheduled"
	case entry.Prepared:
		return "prepared"
	case entry.Dead:
		return "dead"
	case entry.Done:
		return "done"
	case entry.Rejected:
		return "rejected"
	case entry.Cancelled:
		return "cancelled"
	}
	return "queued"
}

func show(m *state.Message) view.Message {
	v := view.Message{
		MessageID: m.ID.String(), Status: statusOf(m.Place), Type: m.To.Type, ID: m.To.ID, Command: m.Command, Body: m.Body,
		Time: schedule.FormatTime(m.Time), Attempts: m.Attempts, Reply: m.Outcome.Reply, Key: m.Key, Sender: view.Address(m.Sender),
		TraceID: trace.ID(m.Trace),
	}
	switch {
	case m.Place == entry.Stashed:
		v.Waiting = "next_event"
	case m.Place == entry.Deferred:
		v.Waiting = "reply"
	case m.Place == entry.Queued && m.Due != 0:
		v.Waiting = "retry"
	}
	if m.Due != 0 {
		v.Due = schedule.FormatTime(m.Due)
	}
	if m.Outcome.Code != "" {
		v.Error = &view.Error{Code: m.Outcome.Code, Detail: m.Outcome.Detail}
	}
	if m.Cause != nil {
		v.CausedBy = m.Cause.String()
	}
	return v
}

// Message looks up a message.
func (p *Partition) Message(id entry.ID) (view.Message, *problem.Problem) {
	m, missing := p.find(id)
	if missing != nil {
		return view.Message{}, missing
	}
	v := show(m)
	for _, caused := range m.Caused {
		if !p.Range.Has(caused.Slot()) || p.state.HasMessage(caused) { // A timer that was cancelled leaves nothing.
			v.Caused = append(v.Caused, caused.String())
		}
	}
	return v, nil
}

// Knows reports whether anything is stored for an actor.
func (p *Partition) Knows(actor abi.Address) bool {
	return catalog.CheckAddress(actor) == nil && p.state.Actor(actor) != nil
}

// Events lists an actor's events from the given one on.
func (p *Partition) Events(actor abi.Address, from uint64, page *Pager[view.Event]) *problem.Problem {
	a := p.state.Actor(actor)
	if a == nil || a.Seq == 0 {
		return noEvents(actor)
	}
	p.state.Events(a.Incarnation, max(from, p.state.FirstKept(a)), a.Seq, func(e *state.Event) bool {
		if !page.room(len(e.Data), func() string { return strconv.FormatUint(e.Seq, 10) }) {
			return false
		}
		page.Items = append(page.Items, showEvent(e))
		return true
	})
	return nil
}

func showEvent(e *state.Event) view.Event {
	return view.Event{Seq: e.Seq, Name: e.Name, Data: e.Data, Time: schedule.FormatTime(e.Time)}
}

// actorStep is how many actors one call looks at.
const actorStep = 4096

// Actors takes one step through a type's actors, and returns the id to go on
// from if the page is not complete yet. It leaves out an id of which nothing is
// known but refused requests.
func (p *Partition) Actors(typ, from string, page *Pager[view.Actor]) (next string) {
	step := p.newStep(actorStep)
	p.state.Actors(typ, from, func(id string, a *state.Actor) bool {
		if !step.take() {
			next = id
			return false
		}
		return a.Seq+a.Mailbox.Count+a.Stash.Count+a.Names == 0 && a.Life == entry.Running && a.Parent == nil || p.list(typ, id, a, page)
	})
	return next
}

func (p *Partition) list(typ, id string, a *state.Actor, page *Pager[view.Actor]) (fitted bool) {
	line := view.Actor{Type: typ, ID: id, Seq: a.Seq, Status: p.condition(typ, a), Depth: a.Mailbox.Count}
	if page.Keep != nil && !page.Keep(line) {
		return true
	}
	if !page.room(0, func() string { return id }) {
		return false
	}
	page.Items, page.Cursors = append(page.Items, line), append(page.Cursors, id)
	return true
}

// Timers lists an actor's pending timers by name.
func (p *Partition) Timers(actor abi.Address, from string, page *Pager[view.Timer]) {
	p.state.Names(p.state.Actor(actor), timerPrefix, from, func(m *state.Message) bool {
		name := strings.TrimPrefix(m.Name, timerPrefix)
		if !page.room(len(m.Body), func() string { return name }) {
			return false
		}
		t := view.Timer{
			Name: name, Command: m.Command, Body: m.Body, Due: schedule.FormatTime(m.Timer.At),
			Cron: m.Timer.Cron, Zone: m.Timer.Zone, MessageID: m.ID.String(),
		}
		if m.Timer.Every > 0 {
			t.Every = schedule.FormatDuration(time.Duration(m.Timer.Every) * time.Millisecond)
		}
		page.Items = append(page.Items, t)
		return true
	})
}

// DeadLetters takes one step through the dead letters in [from, to), oldest
// first, and returns where to go on from: to, once the page is complete.
func (p *Partition) DeadLetters(f Filter, from, to string, page *Pager[view.Message]) (next string) {
	next = p.deadLetters(f, from, to, func(cursor string, m *state.Message) bool {
		if !page.room(len(m.Body), func() string { return cursor }) {
			return false
		}
		page.Items, page.Cursors = append(page.Items, show(m)), append(page.Cursors, cursor)
		return true
	})
	if page.Next != nil {
		return to
	}
	return next
}
