package meter

import (
	"errors"
	"fmt"
)

// reader keeps its first error and then yields zeros, so callers check once.
type reader struct {
	buf []byte // The file from its start, so that pos is an offset for messages.
	pos int
	err error
}

func (r *reader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.pos = err, len(r.buf)
	}
}

func (r *reader) malformed(format string, args ...any) {
	r.fail(fmt.Errorf("malformed at byte %d: %s; build or copy it again", r.pos, fmt.Sprintf(format, args...)))
}

func (r *reader) unsupported(what string) {
	r.fail(errors.New("it uses " + what + "; build it as plain Wasm 2.0, without that feature"))
}

func (r *reader) limit(what string, n, most uint64) {
	if n > most {
		r.fail(fmt.Errorf("it has %d %s, and at most %d are allowed; make it smaller", n, what, most))
	}
}

func (r *reader) more() bool { return r.pos < len(r.buf) }

func (r *reader) has(n uint32) bool {
	if left := len(r.buf) - r.pos; uint64(n) > uint64(left) {
		r.fail(fmt.Errorf("truncated at byte %d: %d more bytes are needed and %d are left; build or copy it again", r.pos, n, left))
	}
	return r.err == nil
}

func (r *reader) take(n uint32) []byte {
	if !r.has(n) {
		return nil
	}
	r.pos += int(n)
	return r.buf[r.pos-int(n) : r.pos]
}

func (r *reader) byte() byte {
	if !r.more() {
		r.has(1)
		return 0
	}
	r.pos++
	return r.buf[r.pos-1]
}

func (r *reader) peek() byte {
	if !r.more() {
		return 0
	}
	return r.buf[r.pos]
}

// leb reads a LEB128 number of at most maxBytes, and says how many bits it had.
func (r *reader) leb(maxBytes int) (v uint64, bits int) {
	for range maxBytes {
		b := r.byte()
		v |= uint64(b&0x7f) << bits
		bits += 7
		if b < 0x80 {
			return v, bits
		}
	}
	r.malformed("a number is too long")
	return 0, bits
}

func (r *reader) u32() uint32 {
	v, _ := r.leb(5)
	if v>>32 != 0 {
		r.malformed("a number is too large")
		return 0
	}
	return uint32(v)
}

// s33 reads an i32 constant or a block type.
func (r *reader) s33() int64 {
	v, bits := r.leb(5)
	return int64(v<<(64-bits)) >> (64 - bits)
}

func (r *reader) bytes() []byte { return r.take(r.u32()) }

// index reads an index into a space of n things.
func (r *reader) index(what string, n int) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(n) {
		r.malformed("%s %d does not exist", what, i)
		return 0
	}
	return i
}

// each reads a vector by calling item for each entry, and returns their count.
func (r *reader) each(item func()) int {
	n := r.u32()
	r.has(n) // No entry is empty.
	for i := uint32(0); i < n && r.err == nil; i++ {
		item()
	}
	return int(n)
}

// sized reads a length and lets read consume exactly that many bytes.
func (r *reader) sized(read func(*reader)) {
	n := r.u32()
	if !r.has(n) {
		return
	}
	part := reader{buf: r.buf[:r.pos+int(n)], pos: r.pos}
	if read(&part); part.more() {
		part.malformed("%d bytes are left over", len(part.buf)-part.pos)
	}
	r.pos += int(n)
	r.fail(part.err)
}

func (r *reader) valueType() byte {
	t := r.byte()
	switch {
	case t >= typeV128 && t <= typeI32, t == typeFuncref, t == typeExternref:
	case t == typeExnref:
		r.unsupported(exceptions)
	case t >= 0x63 && t <= 0x74:
		r.unsupported(typedReferences)
	default:
		r.malformed("0x%02x is not a type", t)
	}
	return t
}
