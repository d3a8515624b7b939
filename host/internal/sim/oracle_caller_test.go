package sim

import (
	"bytes"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// order is a command from outside, which its caller may send several times.
type order struct {
	intake.Command
	tag       string
	notBefore int64
	before    *call  // The line before it in its batch,
	after     *order // and the one after.

	tries, resends, refusals, accepts, forgotten int
}

// call is one sending of an order.
type call struct {
	*partition.Request
	order    *order
	command  intake.Command       // As identified.
	since    uint64               // The durable position when it was first sent.
	copies   []*partition.Request // One for each owner that has had it.
	answered bool
}

func settled(r *partition.Request) bool {
	return r.Problem != nil && (!r.Problem.Unsettled() || r.Problem.MessageID != "")
}

func (o *oracle) acceptOrder(l *letter) {
	sent := o.orders[l.tag]
	require(sent != nil && sent.To == l.To && bytes.Equal(sent.Body, l.Body), "nobody sent %s", l)
	sent.accepts++
	sent.check()
	require((sent.Prepare != nil) == (l.Place == entry.Prepared), "%s was sent with prepare %v", l, sent.Prepare)
	l.notBefore = sent.notBefore
	if b := sent.before; b != nil && sent.tries == 1 {
		require(b.order.accepts > 0 || slices.ContainsFunc(b.copies, settled), "out of order: %s overtakes %q, the line before it", l, b.order.tag)
		o.seen["chained line"]++
	}
	for next := sent.after; next != nil && sent.tries == 1 && sent.forgotten == 0; next = next.after {
		require(next.Key != "" || next.accepts == next.forgotten, "out of order: %s comes behind %q, a line after it", l, next.tag)
	}
}

func (sent *order) check() {
	// An order that is resent after its message has expired counts as new.
	require(sent.accepts+sent.refusals <= sent.tries+min(sent.resends, sent.forgotten), "%q was sent %d times, refused %d times and accepted %d times",
		sent.tag, sent.tries, sent.refusals, sent.accepts)
}

// held reports whether a matching message was under an id at some time after a position.
func (o *oracle) held(id entry.ID, since uint64, match func(*letter) bool) bool {
	for l := o.letters[id]; l != nil && (!l.forgotten || l.goneAt > since); l = l.earlier {
		if match(l) {
			return true
		}
	}
	return false
}

// answered checks what a caller is told against what is durable at that moment.
func (o *oracle) answered(c *call) {
	p, tag := c.Problem, c.order.tag
	o.trace("caller of %q hears %s %+v", tag, c.Reply, p)
	held := func(match func(*letter) bool) bool { return o.held(c.Message.ID, c.since, match) }
	switch {
	case p != nil && p.MessageID == "":
		c.order.refusals++
		c.order.check()
		a := o.actor(c.order.To)
		require(p.Code != "stopped" || a.life != entry.Running || a.ranAt > c.since, "%q was told that %s is stopped", tag, c.order.To)
		require(p.Code != "key_reused" || held(func(l *letter) bool { return l.tag != tag }), "%q was told that its key is taken", tag)
		o.seen["refusal "+p.Code]++
	case c.order.Tell, p != nil && p.Code == "timeout":
		require(held(func(l *letter) bool { return l.tag == tag }), "not durable: %q was acknowledged, and is not in the journal", tag)
	default:
		told := func(stored entry.Outcome) bool {
			if p != nil {
				return int(stored.Status) == p.Status && stored.Code == p.Code && stored.Detail == p.Detail
			}
			return stored.Status == 200 && bytes.Equal(stored.Reply, c.Reply)
		}
		require(held(func(l *letter) bool { return l.tag == tag && slices.ContainsFunc(l.outcomes, told) }),
			"not durable: %q was answered %s %+v, which is not in the journal", tag, c.Reply, p)
		if c.Resent && c.order.Key == "" {
			o.seen["resent ask with no key answered"]++
		}
		if c.order.tries-c.order.refusals > c.order.accepts {
			o.seen["repeat given the first answer"]++
		}
	}
}

// wasRead checks a read that began when its actor had the given number of durable events.
func (o *oracle) wasRead(r *partition.Read, least uint64) {
	a := o.actor(r.Actor)
	if r.Problem != nil {
		require(r.Problem.Code != "unknown_actor" || least == 0, "not linearizable: a read missed all %d events of %s", least, r.Actor)
		require(slices.Contains([]string{"unknown_actor", "timeout", "trap"}, r.Problem.Code), "a read of %s failed: %v", r.Actor, r.Problem)
		return
	}
	require(r.Seq >= least, "not linearizable: a read of %s saw %d events, of %d before it began", r.Actor, r.Seq, least)
	require(r.Seq <= a.Seq, "not durable: a read of %s saw %d events, and the journal has %d", r.Actor, r.Seq, a.Seq)
	require(decode[Sight](r.Reply) == a.sights[r.Seq], "a read of %s gave %s, and its events add up to %v", r.Actor, r.Reply, a.sights[r.Seq])
	o.seen["read"]++
}
