package snapshot

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// Append appends the snapshot of the value at an address. It is never empty.
func (f *Format) Append(b []byte, at unsafe.Pointer) ([]byte, error) {
	w := writer{out: append(b, f.Shape...), refs: map[identity]int{}}
	w.value(f.root, at)
	return w.out, w.err
}

type writer struct {
	out   []byte
	refs  map[identity]int
	zones map[*time.Location]string
	depth int
	err   error
}

// identity is what makes two pointers or maps the same.
type identity struct {
	typ  reflect.Type
	at   unsafe.Pointer
	zone string
}

func (w *writer) number(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

func (w *writer) value(n *node, at unsafe.Pointer) {
	switch {
	case n.flat:
		w.out = append(w.out, unsafe.Slice((*byte)(at), n.size)...)
		return
	case n.kind == reflect.String:
		w.number(len(*(*string)(at)))
		w.out = append(w.out, *(*string)(at)...)
		return
	case w.err != nil:
		return
	case w.depth == maxDepth:
		w.err = errors.New("the state is nested too deeply; keep long chains in a slice")
		return
	}
	w.depth++
	switch n.kind {
	case reflect.Struct:
		for _, f := range n.fields {
			w.value(f.node, unsafe.Add(at, f.offset))
		}
	case reflect.Array:
		w.list(n.elem, at, n.typ.Len())
	case reflect.Slice:
		if s := (*slice)(at); s.data == nil {
			w.number(0)
		} else {
			w.number(s.len + 1)
			w.list(n.elem, s.data, s.len)
		}
	case reflect.Pointer:
		if target := *(*unsafe.Pointer)(at); w.reference(n, target) {
			w.value(n.elem, target)
		}
	case reflect.Map:
		if w.reference(n, *(*unsafe.Pointer)(at)) {
			w.entries(n, reflect.NewAt(n.typ, at).Elem())
		}
	case reflect.Interface:
		w.dynamic(*(*any)(at))
	}
	w.depth--
}

func (w *writer) list(elem *node, data unsafe.Pointer, count int) {
	if elem.flat {
		w.out = append(w.out, unsafe.Slice((*byte)(data), uintptr(count)*elem.size)...)
		return
	}
	for i := range count {
		w.value(elem, unsafe.Add(data, uintptr(i)*elem.size))
	}
}

// reference writes which pointer or map this is, and reports whether its contents must follow.
func (w *writer) reference(n *node, target unsafe.Pointer) bool {
	id := identity{typ: n.typ, at: target}
	switch {
	case target == nil:
		w.number(refNil)
		return false
	case n.typ != locationType:
		if n.kind == reflect.Pointer && n.elem.size == 0 {
			id.at = nil // Whether these are equal is up to the compiler.
		}
	case target == unsafe.Pointer(time.UTC):
		w.number(refUTC)
		return false
	case target == unsafe.Pointer(time.Local):
		w.number(refLocal)
		return false
	default:
		id.at, id.zone = nil, w.zone(n, (*time.Location)(target))
	}
	if ref, ok := w.refs[id]; ok {
		w.number(ref)
		return false
	}
	w.refs[id] = firstRef + len(w.refs)
	w.number(refNew)
	return true
}

// zone identifies a time zone by its contents, as the time package shares them unpredictably.
func (w *writer) zone(n *node, l *time.Location) string {
	if w.zones == nil {
		w.zones = map[*time.Location]string{}
	}
	if w.zones[l] == "" {
		alone := writer{refs: map[identity]int{}}
		alone.value(n.elem, unsafe.Pointer(l))
		w.zones[l] = string(alone.out)
	}
	return w.zones[l]
}

func (w *writer) entries(n *node, m reflect.Value) {
	type entry struct {
		key   string
		value unsafe.Pointer
	}
	sorted := make([]entry, 0, m.Len())
	key, start := reflect.New(n.key.typ), len(w.out)
	for it := m.MapRange(); it.Next(); {
		value := reflect.New(n.elem.typ)
		value.Elem().SetIterValue(it)
		key.Elem().SetIterKey(it)
		w.value(n.key, key.UnsafePointer())
		sorted = append(sorted, entry{string(w.out[start:]), value.UnsafePointer()})
		w.out = w.out[:start]
	}
	slices.SortFunc(sorted, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	w.number(len(sorted))
	for _, e := range sorted {
		w.out = append(w.out, e.key...)
		w.value(n.elem, e.value)
	}
}

func (w *writer) dynamic(v any) {
	if v == nil {
		w.number(0)
		return
	}
	t := reflect.TypeOf(v)
	for i, n := range dynamicNodes() {
		if n.typ == t {
			cell := reflect.New(t)
			cell.Elem().Set(reflect.ValueOf(v))
			w.number(i + 1)
			w.value(n, cell.UnsafePointer())
			return
		}
	}
	w.err = errors.New("an `any` in the state holds a " + t.String() + ", which a snapshot cannot keep; give the field that type")
}
