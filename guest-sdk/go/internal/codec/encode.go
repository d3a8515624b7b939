package codec

import (
	"encoding"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Encoder appends JSON. The zero value is ready, for one goroutine.
type Encoder struct {
	err    *Error
	depth  int
	recent [64]*Plan // Spares the lock and the map of PlanOf.
}

// Marshal returns v's JSON.
func Marshal(v any) ([]byte, error) { return new(Encoder).Append(nil, v) }

// Message returns the wire name and JSON of a command or event.
func Message(v any) (name string, data []byte, err error) {
	var e Encoder
	name, body, err := e.Split(v)
	if err == nil {
		data, err = e.Append(nil, body)
	}
	return name, data, err
}

// Split returns a message's wire name, and the value that is its body.
func (e *Encoder) Split(v any) (name string, body any, err error) {
	if n, ok := v.(Named); ok {
		if n.Body == nil {
			return n.Name, struct{}{}, nil
		}
		return n.Name, n.Body, nil
	}
	if v == nil {
		return "", nil, errors.New("nil is not a message; pass a value of a named type")
	}
	p := e.recent[slot(v)]
	if p == nil || p.word != unpack(&v).typ {
		if p, err = e.learn(v); err != nil {
			return "", nil, err
		}
	}
	if p.Name == "" {
		return "", nil, errors.New(p.Type.String() + " has no wire name; pass a value of a named type, or use actor.Named")
	}
	return p.Name, v, nil
}

func slot(v any) uintptr { return uintptr(unpack(&v).typ) >> 5 & 63 }

func (e *Encoder) learn(v any) (*Plan, error) {
	// Two types that share a slot would otherwise keep putting each other out.
	first, second := &e.recent[slot(v)], &e.recent[slot(v)^1]
	if p := *second; p != nil && p.word == unpack(&v).typ {
		return p, nil
	}
	p, err := PlanOf(reflect.TypeOf(v))
	if *first != nil {
		*second = *first
	}
	*first = p
	return p, err
}

// Append appends v's JSON to b. After an error, what it appended is junk.
func (e *Encoder) Append(b []byte, v any) ([]byte, error) {
	e.err, e.depth = nil, 0
	if b = e.dynamic(b, v); e.err != nil {
		return b, e.err
	}
	return b, nil
}

// AppendAt is Append for the value of p's type that is at an address.
func (e *Encoder) AppendAt(b []byte, p *Plan, at unsafe.Pointer) ([]byte, error) {
	e.err, e.depth = nil, 0
	if b = e.value(b, p, at); e.err != nil {
		return b, e.err
	}
	return b, nil
}

func (e *Encoder) fail(b []byte, problem string) []byte {
	e.err = &Error{Problem: problem}
	return b
}

func (e *Encoder) dynamic(b []byte, v any) []byte {
	if v == nil {
		return append(b, "null"...)
	}
	p, at := e.recent[slot(v)], unpack(&v).data
	if p == nil || p.word != unpack(&v).typ {
		var err error
		if p, err = e.learn(v); err != nil {
			return e.fail(b, err.Error())
		}
	}
	if p.direct {
		cell := at
		at = unsafe.Pointer(&cell)
	}
	return e.value(b, p, at)
}

func (e *Encoder) value(b []byte, p *Plan, at unsafe.Pointer) []byte {
	switch p.enc {
	case kindString:
		return AppendString(b, *(*string)(at))
	case kindInt:
		return appendInt(b, loadInt(at, p.size))
	case kindUint:
		return strconv.AppendUint(b, loadUint(at, p.size), 10)
	case kindBool:
		return strconv.AppendBool(b, *(*bool)(at))
	case kindFloat:
		return e.float(b, at, p.size)
	case kindBytes:
		return append(base64.StdEncoding.AppendEncode(append(b, '"'), *(*[]byte)(at)), '"')
	case kindRaw:
		if *(*string)(at) == "" {
			return append(b, "null"...)
		}
		return e.raw(b, bytesOf(*(*string)(at)))
	case kindQuoted:
		return AppendString(b, view(e.value(nil, p.elem, at)))
	case kindText:
		return AppendString(b, e.text(p, at))
	case kindJSON:
		data, err := p.pointerTo(at).(jsonMarshaler).MarshalJSON()
		if err != nil {
			return e.fail(b, err.Error())
		}
		return e.raw(b, data)
	}
	if e.depth++; e.depth > maxDepth {
		return e.fail(b, "the value is cyclic or nested too deeply")
	}
	switch p.enc {
	case kindStruct:
		b = e.object(b, p, at)
	case kindSlice:
		b = e.list(b, p.elem, (*slice)(at).data, (*slice)(at).len)
	case kindArray:
		b = e.list(b, p.elem, at, p.Type.Len())
	case kindMap:
		b = e.entries(b, p, at)
	case kindAny:
		b = e.dynamic(b, *(*any)(at))
	case kindPointer:
		if at = *(*unsafe.Pointer)(at); at == nil {
			b = append(b, "null"...)
		} else {
			b = e.value(b, p.elem, at)
		}
	}
	e.depth--
	return b
}

func (e *Encoder) object(b []byte, p *Plan, base unsafe.Pointer) []byte {
	separator := byte('{')
	for i := range p.fields {
		f := &p.fields[i]
		at := unsafe.Add(base, f.offset)
		if (f.omitEmpty || f.omitZero) && f.omitted(at) {
			continue
		}
		if n := len(b); len(f.key) <= 16 && cap(b)-n >= 17 {
			room := b[n : n+17]
			room[0] = separator
			binary.LittleEndian.PutUint64(room[1:], f.words[0])
			binary.LittleEndian.PutUint64(room[9:], f.words[1])
			b = b[:n+1+len(f.key)]
		} else {
			b = append(append(b, separator), f.key...)
		}
		separator = ','
		if f.plan.enc == kindString {
			b = AppendString(b, *(*string)(at))
		} else if b = e.value(b, f.plan, at); e.err != nil {
			e.err.within(f.name)
			return b
		}
	}
	if separator == '{' {
		return append(b, '{', '}')
	}
	return append(b, '}')
}

func (e *Encoder) list(b []byte, elem *Plan, data unsafe.Pointer, n int) []byte {
	b = append(b, '[')
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		if b = e.value(b, elem, unsafe.Add(data, uintptr(i)*elem.size)); e.err != nil {
			e.err.withinIndex(i)
			return b
		}
	}
	return append(b, ']')
}

func (e *Encoder) entries(b []byte, p *Plan, at unsafe.Pointer) []byte {
	type entry struct {
		key   string
		value unsafe.Pointer
	}
	m := p.valueAt(at)
	sorted := make([]entry, 0, m.Len())
	values := reflect.MakeSlice(reflect.SliceOf(p.elem.Type), m.Len(), m.Len())
	key, keyKind := reflect.New(p.key.Type), p.key.keyKind()
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value := values.Index(len(sorted))
		value.SetIterValue(it)
		sorted = append(sorted, entry{e.keyText(p.key, keyKind, key.UnsafePointer()), value.Addr().UnsafePointer()})
		if e.err != nil {
			return b
		}
	}
	slices.SortFunc(sorted, func(x, y entry) int { return strings.Compare(x.key, y.key) })
	b = append(b, '{')
	for i, en := range sorted {
		if i > 0 {
			b = append(b, ',')
		}
		if b = e.value(append(AppendString(b, en.key), ':'), p.elem, en.value); e.err != nil {
			e.err.within(en.key)
			return b
		}
	}
	return append(b, '}')
}

func (e *Encoder) keyText(p *Plan, k kind, at unsafe.Pointer) string {
	switch k {
	case kindString:
		return *(*string)(at)
	case kindInt:
		return strconv.FormatInt(loadInt(at, p.size), 10)
	case kindUint:
		return strconv.FormatUint(loadUint(at, p.size), 10)
	}
	return e.text(p, at)
}

func (e *Encoder) text(p *Plan, at unsafe.Pointer) string {
	text, err := p.pointerTo(at).(encoding.TextMarshaler).MarshalText()
	if err != nil {
		e.fail(nil, err.Error())
	}
	return string(text)
}

// raw checks JSON that came from the author, since the host stores it unread.
func (e *Encoder) raw(b, data []byte) []byte {
	d := Decoder{in: data}
	d.finish(d.skip(0))
	switch {
	case d.err != nil:
		return e.fail(b, d.err.Problem)
	case !utf8.Valid(data):
		return e.fail(b, "raw JSON is not valid UTF-8")
	case d.spaced:
		return appendCompact(b, data)
	}
	return append(b, data...)
}
