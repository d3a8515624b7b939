// Package codec turns Go values into JSON and back, and derives their schemas.
//
// Calls, loops and allocations all cost several times more in Wasm than
// natively, so reflection runs once per type, to make a [Plan] of offsets and
// quoted keys, and values are then reached through unsafe pointers.
//
// It reads the tags and marshalers of encoding/json, and differs in that
// untagged fields are snake_case, names match exactly, nil slices and maps are
// [] and {}, and a whole number in an interface is an int64.
package codec

import (
	"encoding"
	"errors"
	"reflect"
	"sync"
	"unsafe"
)

// maxDepth bounds recursion, so that a cyclic value is an error and not a stack overflow.
const maxDepth = 1000

type kind uint8

const (
	kindBool kind = iota + 1
	kindInt
	kindUint
	kindFloat
	kindString
	kindBytes
	kindRaw
	kindAny
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindQuoted // A scalar tagged ",string".
	kindJSON   // The type's own MarshalJSON or UnmarshalJSON.
	kindText   // The type's own MarshalText or UnmarshalText.
)

type (
	jsonMarshaler   interface{ MarshalJSON() ([]byte, error) }
	jsonUnmarshaler interface{ UnmarshalJSON([]byte) error }
)

// Plan is how one type is encoded and decoded. It never changes once made.
type Plan struct {
	Type reflect.Type
	// Name is the wire name of a message of this type; empty if the type has no name.
	Name string

	enc, dec    kind
	size        uintptr
	word        unsafe.Pointer // The type, as an interface holds it.
	pointerWord unsafe.Pointer // The same for a pointer to the type.
	direct      bool           // An interface holds the value itself, not its address.
	elem, key   *Plan
	fields      []field
	unexported  string // The first field that JSON cannot carry.
}

var plans = struct {
	sync.Mutex
	byType map[reflect.Type]*Plan
}{byType: map[reflect.Type]*Plan{}}

// PlanOf returns t's plan, or says which part of t has no JSON form.
func PlanOf(t reflect.Type) (*Plan, error) {
	plans.Lock()
	defer plans.Unlock()
	if p := plans.byType[t]; p != nil {
		return p, nil
	}
	// Plans may refer to each other, so none is kept unless all are sound.
	c := compiler{}
	p, err := c.compile(t)
	if err != nil {
		return nil, err
	}
	for t, p := range c {
		plans.byType[t] = p
	}
	return p, nil
}

type compiler map[reflect.Type]*Plan

func (c compiler) compile(t reflect.Type) (*Plan, error) {
	if p := plans.byType[t]; p != nil {
		return p, nil
	}
	if p := c[t]; p != nil {
		return p, nil
	}
	zero, pointer := reflect.Zero(t).Interface(), reflect.New(t).Interface()
	p := &Plan{
		Type: t, Name: wireName(t, pointer), size: t.Size(),
		word: unpack(&zero).typ, pointerWord: unpack(&pointer).typ, direct: unpack(&zero).data == nil,
	}
	c[t] = p
	if t == reflect.TypeFor[Raw]() {
		p.enc, p.dec = kindRaw, kindRaw
		return p, nil
	}
	switch pointer.(type) {
	case jsonMarshaler:
		p.enc = kindJSON
	case encoding.TextMarshaler:
		p.enc = kindText
	}
	switch pointer.(type) {
	case jsonUnmarshaler:
		p.dec = kindJSON
	case encoding.TextUnmarshaler:
		p.dec = kindText
	}
	if p.enc != 0 && p.dec != 0 {
		return p, nil
	}
	k, err := c.structure(p)
	if p.enc == 0 {
		p.enc = k
	}
	if p.dec == 0 {
		p.dec = k
	}
	return p, err
}

// structure plans a type by what it is made of.
func (c compiler) structure(p *Plan) (k kind, err error) {
	t := p.Type
	if k := scalarKind(t); k != 0 {
		return k, nil
	}
	switch t.Kind() {
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return kindAny, nil
		}
	case reflect.Pointer:
		p.elem, err = c.compile(t.Elem())
		return kindPointer, err
	case reflect.Array:
		p.elem, err = c.compile(t.Elem())
		return kindArray, err
	case reflect.Slice:
		if p.elem, err = c.compile(t.Elem()); err == nil && p.elem.enc == kindUint && p.elem.size == 1 {
			return kindBytes, nil
		}
		return kindSlice, err
	case reflect.Map:
		if p.key, err = c.compile(t.Key()); err != nil || p.key.keyKind() == 0 {
			return 0, errors.New(t.String() + " has no JSON form; use keys that are strings, integers or text marshalers")
		}
		p.elem, err = c.compile(t.Elem())
		return kindMap, err
	case reflect.Struct:
		return kindStruct, c.compileFields(p)
	}
	return 0, errors.New(t.String() + ` has no JSON form; use a concrete data type, or tag the field json:"-"`)
}

func scalarKind(t reflect.Type) kind {
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return kindBool
	case k >= reflect.Int && k <= reflect.Int64:
		return kindInt
	case k >= reflect.Uint && k <= reflect.Uint64:
		return kindUint
	case k == reflect.Float32 || k == reflect.Float64:
		return kindFloat
	case k == reflect.String:
		return kindString
	}
	return 0
}

// keyKind is how the type is written as an object's key, or 0 if it cannot be.
func (p *Plan) keyKind() kind {
	k := scalarKind(p.Type)
	if _, ok := reflect.New(p.Type).Interface().(interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}); ok && k != kindString {
		return kindText
	}
	if k == kindString || k == kindInt || k == kindUint {
		return k
	}
	return 0
}

// Lossless reports a part of the type that would not come back from its JSON.
func (p *Plan) Lossless() error { return p.lossless(map[*Plan]bool{}) }

func (p *Plan) lossless(seen map[*Plan]bool) error {
	if seen[p] {
		return nil
	}
	seen[p] = true
	switch {
	case p.enc != p.dec && p.dec != kindJSON && p.dec != kindText:
		return errors.New(p.Type.String() + " has a marshal method and no unmarshal method to match; add one")
	case p.enc == kindJSON || p.enc == kindText:
		return nil
	case p.unexported != "":
		return errors.New("field " + p.Type.String() + "." + p.unexported + ` is unexported, so JSON would lose it; export it, or tag it json:"-"`)
	case p.elem != nil:
		return p.elem.lossless(seen)
	}
	for i := range p.fields {
		if err := p.fields[i].plan.lossless(seen); err != nil {
			return err
		}
	}
	return nil
}
