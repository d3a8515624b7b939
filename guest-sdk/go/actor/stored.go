package actor

import (
	"errors"
	"reflect"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// ApplyOp returns the operation by which a host would replay a stored event,
// choosing among the upcasters as the host does. The event may be of a type that
// an [Upcast] takes. It is for test hosts.
func (g *Guest) ApplyOp(event any) (abi.Op, error) {
	stored, data, err := codec.Message(event)
	if err != nil {
		return abi.Op{}, err
	}
	b := g.behaviour
	if h := b.events.find(stored); h == nil || h.input != reflect.TypeOf(event) {
		for _, u := range b.upcasters {
			if u.from == reflect.TypeOf(event) {
				stored = u.stored
				break
			}
		}
	}
	var value any
	if err := codec.Unmarshal(orEmptyObject(data), &value); err != nil {
		return abi.Op{}, err
	}
	op, readers := abi.Op{Kind: abi.OpApply, Name: stored, Data: data}, b.readers(stored)
	for _, fit := range []codec.Fit{codec.Exact, codec.Loose} {
		for _, r := range readers {
			if r.plan.Fit(value) == fit && codec.Unmarshal(orEmptyObject(data), reflect.New(r.input).Interface()) == nil {
				op.Name = r.name
				return op, nil
			}
		}
	}
	if len(readers) > 0 {
		op.Name = readers[0].name
	}
	return op, nil
}

// LoadOp returns the operation by which a host would load a snapshot of this
// state, which may be of a type that a [Migrate] takes. It is for test hosts.
func (g *Guest) LoadOp(state any) (op abi.Op, err error) {
	b, t := g.behaviour, reflect.TypeOf(state)
	for _, m := range append([]migration{{format: b.snapshots, from: b.state}}, b.migrations...) {
		if t != nil && m.from == t && m.format != nil {
			copied := reflect.New(t)
			copied.Elem().Set(reflect.ValueOf(state))
			op = abi.Op{Kind: abi.OpLoad, Name: m.version}
			op.Data, err = m.format.Append(nil, copied.UnsafePointer())
			return op, err
		}
	}
	return op, errors.New("it is neither the state's type nor one that an actor.Migrate takes")
}
