package sim

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// claim is a timer, a watch or an ask: an actor's right to a later command.
type claim struct {
	tag, command, name string
	at, every          int64  // The first tick or the time-out, and the grid after it.
	since              uint64 // The position of its turn.

	letter    *letter
	outcome   *entry.Outcome // Of an ask's question, if that came before the time-out.
	travels   bool           // That outcome is in an outbox, so the time-out may still come first.
	withdrawn bool           // By its actor.
	used      bool
}

func named(name string) func(*claim) bool { return func(c *claim) bool { return c.name == name } }

// stake adds a claim, in place of any with its name.
func (o *oracle) stake(self abi.Address, c *claim) {
	o.withdraw(self, named(c.name))
	a := o.actor(self)
	c.since, a.claims, o.claims[c.tag], o.touched = o.position, append(a.claims, c), c, append(o.touched, c)
}

func (o *oracle) withdraw(self abi.Address, match func(*claim) bool) {
	a := o.actor(self)
	a.claims = slices.DeleteFunc(a.claims, func(c *claim) bool {
		if match(c) {
			c.withdrawn, o.touched = true, append(o.touched, c)
		}
		return c.withdrawn || c.used
	})
}

func (c *claim) pending() bool {
	return c.letter != nil && !c.letter.forgotten && !c.letter.redriven && c.letter.Place.Pending()
}

// check is for the end of a commit.
func (c *claim) check() {
	if c.withdrawn {
		require(!c.pending(), "%v was cancelled, and is still to come", c.letter)
	} else {
		require(c.used || c.pending(), "a message vanished: no %s is on its way for %q", c.command, c.tag)
	}
}

func (o *oracle) acceptClaimed(l *letter) {
	c := o.claims[l.tag]
	require(c != nil && c.command == l.Command, "no turn asked for %s", l)
	last := c.letter
	require(last == nil || c.every > 0 && !c.pending(), "not exactly once: %s comes as well as %v", l, last)
	l.claim, c.letter = c, l
	switch {
	case last != nil:
		// The first point of the grid that is still ahead: missed ticks become one.
		for l.notBefore = last.notBefore + c.every; l.notBefore <= o.at.now; {
			l.notBefore += c.every
		}
		require(l.Due == l.notBefore, "%s is off its grid: due %d, and not %d", l, l.Due, l.notBefore)
		o.seen["repeated tick"]++
	case c.command != "ended":
		l.notBefore = c.at
		require(l.Due == max(c.at, o.at.now), "%s is due at %d, and was set at %d for %d", l, l.Due, o.at.now, c.at)
	}
}

// spent is told that a claim's message is no longer to come.
func (o *oracle) spent(l *letter) {
	l.claim.used, o.touched = l.claim.every == 0, append(o.touched, l.claim)
}

// concluded is told that a message has an outcome, which answers an ask that has not timed out.
func (o *oracle) concluded(l *letter) {
	c := l.question
	if c == nil || c.outcome != nil || l.redriven {
		return
	}
	if c.pending() && c.letter.Place == entry.Scheduled {
		c.outcome, c.travels = new(l.Outcome), !o.at.span.Holds(l.Sender)
	} else {
		o.seen["answer too late"]++
	}
}

// rang is told that a message's time has come.
func (o *oracle) rang(l *letter) {
	if c := l.claim; c != nil && c.travels {
		c.outcome, c.travels = nil, false
		o.seen["time-out before an answer on its way"]++
	}
}

// delivered checks the turn of a claim's message.
func (o *oracle) delivered(l *letter, did Did) {
	c := l.claim
	require(!c.withdrawn || l.redriven, "%s was cancelled, and fired", l)
	switch {
	case c.command != "answered":
	case c.outcome == nil:
		require(did.Code == "timeout", "%s heard %q %v, and there was no answer in time", l, did.Code, did.Heard)
		o.seen["ask timed out"]++
	default:
		same := did.Code == c.outcome.Code && (did.Code != "" || shows(*c.outcome, did.Heard))
		require(same, "%s heard %q %v, and the answer was %q %s", l, did.Code, did.Heard, c.outcome.Code, c.outcome.Reply)
	}
}
