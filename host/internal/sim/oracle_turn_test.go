package sim

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/store/entry"
)

// openTurn is one whose first event has been read, and not yet the end of its message.
type openTurn struct {
	Did
	letter *letter
}

// send is mail that a turn has asked for.
type send struct {
	from, to  abi.Address
	tag       string
	notBefore int64
	question  *claim // That waits for its outcome.
}

func addressOf(a actor.Address) abi.Address { return abi.Address{Type: a.Type(), ID: a.ID()} }

func (o *oracle) event(e *entry.Event) {
	a := o.own(e.Actor)
	require(e.Module == o.at.versions[e.Actor.Type], "version %d of %s had a turn after it was replaced", e.Module, e.Actor.Type)
	switch e.Name {
	case "did":
		did := decode[Did](e.Data)
		o.trace("  %d: %s did %+v", o.position, e.Actor, did)
		o.beginTurn(a, did)
		a.Agent = a.did(did)
	case "noted":
		require(o.turn != nil && o.turn.letter.To == e.Actor, "a turn is not atomic: %s has a stray event", e.Actor)
		o.turn.Notes--
		a.Agent = a.noted(Noted{})
	default:
		require(false, "%s stored the event %q, which cannot be applied", e.Actor, e.Name)
	}
	require(e.Seq == a.Seq, "event %d of %s is numbered %d", a.Seq, e.Actor, e.Seq)
	a.sights = append(a.sights, a.Sight)
}

func (o *oracle) beginTurn(a *subject, did Did) {
	id, _ := entry.ParseID(did.Message)
	l := o.stored(id)
	require(o.turn == nil, "a turn is not atomic: %s begins inside another", l)
	require(!l.handled, "not exactly once: %s is handled again", l)
	require(len(a.mailbox) > 0 && a.mailbox[0] == l && l.tag == did.Tag, "out of order: %q is handled, as %s, and is not first in the mailbox", did.Tag, l)
	require(a.life == entry.Running, "%s had a turn while its actor was stopped", l)
	require(did.Saw == a.Sight, "not linearizable: %s was decided on %v when its actor was at %v", l, did.Saw, a.Sight)
	require(did.Now >= l.notBefore, "%s was handled at %d, before its time %d", l, did.Now, l.notBefore)
	if l.claim != nil {
		o.delivered(l, did)
	}
	l.handled, o.turn = true, &openTurn{did, l}
	o.seen["turn"]++
}

func (o *oracle) endTurn(l *letter, e *entry.Move) {
	t := o.turn
	require(t != nil && t.letter == l && t.Notes == 0, "a turn is not atomic: %s is consumed without all its events", l)
	o.turn = nil
	did := func(kind string) bool {
		return slices.ContainsFunc(t.Acts, func(act Act) bool { return act.Kind == kind })
	}
	require(did("defer") == (e.Place == entry.Deferred), "%s became %s against its decision", l, placeNames[e.Place])
	require(did("defer") || shows(e.Outcome, t.Saw), "%s has the reply %s, and was given %v", l, e.Outcome.Reply, t.Saw)
	for _, act := range t.Acts {
		o.owe(l, t.Did, act)
	}
	if did("stop") {
		o.withdraw(l.To, func(*claim) bool { return true })
	}
}

// owe notes what the host must do about an effect.
func (o *oracle) owe(cause *letter, did Did, act Act) {
	self := cause.To
	s := send{from: self, to: addressOf(act.To), tag: act.Tag}
	c := &claim{tag: act.Tag, command: "tick", name: act.Name, at: did.Now + act.Delay, every: act.Every}
	switch act.Kind {
	case "later":
		s.notBefore = c.at
		fallthrough
	case "tell", "pay", "misfit":
		o.unsent = append(o.unsent, s)
	case "ask":
		c.command, c.name, s.question = "answered", act.Tag, c
		o.unsent = append(o.unsent, s)
		o.stake(self, c)
	case "cron":
		c.at, c.every = (did.Now/cronEvery+1)*cronEvery, cronEvery
		fallthrough
	case "timer", "repeat":
		o.stake(self, c)
	case "watch":
		c.command, c.name, c.at = "ended", string(act.To), 0
		o.stake(self, c)
	case "cancel":
		o.withdraw(self, named(act.Name))
	case "unwatch":
		o.withdraw(self, named(string(act.To)))
	case "reply", "refuse":
		id, _ := entry.ParseID(act.Name)
		l := o.letters[id]
		// Under a key used again, the reply may be to this very turn's message.
		defers := l == cause && slices.ContainsFunc(did.Acts, func(act Act) bool { return act.Kind == "defer" })
		if !l.forgotten && (l.Place == entry.Deferred || defers) && l.promised == nil {
			l.promised, o.replies = &did.Saw, append(o.replies, l)
		}
	}
}

// sent checks mail as it leaves its sender, for a mailbox or the outbox.
func (o *oracle) sent(m *entry.Message) send {
	tag := decode[Work](m.Body).Tag
	if m.Command == "check" {
		require(o.stored(*m.ReplyTo).Place == entry.Prepared, "%s checks back a message that is decided", m.ID)
		o.seen["check-back with an actor"]++
	}
	if m.Command != "work" {
		return send{tag: tag}
	}
	i := slices.IndexFunc(o.unsent, func(s send) bool { return s.from == m.Sender && s.to == m.To })
	require(i >= 0, "not exactly once: no turn in this commit sent %q", tag)
	s := o.unsent[i]
	require(s.tag == tag, "out of order: %q overtakes %q", tag, s.tag)
	require(m.Asked == (s.question != nil), "%q is not the kind of send that was asked for", tag)
	o.unsent = slices.Delete(o.unsent, i, i+1)
	return s
}
