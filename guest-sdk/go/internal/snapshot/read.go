package snapshot

import (
	"encoding/binary"
	"errors"
	"reflect"
	"time"
	"unsafe"
)

var (
	errShape   = errors.New("the snapshot is of another state type; replay the events instead")
	errDamaged = errors.New("the snapshot is damaged; replay the events instead")
)

// Read fills the zero value at an address. The result shares no memory with data.
func (f *Format) Read(data []byte, at unsafe.Pointer) error {
	r := reader{rest: data}
	if string(r.take(len(f.Shape))) != f.Shape {
		return errShape
	}
	if r.value(f.root, at); r.damaged || len(r.rest) > 0 {
		return errDamaged
	}
	return nil
}

// reader yields zeros once it has found damage, so Read checks once.
type reader struct {
	rest    []byte
	refs    []identity
	depth   int
	damaged bool
}

func (r *reader) fail() { r.rest, r.damaged = nil, true }

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) number() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n >= 1<<31 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

func (r *reader) value(n *node, at unsafe.Pointer) {
	switch {
	case n.flat:
		copy(unsafe.Slice((*byte)(at), n.size), r.take(int(n.size)))
		return
	case n.kind == reflect.String:
		*(*string)(at) = string(r.take(r.number()))
		return
	case r.depth == maxDepth:
		r.fail()
		return
	}
	r.depth++
	switch n.kind {
	case reflect.Struct:
		for _, f := range n.fields {
			r.value(f.node, unsafe.Add(at, f.offset))
		}
	case reflect.Array:
		r.list(n.elem, at, n.typ.Len())
	case reflect.Slice:
		if count := r.number() - 1; count > len(r.rest) && n.elem.size > 0 {
			r.fail()
		} else if count >= 0 {
			*(*slice)(at) = slice{reflect.MakeSlice(n.typ, count, count).UnsafePointer(), count, count}
			r.list(n.elem, (*slice)(at).data, count)
		}
	case reflect.Pointer, reflect.Map:
		r.reference(n, (*unsafe.Pointer)(at))
	case reflect.Interface:
		r.dynamic((*any)(at))
	}
	r.depth--
}

func (r *reader) list(elem *node, data unsafe.Pointer, count int) {
	if size := count * int(elem.size); elem.flat || size == 0 {
		copy(unsafe.Slice((*byte)(data), size), r.take(size))
		return
	}
	for i := range count {
		r.value(elem, unsafe.Add(data, uintptr(i)*elem.size))
	}
}

func (r *reader) reference(n *node, at *unsafe.Pointer) {
	switch ref := r.number(); {
	case ref == refNil:
	case ref == refNew && n.kind == reflect.Pointer:
		*at = reflect.New(n.elem.typ).UnsafePointer()
		r.refs = append(r.refs, identity{typ: n.typ, at: *at})
		r.value(n.elem, *at)
	case ref == refNew:
		m := reflect.MakeMap(n.typ)
		*at = m.UnsafePointer()
		r.refs = append(r.refs, identity{typ: n.typ, at: *at})
		r.entries(n, m)
	case ref == refUTC && n.typ == locationType:
		*at = unsafe.Pointer(time.UTC)
	case ref == refLocal && n.typ == locationType:
		*at = unsafe.Pointer(time.Local)
	case ref >= firstRef && ref-firstRef < len(r.refs) && r.refs[ref-firstRef].typ == n.typ:
		*at = r.refs[ref-firstRef].at
	default:
		r.fail()
	}
}

func (r *reader) entries(n *node, m reflect.Value) {
	key, value := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	for count := r.number(); count > 0 && !r.damaged; count-- {
		value.Elem().SetZero()
		r.value(n.key, key.UnsafePointer())
		r.value(n.elem, value.UnsafePointer())
		m.SetMapIndex(key.Elem(), value.Elem())
	}
}

func (r *reader) dynamic(v *any) {
	if i, nodes := r.number()-1, dynamicNodes(); i >= len(nodes) {
		r.fail()
	} else if i >= 0 {
		cell := reflect.New(nodes[i].typ)
		r.value(nodes[i], cell.UnsafePointer())
		*v = cell.Elem().Interface()
	}
}
