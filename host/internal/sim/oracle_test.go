package sim

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
)

// violation is the panic of a broken promise.
type violation string

func require(ok bool, format string, args ...any) {
	if !ok {
		panic(violation(fmt.Sprintf(format, args...)))
	}
}

func must(err error) { require(err == nil, "unexpected error: %v", err) }

func decode[T any](data []byte) (v T) {
	must(json.Unmarshal(data, &v))
	return v
}

// oracle is the model of what is durable.
type oracle struct {
	retention int64
	seen      tally
	trace     func(format string, args ...any)

	position uint64             // Counts the entries of all journals.
	configs  map[uint64]config  // The control journal's, by revision.
	flying   map[pair][]*flight // The signals that have had no effect yet, in the order sent.
	links    map[link]entry.ID
	actors   map[abi.Address]*subject
	letters  map[entry.ID]*letter // The latest under each id, even if forgotten.
	ids      []entry.ID           // In order of acceptance.
	claims   map[string]*claim    // By tag.
	orders   map[string]*order    // By tag.
	allowed  map[permit]bool

	// feeds reads the entries instead, in a run about feeds.
	feeds *feedOracle

	// The journal of the commit being read, and what that must still hold.
	at      *ledger
	felt    []*flight
	turn    *openTurn
	unsent  []send
	touched []*claim
	replies []*letter
}

// subject is an actor.
type subject struct {
	Agent
	sights  []Sight // After each event, from none on.
	mailbox []*letter
	stash   []*letter
	claims  []*claim

	life      entry.Life
	resumedAt uint64 // The position at which it last ceased to be stopped.
	ranAt     uint64 // The same, counting an escalation as a stop.
	parent    abi.Address
	snapshot  bool
}

type link struct {
	actor, other abi.Address
	role         entry.Role
}

// permit is something that an operator, an endpoint or a checker has asked for.
type permit struct {
	action  string
	message entry.ID
	actor   abi.Address
}

func newOracle(retention int64, seen tally, trace func(string, ...any)) *oracle {
	return &oracle{
		retention: retention, seen: seen, trace: trace,
		configs: map[uint64]config{}, flying: map[pair][]*flight{}, links: map[link]entry.ID{},
		actors: map[abi.Address]*subject{}, letters: map[entry.ID]*letter{},
		claims: map[string]*claim{}, orders: map[string]*order{}, allowed: map[permit]bool{},
	}
}

func (o *oracle) actor(address abi.Address) *subject {
	if o.actors[address] == nil {
		o.actors[address] = &subject{sights: []Sight{{}}}
	}
	return o.actors[address]
}

// own returns an actor that the commit being read changes.
func (o *oracle) own(address abi.Address) *subject {
	require(o.at.span.Holds(address), "the journal of %v changes %s, which is another partition's", o.at.span, address)
	return o.actor(address)
}

// landed reads a record that a log has taken.
func (o *oracle) landed(at *ledger, seq uint64, b []byte) {
	o.at = at
	commit, err := at.reader.Next(seq, b)
	must(err)
	if commit == nil {
		return
	}
	if len(commit) > record.MaxPayload {
		o.seen["commit that spans records"]++
	}
	must(entry.Read(commit, func(position uint64, e entry.Entry) error {
		require(position == at.position+1, "entry %d follows entry %d", position, at.position)
		require(!at.sealed, "entry %d follows the seal of %v", position, at.span)
		o.position++
		at.position++
		if o.feeds != nil {
			o.feeds.read(e)
		} else {
			o.read(e)
		}
		return nil
	}))
	if o.checkAtomic(); o.feeds != nil {
		o.feeds.checkAtomic()
	}
}

func (o *oracle) read(e entry.Entry) {
	switch e := e.(type) {
	case *entry.Clock:
		require(e.Time >= o.at.now, "the journal's clock went back from %d to %d", o.at.now, e.Time)
		o.at.now = e.Time
	case entry.Accept:
		o.accept(e.Message)
	case *entry.Move:
		o.move(e)
	case *entry.Forget:
		o.forget(e.ID)
	case *entry.Event:
		o.event(e)
	case *entry.Snapshot:
		o.own(e.Actor).snapshot = true
		o.seen["snapshot"]++
	case *entry.Status:
		o.status(e)
	case *entry.Adopt:
		o.adopt(e)
	case *entry.Link:
		o.link(e)
	case *entry.Signal:
		o.post(e)
	case *entry.Received:
		o.received(e)
	case *entry.Delivered:
		o.cleared(e)
	default:
		o.upkeep(e)
	}
}

func (o *oracle) adopt(e *entry.Adopt) {
	o.trace("  %d: %s has the parent %s", o.position, e.Actor, e.Parent.Actor)
	a := o.own(e.Actor)
	if e.Parent.Actor.IsZero() {
		o.seen["ring of parents undone"]++
	} else {
		require(a.parent.IsZero() || a.parent == e.Parent.Actor, "%s was taken from its parent %s", e.Actor, a.parent)
		o.feel(entry.SignalAdopt, e.Parent.Actor, e.Actor, entry.ID{})
	}
	a.parent = e.Parent.Actor
}

func (o *oracle) link(e *entry.Link) {
	o.own(e.Actor)
	key := link{e.Actor, e.Other, e.Role}
	if o.links[key] = e.Notice; e.Remove {
		delete(o.links, key)
		adopting := slices.ContainsFunc(o.flying[pair{e.Actor, e.Other}], func(f *flight) bool { return f.Kind == entry.SignalAdopt })
		require(e.Role != entry.Child || !adopting && o.actor(e.Other).parent != e.Actor, "%s lets go of %s, which is or may become its child", e.Actor, e.Other)
	} else if e.Role == entry.Watcher {
		o.feel(entry.SignalWatch, e.Other, e.Actor, e.Notice)
	}
}

func (o *oracle) status(e *entry.Status) {
	o.trace("  %d: %s has life %d: %s", o.position, e.Actor, e.Life, e.Reason)
	a := o.own(e.Actor)
	if a.life != entry.Running {
		a.ranAt = o.position
	}
	if a.life == entry.Stopped {
		a.resumedAt = o.position
	}
	switch a.life = e.Life; {
	case e.Life == entry.Escalated:
		require(!a.parent.IsZero(), "%s escalated to no parent", e.Actor)
		o.seen["escalation"]++
	case e.Text == fmt.Sprintf("its parent %s stopped", a.parent): // The reason alone may be a child's, passed up.
		o.feel(entry.SignalParentStopped, a.parent, e.Actor, entry.ID{})
		o.seen["child stopped with its parent"]++
	case e.Text == fmt.Sprintf("its parent %s stopped it", a.parent):
		o.feel(entry.SignalDirect, a.parent, e.Actor, entry.ID{})
	}
}

// checkAtomic ends a commit, which must hold the whole of each turn in it.
func (o *oracle) checkAtomic() {
	require(o.turn == nil, "a turn is not atomic: a commit ends before its message is consumed")
	for _, s := range o.unsent {
		require(false, "a turn is not atomic: %s was committed without its message to %s", s.tag, s.to)
	}
	for _, l := range o.replies {
		require(l.Place != entry.Deferred, "the reply to %s was given, and not delivered", l)
	}
	for _, c := range o.touched {
		c.check()
	}
	for _, f := range o.felt {
		require(f.arrived, "not exactly once: %s took effect, and its commit does not say that it was received", f)
	}
	o.touched, o.replies, o.felt = nil, nil, nil
}

// checkAtRest is for when no owner has anything to do, and this one's time is now.
func (o *oracle) checkAtRest(at *ledger, now int64) {
	require(len(at.outbox) == 0, "the outbox of %v still holds %d signals", at.span, len(at.outbox))
	for _, l := range o.lettersIn(at.span) {
		a := o.actor(l.To)
		require(l.Due == 0 || l.Due > now, "lost alarm: %s was due at %d, and it is %d", l, l.Due, now)
		switch version := at.versions[l.To.Type]; l.Place {
		case entry.Queued:
			waits := l != a.mailbox[0] || a.life != entry.Running || version == 0 || l.Due != 0 && l.Module == version
			require(waits, "lost wake-up: %s could have its turn, and the owner is idle", l)
		case entry.Stashed:
			require(l.stashedAt == a.Seq, "%s stays stashed after an event", l)
		case entry.Awaiting:
			require(o.actor(l.Sender).life != entry.Stopped, "%s was not told that %s stopped", l, l.Sender)
			require(o.links[link{l.Sender, l.To, entry.Watcher}] == l.ID, "%s does not know of the watch %s", l.Sender, l)
		}
	}
}

// lettersIn returns the messages that a range holds.
func (o *oracle) lettersIn(span entry.Range) (held []*letter) {
	for _, id := range o.ids {
		if span.Has(id.Slot()) && !o.letters[id].forgotten {
			held = append(held, o.letters[id])
		}
	}
	return held
}

// checkFamily is for when no signal is on its way.
func (o *oracle) checkFamily(child abi.Address) {
	a := o.actor(child)
	if a.parent.IsZero() {
		require(a.life != entry.Escalated, "%s waits for a parent, and has none", child)
		return
	}
	_, linked := o.links[link{a.parent, child, entry.Child}]
	require(linked, "%s does not know its child %s", a.parent, child)
	for generations := 0; !a.parent.IsZero(); a = o.actor(a.parent) {
		generations++
		require(generations <= len(o.actors), "the ancestors of %s form a ring", child)
	}
}
