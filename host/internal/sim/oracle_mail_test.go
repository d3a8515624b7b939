package sim

import (
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
)

// letter is a message.
type letter struct {
	entry.Message
	amount int64
	send
	claim   *claim  // That it is the tick or the notice of.
	earlier *letter // Under the same key.

	outcomes  []entry.Outcome
	been      [entry.Cancelled + 1]bool
	movedAt   int64
	stashedAt uint64 // Its actor's seq then.
	promised  *Sight // What its deferred reply must be.
	handled   bool
	redriven  bool
	forgotten bool
	goneAt    uint64 // The position at which it was forgotten.
}

var placeNames = [...]string{"nowhere", "queued", "scheduled", "prepared", "awaiting", "stashed", "deferred", "dead", "done", "rejected", "cancelled"}

func (l *letter) String() string {
	return fmt.Sprintf("%s %q for %s (%s, %s)", l.Command, l.tag, l.To, l.ID, placeNames[l.Place])
}

func (o *oracle) stored(id entry.ID) *letter {
	l := o.letters[id]
	require(l != nil && !l.forgotten, "the journal names the message %s, which it does not hold", id)
	return l
}

func (o *oracle) accept(m *entry.Message) {
	work := decode[Work](m.Body)
	l := &letter{Message: *m, send: send{tag: work.Tag}, amount: work.Amount, earlier: o.letters[m.ID]}
	o.trace("  %d: accept %s due %d", o.position, l, l.Due)
	if l.earlier != nil {
		require(l.earlier.forgotten, "not exactly once: %s was accepted while %s held its key", l, l.earlier)
		o.seen["key used again after it was freed"]++
	} else {
		o.ids = append(o.ids, l.ID)
	}
	o.own(l.To)
	o.letters[l.ID] = l
	switch {
	case l.Sender.IsZero():
		o.acceptOrder(l)
	case l.Command != "work" && l.Command != "check" && l.Command != "failed":
		o.acceptClaimed(l)
	case o.at.span.Holds(l.Sender):
		l.send = o.sent(m)
	default:
		l.send = o.feel(entry.SignalMail, l.Sender, l.To, l.ID).send
	}
	if l.Place == entry.Queued {
		require(l.notBefore <= o.at.now, "%s is queued at %d, before its time %d", l, o.at.now, l.notBefore)
	}
	o.enter(l, false)
}

func (o *oracle) enter(l *letter, front bool) {
	l.been[l.Place], l.movedAt = true, o.at.now
	switch a := o.actor(l.To); {
	case l.Place == entry.Queued && front:
		a.mailbox = slices.Insert(a.mailbox, 0, l)
	case l.Place == entry.Queued:
		a.mailbox = append(a.mailbox, l)
	case l.Place == entry.Stashed:
		a.stash, l.stashedAt = append(a.stash, l), a.Seq
	}
}

func (o *oracle) leave(l *letter) {
	a, same := o.actor(l.To), func(other *letter) bool { return other == l }
	a.mailbox, a.stash = slices.DeleteFunc(a.mailbox, same), slices.DeleteFunc(a.stash, same)
}

func (o *oracle) move(e *entry.Move) {
	l := o.stored(e.ID)
	o.own(l.To)
	o.trace("  %d: move %s to %s due %d %s", o.position, l, placeNames[e.Place], e.Due, e.Outcome.Code)
	o.checkMove(l, e)
	require(e.Front == (l.Place == entry.Stashed && e.Place == entry.Queued), "out of order: %s goes to the wrong end of the mailbox", l)
	was := l.Progress
	if l.Progress = e.Progress; was.Place != l.Place {
		o.leave(l)
		o.enter(l, e.Front)
	}
	if l.Place.Answered() {
		l.outcomes = append(l.outcomes, l.Outcome)
		o.concluded(l)
	}
	if l.claim != nil && !l.redriven && was.Place.Pending() && !l.Place.Pending() {
		o.spent(l)
	}
}

// checkMove lists every way in which a message may leave its place.
func (o *oracle) checkMove(l *letter, e *entry.Move) {
	a, code := o.actor(l.To), e.Outcome.Code
	may := func(action string) bool { return o.allowed[permit{action: action, message: l.ID}] }
	due := l.Due != 0 && l.Due <= o.at.now
	ok, what := false, ""
	switch from, to := l.Place, e.Place; {
	case from.Pending() && to == entry.Cancelled:
		ok, what = may("cancel"), "cancel"
	case from == entry.Queued:
		o.checkHead(l, e)
		return
	case from == entry.Scheduled && to == entry.Queued && e.Notice != nil:
		ok, what = l.claim != nil && l.claim.outcome != nil, "answer"
		o.feel(entry.SignalAnswer, l.Sender, l.To, l.ID)
		l.notBefore = 0
	case from == entry.Scheduled && to == entry.Queued:
		ok, what = due && l.notBefore <= o.at.now, "alarm"
		o.rang(l)
	case from == entry.Awaiting && to == entry.Queued:
		watched := o.actor(l.Sender)
		ok, what = watched.life == entry.Stopped || watched.resumedAt > l.claim.since, "end of a watched actor"
		o.feel(entry.SignalEnded, l.Sender, l.To, l.ID)
	case from == entry.Prepared && to == entry.Prepared:
		ok, what = due, "check-back"
	case from == entry.Prepared && to == entry.Dead:
		ok, what = due && l.Attempts == 15, "prepared message left undecided"
	case from == entry.Prepared:
		ok, what = may("commit") && (to == entry.Scheduled || to == entry.Queued && l.notBefore <= o.at.now), "prepared message committed"
	case from == entry.Stashed && to == entry.Queued:
		// Each goes to the front, so only the newest first keeps their order.
		ok, what = a.Seq > l.stashedAt && l == a.stash[len(a.stash)-1], "unstash"
	case from == entry.Stashed && to == entry.Dead:
		ok, what = due, "stash expired"
	case from == entry.Deferred && code == "no_reply":
		ok, what = due && l.promised == nil, "reply given up"
	case from == entry.Deferred:
		ok, what = l.promised != nil && shows(e.Outcome, *l.promised), "deferred reply"
	case from == entry.Dead && (to == entry.Queued || to == entry.Scheduled):
		ok, what, l.redriven = may("redrive") && !l.handled && (to == entry.Queued) == (l.notBefore <= o.at.now), "redrive", true
	case from == entry.Dead && to == entry.Cancelled:
		ok, what = may("drop"), "drop"
	}
	require(ok, "nothing allows %s, due %d, to become %s at %d (%s)", l, l.Due, placeNames[e.Place], o.at.now, what)
	o.seen[what]++
}

// checkHead checks a move out of, or within, the mailbox.
func (o *oracle) checkHead(l *letter, e *entry.Move) {
	a, outcome := o.actor(l.To), e.Outcome
	if outcome.Code == "stopped" && e.Place == entry.Rejected {
		require(a.life != entry.Running && l.Asked, "%s was refused as if it asked a stopped actor", l)
		return
	}
	require(l == a.mailbox[0], "out of order: %s moves before %s", l, a.mailbox[0])
	switch {
	case l.Command == "peek" && e.Place == entry.Done, outcome.Code == "no":
		require(a.life == entry.Running, "%s had a turn while its actor was stopped", l)
		require(shows(outcome, a.Sight), "not linearizable: %s was answered %s%s when its actor was at %v", l, outcome.Reply, outcome.Detail, a.Sight)
	case l.Command == "check" && e.Place == entry.Done:
		o.verdict(*l.ReplyTo, string(outcome.Reply))
	case e.Place == entry.Done, e.Place == entry.Deferred:
		o.endTurn(l, e)
	case e.Place == entry.Queued && e.Attempts > l.Attempts:
		require(!l.Asked, "the failed ask %s is kept for a retry", l)
		o.seen["failed tell"]++
	case outcome.Code == "skipped":
		require(o.allowed[permit{action: "skip", actor: l.To}], "nobody skipped %s", l)
		o.seen["skip"]++
	}
	require(e.Place != entry.Rejected || l.Asked, "a message vanished: nobody hears that %s failed, and it is no dead letter", l)
}

// shows reports whether a reply or a rejection came from the given state.
func shows(outcome entry.Outcome, want Sight) bool {
	if outcome.Code == "" {
		return decode[Sight](outcome.Reply) == want
	}
	return outcome.Detail == fmt.Sprint(want)
}

func (o *oracle) verdict(id entry.ID, said string) {
	switch said {
	case sayCommit:
		o.allowed[permit{action: "commit", message: id}] = true
	case sayCancel:
		o.allowed[permit{action: "cancel", message: id}] = true
	}
}

func (o *oracle) forget(id entry.ID) {
	l := o.stored(id)
	o.own(l.To)
	o.trace("  %d: forget %s", o.position, l)
	if l.Place.Over() {
		failed := l.Key != "" && l.Outcome.Status == 500 // Which frees its key for another try.
		require(failed || l.movedAt+o.retention <= o.at.now, "%s expired early: it finished at %d, and it is %d", l, l.movedAt, o.at.now)
		o.seen["expiry"]++
	} else {
		require(l.claim != nil && l.claim.withdrawn && !l.redriven && l.Place.Pending(), "a message vanished: %s", l)
		if l.Place == entry.Queued && l.Command == "tick" {
			o.seen["timer cancelled after it was queued"]++
		}
	}
	if l.Sender.IsZero() {
		o.orders[l.tag].forgotten++
	}
	o.leave(l)
	l.forgotten, l.goneAt = true, o.position
}
