// Package snapshot copies a state to bytes and back, exactly.
//
// Unlike JSON it keeps unexported fields, nil apart from empty, every bit of
// every number and string, and which pointers and maps are the same. Equal
// states give equal bytes. What it does not keep is memory shared between two
// slices, or by a pointer into the middle of another value.
package snapshot

import (
	"errors"
	"reflect"
	"strconv"
	"time"
	"unsafe"
)

// maxDepth turns a slice that contains itself into an error, not a stack overflow.
const maxDepth = 10_000

// Format is the snapshot layout of one type.
type Format struct {
	root *node
	// Shape changes whenever the layout does. It also starts every snapshot,
	// so that bytes are never read as another type's.
	Shape string
}

type node struct {
	typ       reflect.Type
	kind      reflect.Kind
	size      uintptr
	flat      bool // The value is its bytes: numbers, and arrays of them.
	elem, key *node
	fields    []field
}

type field struct {
	offset uintptr
	*node
}

// For returns t's format, or says which part of t cannot be kept.
func For(t reflect.Type) (*Format, error) { return Formerly(t, nil) }

// Formerly is For in a build where the types had other names. The function gives
// the one that a type such as "main.LineV1" had.
func Formerly(t reflect.Type, name func(string) string) (*Format, error) {
	c := compiler{nodes: map[reflect.Type]*node{}, formerly: name}
	root, err := c.compile(t)
	if err != nil {
		return nil, err
	}
	hash := uint64(14695981039346656037) // FNV-1a; hash/fnv would add to every guest.
	for _, b := range c.shape {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	return &Format{root: root, Shape: strconv.FormatUint(hash|1<<63, 16)}, nil
}

type compiler struct {
	nodes    map[reflect.Type]*node
	shape    []byte
	formerly func(string) string // Nil unless types have been renamed.
}

func (c *compiler) compile(t reflect.Type) (n *node, err error) {
	if n = c.nodes[t]; n != nil {
		c.shape = append(c.shape, c.name(t)+";"...)
		return n, nil
	}
	n = &node{typ: t, kind: t.Kind(), size: t.Size()}
	c.nodes[t] = n
	c.shape = append(c.shape, c.name(t)+"="+n.kind.String()+";"...)
	switch k := n.kind; {
	case k <= reflect.Complex128:
		n.flat = true
	case k == reflect.String, k == reflect.Interface && t.NumMethod() == 0:
	case k == reflect.Pointer, k == reflect.Slice:
		n.elem, err = c.compile(t.Elem())
	case k == reflect.Array:
		c.shape = strconv.AppendInt(c.shape, int64(t.Len()), 10)
		if n.elem, err = c.compile(t.Elem()); err == nil {
			n.flat = n.elem.flat
		}
	case k == reflect.Map:
		if comparesByAddress(t.Key()) {
			return nil, errors.New("the keys of " + t.String() + " hold pointers or interfaces, which a snapshot cannot keep; use strings or numbers")
		}
		if n.key, err = c.compile(t.Key()); err == nil {
			n.elem, err = c.compile(t.Elem())
		}
	case k == reflect.Struct && t.PkgPath() != "unique":
		err = c.compileFields(n)
	default:
		err = errors.New("a snapshot cannot keep a " + t.String() + "; use a concrete data type")
	}
	return n, err
}

func (c *compiler) compileFields(n *node) error {
	for i := range n.typ.NumField() {
		sf := n.typ.Field(i)
		c.shape = append(c.shape, c.fieldName(sf)+":"...)
		inner, err := c.compile(sf.Type)
		if err != nil {
			return errors.New("field " + n.typ.String() + "." + sf.Name + ": " + err.Error())
		}
		if inner.size > 0 {
			n.fields = append(n.fields, field{sf.Offset, inner})
		}
	}
	c.shape = append(c.shape, '}')
	return nil
}

func comparesByAddress(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface:
		return true
	case reflect.Array:
		return comparesByAddress(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if comparesByAddress(t.Field(i).Type) {
				return true
			}
		}
	}
	return false
}

// A pointer or map starts with one of these. Above firstRef, it is one met before.
const (
	refNil = iota
	refNew
	refUTC // The time package knows these two by their address.
	refLocal
	firstRef
)

var locationType = reflect.TypeFor[*time.Location]()

// slice is the layout of any slice.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}
