package sim

import (
	"encoding/json"
	"fmt"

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

	reader   record.Reader
	position uint64
	now      int64
	versions map[string]uint32
	actors   map[abi.Address]*subject
	letters  map[entry.ID]*letter // The latest under each id, even if forgotten.
	ids      []entry.ID           // In order of acceptance.
	claims   map[string]*claim    // By tag.
	orders   map[string]*order    // By tag.
	allowed  map[permit]bool

	// What the commit being read must still hold.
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
		versions: map[string]uint32{}, actors: map[abi.Address]*subject{}, letters: map[entry.ID]*letter{},
		claims: map[string]*claim{}, orders: map[string]*order{}, allowed: map[permit]bool{},
	}
}

func (o *oracle) actor(address abi.Address) *subject {
	if o.actors[address] == nil {
		o.actors[address] = &subject{sights: []Sight{{}}}
	}
	return o.actors[address]
}

// landed reads a record that the log has taken.
func (o *oracle) landed(seq uint64, b []byte) {
	commit, err := o.reader.Next(seq, b)
	must(err)
	if commit == nil {
		return
	}
	if len(commit) > record.MaxPayload {
		o.seen["commit that spans records"]++
	}
	must(entry.Read(commit, func(position uint64, e entry.Entry) error {
		require(position == o.position+1, "entry %d follows entry %d", position, o.position)
		o.position++
		o.read(e)
		return nil
	}))
	o.checkAtomic()
}

func (o *oracle) read(e entry.Entry) {
	switch e := e.(type) {
	case *entry.Clock:
		require(e.Time >= o.now, "the journal's clock went back from %d to %d", o.now, e.Time)
		o.now = e.Time
	case entry.Accept:
		o.accept(e.Message)
	case *entry.Move:
		o.move(e)
	case *entry.Forget:
		o.forget(e.ID)
	case *entry.Event:
		o.event(e)
	case *entry.Snapshot:
		o.seen["snapshot"]++
	case *entry.Status:
		o.status(e)
	case *entry.Adopt:
		a := o.actor(e.Actor)
		require(a.parent.IsZero() || a.parent == e.Parent.Actor, "%s was taken from its parent %s", e.Actor, a.parent)
		a.parent = e.Parent.Actor
	case *entry.Deploy:
		o.versions[e.Type] = e.Version
	}
}

func (o *oracle) status(e *entry.Status) {
	o.trace("  %d: %s has life %d: %s", o.position, e.Actor, e.Life, e.Reason)
	a := o.actor(e.Actor)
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
	case e.Reason == "parent_stopped":
		o.seen["child stopped with its parent"]++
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
	o.touched, o.replies = nil, nil
}

// checkAtRest is for when the owner has nothing to do at its time now.
func (o *oracle) checkAtRest(now int64) {
	for _, id := range o.ids {
		l := o.letters[id]
		if l.forgotten {
			continue
		}
		a := o.actor(l.To)
		require(l.Due == 0 || l.Due > now, "lost alarm: %s was due at %d, and it is %d", l, l.Due, now)
		switch version := o.versions[l.To.Type]; l.Place {
		case entry.Queued:
			waits := l != a.mailbox[0] || a.life != entry.Running || version == 0 || l.Due != 0 && l.Module == version
			require(waits, "lost wake-up: %s could have its turn, and the owner is idle", l)
		case entry.Stashed:
			require(l.stashedAt == a.Seq, "%s stays stashed after an event", l)
		case entry.Awaiting:
			require(o.actor(l.Sender).life != entry.Stopped, "%s was not told that %s stopped", l, l.Sender)
		}
	}
}
