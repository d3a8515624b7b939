package openapi

import (
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A document is a tree of *object, []any, string, bool and jsontext.Value, which holds a number as it was written, or null.

// object keeps its members in order, since generated code and rendered pages follow it. A nil one is empty.
type object struct {
	names  []string
	values map[string]any
}

// objectOf takes names and values in turn.
func objectOf(members ...any) *object {
	o := &object{values: map[string]any{}}
	for pair := range slices.Chunk(members, 2) {
		o.set(pair[0].(string), pair[1])
	}
	return o
}

func (o *object) get(name string) any {
	if o == nil {
		return nil
	}
	return o.values[name]
}

func (o *object) text(name string) string {
	text, _ := o.get(name).(string)
	return text
}

func (o *object) list(name string) []any {
	list, _ := o.get(name).([]any)
	return list
}

// at returns the object at a path below o, or nil.
func (o *object) at(path ...string) *object {
	for _, name := range path {
		o, _ = o.get(name).(*object)
	}
	return o
}

func (o *object) set(name string, value any) *object {
	if _, known := o.values[name]; !known {
		o.names = append(o.names, name)
	}
	o.values[name] = value
	return o
}

func (o *object) remove(name string) {
	if o.get(name) != nil {
		delete(o.values, name)
		o.names = slices.DeleteFunc(slices.Clone(o.names), func(n string) bool { return n == name })
	}
}

// all may be used while members are replaced or removed.
func (o *object) all() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		if o == nil {
			return
		}
		for _, name := range o.names {
			if value := o.values[name]; value != nil && !yield(name, value) {
				return
			}
		}
	}
}

// overlay adds another's members, going into the objects that both have.
func (o *object) overlay(other *object) {
	for name, value := range other.all() {
		if mine, theirs := o.at(name), other.at(name); mine != nil && theirs != nil {
			mine.overlay(theirs)
		} else {
			o.set(name, value)
		}
	}
}

func (o *object) clone() *object { return clone(o).(*object) }

func clone(value any) any {
	switch value := value.(type) {
	case *object:
		copied := objectOf()
		for name, member := range value.all() {
			copied.set(name, clone(member))
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, element := range value {
			copied[i] = clone(element)
		}
		return copied
	}
	return value
}

// MarshalJSONTo implements [json.MarshalerTo].
func (o *object) MarshalJSONTo(e *jsontext.Encoder) error {
	if err := e.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for name, value := range o.all() {
		if err := e.WriteToken(jsontext.String(name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(e, value); err != nil {
			return err
		}
	}
	return e.WriteToken(jsontext.EndObject)
}

func readTree(d *jsontext.Decoder) (any, error) {
	if kind := d.PeekKind(); kind == '0' || kind == 'n' {
		value, err := d.ReadValue()
		return value.Clone(), err
	}
	token, err := d.ReadToken()
	switch kind := token.Kind(); {
	case err != nil:
		return nil, err
	case kind == '"':
		return token.String(), nil
	case kind == 't' || kind == 'f':
		return token.Bool(), nil
	}
	isObject, elements := token.Kind() == '{', []any{}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		element, err := readTree(d)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	if _, err = d.ReadToken(); err == nil && isObject {
		return objectOf(elements...), nil
	}
	return elements, err
}
