package actor

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/snapshot"
)

// Behaviour is one actor type. It never changes, so goroutines may share it.
type Behaviour struct {
	name                      string
	commands, events, queries table
	upcasters                 []upcaster
	slots                     int // How many handlers there are.

	state           reflect.Type
	statePlan       *codec.Plan
	snapshots       *snapshot.Format
	initial         unsafe.Pointer
	initialSnapshot []byte // What actors start from, so that they share nothing.
	snapshotVersion string
	migrations      []migration
	defaults        defaults

	problems []string
}

// Define gathers the parts of the actor type called name. It does not panic on
// a mistake in them, which in Wasm would leave only a trap to look at: a deploy
// or a test reports every mistake instead.
func Define(name string, parts ...Part) *Behaviour {
	b := &Behaviour{name: name, commands: table{noun: "command"}, events: table{noun: "event"}, queries: table{noun: "query"}}
	b.problem("the type's name", nameProblem(name))
	for _, part := range parts {
		if part == nil {
			b.problem("a part", "it is nil; remove it")
			continue
		}
		part.addTo(b)
	}
	if b.state == nil {
		b.problem("the parts", "there is no handler; add an actor.Decide")
		return b
	}
	b.linkUpcasters()
	var err error
	if b.snapshots, err = snapshot.For(b.state); err == nil {
		b.statePlan, err = codec.PlanOf(b.state)
	}
	if err == nil && b.findMigration(snapshotVersion(b.snapshotVersion, b.snapshots)) != nil {
		b.problem("Migrate "+quote(b.snapshotVersion), "this build's own snapshots are of that version; change the SnapshotVersion")
	}
	if err == nil && b.initial != nil && b.problems == nil {
		b.initialSnapshot, err = b.snapshots.Append(nil, b.initial)
	}
	if b.check("the state", err); err == nil {
		for _, field := range b.defaults.Indexes {
			b.check("Index "+quote(field), b.statePlan.Indexable(field))
		}
	}
	return b
}

// Name returns the type name that was passed to [Define].
func (b *Behaviour) Name() string { return b.name }

func (b *Behaviour) problem(where, what string) {
	if what != "" {
		b.problems = append(b.problems, "actor.Define("+quote(b.name)+"): "+where+": "+what)
	}
}

func (b *Behaviour) check(where string, err error) {
	if err != nil {
		b.problem(where, err.Error())
	}
}

func (b *Behaviour) mistakes() string {
	return strings.Join(b.problems, "\n")
}

func (b *Behaviour) useState(where string, t reflect.Type) {
	if b.state == nil {
		b.state = t
	} else if b.state != t {
		b.problem(where, "its state is "+t.String()+", but earlier parts have "+b.state.String()+"; use one state type")
	}
}

func (b *Behaviour) add(t *table, h handler) {
	where := t.noun + " " + h.input.String()
	if t == &b.queries {
		where = "query " + quote(h.name)
	}
	b.useState(where, h.state)
	var err error
	if h.plan, err = codec.PlanOf(h.input); err != nil {
		b.check(where, err)
		return
	}
	b.check(where, h.plan.Lossless())
	if h.reply != nil {
		_, err = codec.PlanOf(h.reply)
		b.check(where+": its reply", err)
	}
	if c, ok := reflect.New(h.input).Interface().(callback); ok {
		h.notice, err = c.notice()
		b.check(where+": its answer", err)
		// The body was written by this actor, perhaps by an earlier build.
		h.private, h.mode = true, codec.Lenient
		if t != &b.commands {
			b.problem(where, "only a command can embed "+callbackTypes[h.notice]+"; copy the fields that you need")
		}
	}
	if t != &b.queries {
		if h.name = h.plan.Name; h.name == "" {
			b.problem(where, "it has no wire name; declare a struct type for it, and take it by value")
			return
		}
	}
	h.slot = b.slots
	b.slots++
	for _, name := range append([]string{h.name}, h.aliases...) {
		b.problem(where, nameProblem(name))
		if other := t.find(name); other != nil {
			b.problem(where, "the name "+quote(name)+" is already handled, as "+other.input.String()+"; remove or rename one")
		}
		t.entries = append(t.entries, entry{name, &h})
	}
}

// table finds handlers by name. At this size a scan beats hashing in Wasm.
type table struct {
	noun    string
	entries []entry
}

type entry struct {
	name string
	*handler
}

func (t *table) find(name string) *handler {
	for i := range t.entries {
		if e := &t.entries[i]; len(e.name) == len(name) && name != "" && e.name[0] == name[0] && e.name == name {
			return e.handler
		}
	}
	return nil
}

func (t *table) unknown(name string) *abi.Result {
	known := make([]string, len(t.entries))
	for i, e := range t.entries {
		known[i] = e.name
	}
	return invalid("unknown " + t.noun + " " + quote(name) + "; this behaviour has [" + strings.Join(known, " ") + "]")
}
