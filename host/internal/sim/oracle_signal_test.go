package sim

import (
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// flight is a signal between partitions.
type flight struct {
	*entry.Signal
	send
	number  uint64
	arrived bool // The receiver's journal says so.
}

type pair struct{ from, to abi.Address }

var kindNames = [...]string{
	"mail", "answer", "watch", "unwatch", "end", "adoption", "refused adoption", "trace", "directive", "escalation", "parent's stop", "parent's resumption",
}

func (f *flight) String() string {
	return fmt.Sprintf("signal %d (%s %q) from %s to %s", f.number, kindNames[f.Kind], f.tag, f.From, f.To)
}

func (f *flight) about() entry.ID {
	if f.Mail != nil {
		return f.Mail.ID
	}
	return f.Held
}

func (o *oracle) post(s *entry.Signal) {
	o.own(s.From)
	o.at.sent++
	f := &flight{Signal: s, number: o.at.sent}
	if s.Mail != nil {
		f.send = o.sent(s.Mail)
	}
	o.trace("  %d: post %s", o.position, f)
	require(!o.at.span.Holds(s.To), "%s is for the partition's own actor", f)
	way := pair{s.From, s.To}
	o.at.outbox, o.flying[way] = append(o.at.outbox, f), append(o.flying[way], f)
}

// feel finds the signal behind an effect, if that is from another partition. The
// ones before it are over: they may have changed nothing, unless they are mail.
func (o *oracle) feel(kind entry.SignalKind, from, to abi.Address, about entry.ID) *flight {
	if o.at.span.Holds(from) {
		return nil
	}
	way := pair{from, to}
	queue := o.flying[way]
	i := slices.IndexFunc(queue, func(f *flight) bool { return f.Kind == kind && (about.IsZero() || f.about() == about) })
	require(i >= 0, "not exactly once, or out of order: no %s from %s is on its way to %s", kindNames[kind], from, to)
	for _, earlier := range queue[:i] {
		require(earlier.Mail == nil, "out of order: %s overtakes %s", queue[i], earlier)
	}
	o.flying[way], o.felt = queue[i+1:], append(o.felt, queue[:i+1]...)
	o.seen[kindNames[kind]+" between partitions"]++
	return queue[i]
}

func (o *oracle) received(e *entry.Received) {
	o.trace("  %d: %v has all from %v up to %d", o.position, o.at.span, e.From, e.Through)
	covered := func(f *flight) bool { return f.number <= e.Through && e.From.Holds(f.From) && o.at.span.Holds(f.To) }
	for _, f := range o.felt {
		f.arrived = f.arrived || covered(f)
	}
	for way, queue := range o.flying {
		for ; len(queue) > 0 && covered(queue[0]); queue = queue[1:] {
			f := queue[0]
			require(f.Mail == nil, "a message vanished: %s counts as received", f)
			if l := o.letters[f.Held]; l != nil && !l.forgotten && l.claim != nil {
				waits := f.Kind == entry.SignalAnswer && l.Place == entry.Scheduled || f.Kind == entry.SignalEnded && l.Place == entry.Awaiting
				require(!waits, "%s counts as received, and %s still waits for it", f, l)
			}
			f.arrived = true
		}
		if o.flying[way] = queue; len(queue) == 0 {
			delete(o.flying, way)
		}
	}
}

func (o *oracle) cleared(e *entry.Delivered) {
	at := o.at
	for ; len(at.outbox) > 0 && at.outbox[0].number <= e.Through; at.outbox = at.outbox[1:] {
		require(at.outbox[0].arrived, "a signal vanished: %s leaves the outbox before it has arrived", at.outbox[0])
	}
}

// dispatched checks a delivery as it leaves an owner of the journal.
func (o *oracle) dispatched(at *ledger, d *entry.Delivery) {
	require(d.Through <= at.sent, "not durable: %v delivers up to signal %d, and its journal has %d", at.span, d.Through, at.sent)
	for _, s := range d.Signals {
		require(at.span.Holds(s.From), "%v delivers a signal of %s, which is another partition's", at.span, s.From)
	}
}
