package actor

import (
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// Upcast reads an event as an earlier build stored it, under the name stored,
// and turns it into a current one for that one's applier. Old has the fields
// that the event had. Of a name's current event and then its upcasters, the host
// takes the first whose fields are exactly those stored. The function must
// depend on nothing but its argument.
func Upcast[Old, E any](stored string, upcast func(Old) E) Part {
	u := upcaster{
		stored: stored, from: reflect.TypeFor[Old](), to: reflect.TypeFor[E](),
		convert: func(old unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(new(upcast(take[Old](old)))) },
	}
	return setting(func(b *Behaviour) { b.upcasters = append(b.upcasters, u) })
}

type upcaster struct {
	stored   string
	from, to reflect.Type
	convert  func(old unsafe.Pointer) unsafe.Pointer

	*handler // Set by Define. Its name is the one that the host applies it by.
}

// linkUpcasters gives each its applier, which may have been declared after it.
func (b *Behaviour) linkUpcasters() {
	for i := range b.upcasters {
		u := &b.upcasters[i]
		where := "Upcast " + quote(u.stored) + " from " + u.from.String()
		b.problem(where, nameProblem(u.stored))
		plan, err := codec.PlanOf(u.from)
		if b.check(where, err); err != nil {
			continue
		}
		b.check(where, plan.Lossless())
		at := slices.IndexFunc(b.events.entries, func(e entry) bool { return e.input == u.to })
		if at < 0 {
			b.problem(where, "it returns "+u.to.String()+", which has no actor.Apply; return a current event")
			continue
		}
		for _, other := range b.readers(u.stored) {
			if other.plan.EventSchema() == plan.EventSchema() {
				b.problem(where, "the host cannot tell it from "+other.input.String()+", which has the same JSON; rename a field or the event")
			}
		}
		apply, convert := b.events.entries[at].apply, u.convert
		u.handler = &handler{
			name: u.stored + "@" + strconv.Itoa(i+1), input: u.from, plan: plan, mode: codec.Lenient, slot: b.slots,
			apply: func(state, old unsafe.Pointer) { apply(state, convert(old)) },
		}
		b.slots++
	}
}

// readers returns the handlers of a stored name, in the order that the host tries them.
func (b *Behaviour) readers(stored string) (all []entry) {
	if h := b.events.find(stored); h != nil {
		all = append(all, entry{stored, h})
	}
	for _, u := range b.upcasters {
		if u.stored == stored && u.handler != nil {
			all = append(all, entry{u.name, u.handler})
		}
	}
	return all
}

func (b *Behaviour) findUpcaster(name string) *handler {
	for i := range b.upcasters {
		if h := b.upcasters[i].handler; h.name == name {
			return h
		}
	}
	return nil
}
