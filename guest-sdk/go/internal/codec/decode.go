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
	"unsafe"
)

// Mode says how closely the input must fit the type.
type Mode uint8

const (
	// Lenient ignores unknown fields, and leaves missing and null ones zero.
	Lenient Mode = iota
	// Open wants every required field, and ignores unknown ones.
	Open
	// Strict wants every required field and no unknown one.
	Strict
)

// Decoder reads JSON. The zero value is ready, for one goroutine.
// Nothing that it decodes shares memory with the input.
type Decoder struct {
	in     []byte
	shared string // A copy of a short input, for its strings to share.
	err    *Error
	depth  int
	mode   Mode
	spaced bool // Whether white space has been skipped.
}

// Unmarshal decodes data leniently into the zero value that pointer points to.
func Unmarshal(data []byte, pointer any) error {
	v := reflect.ValueOf(pointer)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return errors.New("JSON can only be decoded through a pointer; pass &value")
	}
	p, err := PlanOf(v.Type().Elem())
	if err != nil {
		return err
	}
	return new(Decoder).Decode(data, p, v.UnsafePointer(), Lenient)
}

// Decode fills the zero value of p's type that is at an address.
func (d *Decoder) Decode(data []byte, p *Plan, at unsafe.Pointer, mode Mode) error {
	d.in, d.shared, d.err, d.depth, d.mode = data, "", nil, 0, mode
	if end := d.value(0, p, at); end != len(data) {
		if d.finish(end); d.err != nil {
			return d.err
		}
	}
	return nil
}

func (d *Decoder) value(i int, p *Plan, at unsafe.Pointer) int {
	c := d.peek(i)
	if c <= ' ' {
		i = d.spaces(i)
		c = d.peek(i)
	}
	if c == 'n' && p.dec != kindRaw && p.dec != kindJSON && (d.mode == Lenient || p.dec == kindPointer || p.dec == kindAny) {
		p.valueAt(at).SetZero()
		return d.literal(i, "null")
	}
	switch p.dec {
	case kindString:
		if c != '"' {
			return d.mismatch(i, "a string")
		}
		return d.string(i, (*string)(at))
	case kindInt, kindUint:
		return d.integer(i, p, at)
	case kindFloat:
		return d.float(i, p.size, at)
	case kindBool:
		if c != 't' && c != 'f' {
			return d.mismatch(i, "a boolean")
		}
		*(*bool)(at) = c == 't'
		return d.literal(i, strconv.FormatBool(c == 't'))
	case kindBytes, kindText, kindQuoted:
		return d.fromString(i, p, at)
	case kindRaw, kindJSON:
		return d.verbatim(i, p, at)
	}
	if d.depth++; d.depth > maxDepth {
		return d.fail("the value is nested too deeply")
	}
	switch p.dec {
	case kindStruct:
		i = d.object(i, p, at)
	case kindSlice, kindArray:
		i = d.list(i, p, at)
	case kindMap:
		i = d.entries(i, p, at)
	case kindAny:
		i = d.dynamic(i, (*any)(at))
	case kindPointer:
		target := reflect.New(p.elem.Type).UnsafePointer()
		*(*unsafe.Pointer)(at) = target
		i = d.value(i, p.elem, target)
	}
	d.depth--
	return i
}

func (d *Decoder) object(i int, p *Plan, base unsafe.Pointer) int {
	if d.peek(i) != '{' {
		return d.mismatch(i, "an object")
	}
	in, fields := d.in, p.fields
	// Fields mostly come in the order declared. While they do, next alone says
	// which have been seen; after that, seen does.
	next := 0
	var seen []uint64
	var few [2]uint64
	// Calls are dear in Wasm, so this loop makes none for white space that is not there, and one for a string or an integer.
	if i++; d.peek(i) <= ' ' {
		i = d.spaces(i)
	}
	for more := d.peek(i) != '}'; more; {
		at := -1
		if next < len(fields) {
			f := &fields[next]
			if end := i + len(f.key); len(f.key) <= 16 && i+16 <= len(in) {
				if head := in[i : i+16]; binary.LittleEndian.Uint64(head)&f.masks[0] == f.words[0] &&
					binary.LittleEndian.Uint64(head[8:])&f.masks[1] == f.words[1] {
					at, i = next, end
				}
			} else if end <= len(in) && view(in[i:end]) == f.key {
				at, i = next, end
			}
		}
		if at < 0 {
			if at, i = d.findField(i, p); i < 0 {
				return failed
			}
			if seen == nil && at >= 0 && at != next {
				seen = markFirst(few[:], len(fields), next)
			}
		}
		if at >= 0 {
			f := &fields[at]
			switch c, to := d.peek(i), unsafe.Add(base, f.offset); {
			case f.plan.dec == kindString && c == '"':
				i = d.string(i, (*string)(to))
			case f.plan.dec == kindInt && isDigit(c):
				i = d.integer(i, f.plan, to)
			default:
				i = d.value(i, f.plan, to)
			}
			if i < 0 {
				d.err.within(f.name)
				return failed
			}
			if next = at + 1; seen != nil {
				seen[at/64] |= 1 << (at % 64)
			}
		}
		c := d.peek(i)
		if c <= ' ' {
			i = d.spaces(i)
			c = d.peek(i)
		}
		if c == ',' {
			i++
		} else if more = false; c != '}' {
			return d.malformed(i)
		}
	}
	if d.mode != Lenient && (seen != nil || next < len(fields)) {
		for at := range fields {
			if f := &fields[at]; !f.optional && (seen == nil && at >= next || seen != nil && seen[at/64]>>(at%64)&1 == 0) {
				d.err = &Error{Path: f.name, Problem: "is missing"}
				return failed
			}
		}
	}
	return i + 1
}

// markFirst returns a set of size bits, in room if it fits, with the first n set.
func markFirst(room []uint64, size, n int) []uint64 {
	if size > 64*len(room) {
		room = make([]uint64, size/64+1)
	}
	for i := range n {
		room[i/64] |= 1 << (i % 64)
	}
	return room
}

// findField reads a key. If p has no such field, it returns -1 and skips the value too.
func (d *Decoder) findField(i int, p *Plan) (index, next int) {
	name, i := d.key(i)
	if index = p.fieldIndex(name); index >= 0 || i < 0 {
		return index, i
	}
	if d.mode == Strict {
		d.err = &Error{Path: strings.Clone(name), Problem: "is unknown"}
		return -1, failed
	}
	return -1, d.skip(i)
}

func (d *Decoder) list(i int, p *Plan, at unsafe.Pointer) int {
	if d.peek(i) != '[' {
		return d.mismatch(i, "an array")
	}
	var s *slice
	if p.dec == kindSlice {
		s = (*slice)(at)
		*s = slice{}
	} else {
		s = &slice{data: at, cap: p.Type.Len()}
	}
	i = d.space(i + 1)
	for more := d.peek(i) != ']'; more; s.len++ {
		if s.len == s.cap && p.dec == kindSlice {
			p.valueAt(at).Grow(2)
		}
		if s.len >= s.cap {
			i = d.skip(i)
		} else if i = d.value(i, p.elem, unsafe.Add(s.data, uintptr(s.len)*p.elem.size)); i < 0 {
			d.err.withinIndex(s.len)
			return failed
		}
		if i = d.space(i); d.peek(i) == ',' {
			i++
		} else if more = false; d.peek(i) != ']' {
			return d.malformed(i)
		}
	}
	if s.data == nil {
		s.data = unsafe.Pointer(&nothing)
	}
	if p.dec == kindArray && s.len != s.cap && d.mode != Lenient {
		return d.fail("want " + strconv.Itoa(s.cap) + " items, got " + strconv.Itoa(s.len))
	}
	return i + 1
}

// nothing is what empty slices point to, so that they are not nil.
var nothing uint64

func (d *Decoder) entries(i int, p *Plan, at unsafe.Pointer) int {
	if d.peek(i) != '{' {
		return d.mismatch(i, "an object")
	}
	m := reflect.MakeMap(p.Type)
	p.valueAt(at).Set(m)
	key, keyKind, value := reflect.New(p.key.Type), p.key.keyKind(), reflect.New(p.elem.Type)
	i = d.space(i + 1)
	for more := d.peek(i) != '}'; more; {
		var name string
		if name, i = d.key(i); i < 0 {
			return failed
		}
		name = strings.Clone(name)
		key.Elem().SetZero()
		value.Elem().SetZero()
		if err := parseKey(name, keyKind, key); err != nil {
			i = d.fail("is not a valid key of type " + p.key.Type.String())
		} else {
			i = d.value(i, p.elem, value.UnsafePointer())
		}
		if i < 0 {
			d.err.within(name)
			return failed
		}
		m.SetMapIndex(key.Elem(), value.Elem())
		if i = d.space(i); d.peek(i) == ',' {
			i++
		} else if more = false; d.peek(i) != '}' {
			return d.malformed(i)
		}
	}
	return i + 1
}

func parseKey(name string, k kind, pointer reflect.Value) error {
	switch key := pointer.Elem(); k {
	case kindString:
		key.SetString(name)
		return nil
	case kindInt:
		n, err := strconv.ParseInt(name, 10, key.Type().Bits())
		key.SetInt(n)
		return err
	case kindUint:
		n, err := strconv.ParseUint(name, 10, key.Type().Bits())
		key.SetUint(n)
		return err
	}
	return pointer.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(name))
}

// fromString decodes the kinds that are written inside a JSON string.
func (d *Decoder) fromString(i int, p *Plan, at unsafe.Pointer) int {
	if d.peek(i) != '"' {
		return d.mismatch(i, "a string")
	}
	var text string
	if i = d.string(i, &text); i < 0 {
		return failed
	}
	var err error
	switch p.dec {
	case kindBytes:
		*(*[]byte)(at), err = base64.StdEncoding.DecodeString(text)
	case kindText:
		err = p.pointerTo(at).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	default:
		err = new(Decoder).Decode(bytesOf(text), p.elem, at, d.mode)
	}
	if err != nil {
		return d.fail(err.Error())
	}
	return i
}

// verbatim decodes the kinds that take a value's text.
func (d *Decoder) verbatim(i int, p *Plan, at unsafe.Pointer) int {
	d.spaced = false
	end := d.skip(i)
	switch {
	case end < 0:
	case p.dec == kindJSON:
		if err := p.pointerTo(at).(jsonUnmarshaler).UnmarshalJSON(slices.Clone(d.in[i:end])); err != nil {
			return d.fail(err.Error())
		}
	case d.spaced:
		*(*string)(at) = view(appendCompact(nil, d.in[i:end]))
	default:
		*(*string)(at) = string(d.in[i:end])
	}
	return end
}
