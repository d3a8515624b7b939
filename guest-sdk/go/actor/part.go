package actor

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// Part is a handler or a setting, for [Define].
type Part interface{ addTo(*Behaviour) }

// handler is a decider, an applier or a query with its types erased. Its
// function takes pointers to the state and the input, and zeroes the input,
// whose room the guest reuses.
type handler struct {
	name                string
	aliases             []string
	state, input, reply reflect.Type
	mode                codec.Mode
	private             bool

	decide func(state unsafe.Pointer, ctx *Context, command unsafe.Pointer) Decision
	apply  func(state, event unsafe.Pointer)
	query  func(state unsafe.Pointer, ctx *Context, arguments unsafe.Pointer) any

	// Set by Define.
	slot   int
	plan   *codec.Plan
	notice abi.NoticeKind
}

func take[T any](at unsafe.Pointer) (v T) {
	v, *(*T)(at) = *(*T)(at), v
	return v
}

// Command is the [Part] that handles one command.
type Command struct{ h handler }

// Decide handles the command C. The function must not change the state.
func Decide[S, C any](decide func(S, C) Decision) Command {
	return newCommand[S, C](func(state unsafe.Pointer, _ *Context, command unsafe.Pointer) Decision {
		return decide(*(*S)(state), take[C](command))
	})
}

// DecideWith is [Decide] for a function that needs the [Context].
func DecideWith[S, C any](decide func(S, *Context, C) Decision) Command {
	return newCommand[S, C](func(state unsafe.Pointer, ctx *Context, command unsafe.Pointer) Decision {
		return decide(*(*S)(state), ctx, take[C](command))
	})
}

func newCommand[S, C any](decide func(unsafe.Pointer, *Context, unsafe.Pointer) Decision) Command {
	return Command{handler{state: reflect.TypeFor[S](), input: reflect.TypeFor[C](), mode: codec.Strict, decide: decide}}
}

// Private keeps the command from callers outside. Actors and timers may still send it.
func (c Command) Private() Command {
	c.h.private = true
	return c
}

// AllowUnknownFields ignores fields that the command does not have, at any depth.
func (c Command) AllowUnknownFields() Command {
	c.h.mode = codec.Open
	return c
}

// Alias accepts the command under other names too, such as one that it used to have.
func (c Command) Alias(names ...string) Command {
	c.h.aliases = slices.Concat(c.h.aliases, names)
	return c
}

// Replies publishes the schema of example's type as the command's reply. A
// reply of another type then fails the turn.
func (c Command) Replies(example any) Command {
	c.h.reply = reflect.TypeOf(example)
	return c
}

// Event is the [Part] that handles one event.
type Event struct{ h handler }

// Apply folds the event E into the next state. The function may change the
// state that it is given, and must depend on nothing but its arguments.
func Apply[S, E any](apply func(S, E) S) Event {
	return Event{handler{
		state: reflect.TypeFor[S](), input: reflect.TypeFor[E](), mode: codec.Lenient,
		apply: func(state, event unsafe.Pointer) { *(*S)(state) = apply(*(*S)(state), take[E](event)) },
	}}
}

// Alias reads events that were stored under earlier names.
func (e Event) Alias(names ...string) Event {
	e.h.aliases = slices.Concat(e.h.aliases, names)
	return e
}

// Query answers a read that has no arguments. The function must not change the state.
func Query[S, R any](name string, query func(S) R) Part {
	return QueryWith(name, func(s S, _ *Context, _ struct{}) R { return query(s) })
}

// QueryWith is [Query] with the [Context] and a struct of arguments.
func QueryWith[S, A, R any](name string, query func(S, *Context, A) R) Part {
	h := handler{
		name: name, state: reflect.TypeFor[S](), input: reflect.TypeFor[A](), reply: reflect.TypeFor[R](), mode: codec.Strict,
		query: func(state unsafe.Pointer, ctx *Context, arguments unsafe.Pointer) any {
			return query(*(*S)(state), ctx, take[A](arguments))
		},
	}
	return setting(func(b *Behaviour) { b.add(&b.queries, h) })
}

func (c Command) addTo(b *Behaviour) { b.add(&b.commands, c.h) }
func (e Event) addTo(b *Behaviour)   { b.add(&b.events, e.h) }

type setting func(*Behaviour)

func (s setting) addTo(b *Behaviour) { s(b) }

// Initial sets the state of an actor that has no events; each gets a deep copy.
// Without it that is the zero value, or for a pointer type, a pointer to one.
func Initial[S any](state S) Part {
	return setting(func(b *Behaviour) {
		b.useState("Initial", reflect.TypeFor[S]())
		b.initial = unsafe.Pointer(&state)
	})
}

// OnFailure sets the type's default for a tell that fails. An operator can override it.
func OnFailure(directive Directive) Part {
	return setting(func(b *Behaviour) {
		if b.defaults.OnFailure = directiveName(directive); b.defaults.OnFailure == "" {
			b.problem("OnFailure", directiveProblem)
		}
	})
}

// RetryAfter sets the type's default waits between the attempts of [Restart].
func RetryAfter(waits ...time.Duration) Part {
	return setting(func(b *Behaviour) {
		b.defaults.RetryAfter = make([]string, len(waits))
		for i, wait := range waits {
			if b.defaults.RetryAfter[i] = wait.String(); wait <= 0 {
				b.problem("RetryAfter", "every wait must be positive")
			}
		}
	})
}

// Index lets callers list and count the type's actors by these fields of the
// state. A field is named as in the state's JSON, with dots to go deeper, as in
// "customer.id"; a slice matches by each element. An operator can override it.
func Index(fields ...string) Part {
	return setting(func(b *Behaviour) { b.defaults.Indexes = append(b.defaults.Indexes, fields...) })
}

// KeepEvents sets the type's default for how many of an actor's latest events
// are kept. Older ones go once a snapshot covers them, so set a
// [SnapshotVersion] too. An operator can override it.
func KeepEvents(count int) Part {
	return setting(func(b *Behaviour) {
		if b.defaults.KeepEvents = count; count <= 0 {
			b.problem("KeepEvents", "the count must be positive; leave it out to keep every event")
		}
	})
}

// ExpireAfter sets the type's default for how long a finished actor is kept
// before it is erased. An operator can override it.
func ExpireAfter(wait time.Duration) Part {
	return setting(func(b *Behaviour) {
		if b.defaults.ExpireAfter = wait.String(); wait <= 0 {
			b.problem("ExpireAfter", "the wait must be positive; leave it out to keep every actor")
		}
	})
}

// SnapshotVersion lets a new build load the snapshots of earlier builds that
// have the same version and the same state type, instead of replaying every
// event. Change it whenever an applier changes what it computes.
func SnapshotVersion(version string) Part {
	return setting(func(b *Behaviour) { b.snapshotVersion = version })
}
