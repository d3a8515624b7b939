// Package wire encodes and decodes stored values with one description of each,
// so that the two directions cannot drift apart.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrShort reports bytes that end in the middle of a value.
var ErrShort = errors.New("a stored value ends early")

// Coder appends each field that it is shown, or fills it in when reading.
// While writing it never changes a field, so values may be shared.
type Coder struct {
	Buf     []byte // What has been written, or what is left to read.
	Reading bool
	Err     error
	shared  bool
}

// Share makes the bytes that are read from here on parts of one copy.
func (c *Coder) Share() {
	if c.Reading {
		c.Buf, c.shared = bytes.Clone(c.Buf), true
	}
}

func (c *Coder) take(n uint64) []byte {
	if n > uint64(len(c.Buf)) {
		c.Buf, c.Err = nil, ErrShort
		return nil
	}
	b := c.Buf[:n:n]
	c.Buf = c.Buf[n:]
	return b
}

func (c *Coder) uvarint() uint64 {
	v, n := binary.Uvarint(c.Buf)
	if n <= 0 {
		c.Buf, c.Err = nil, ErrShort
		return 0
	}
	c.Buf = c.Buf[n:]
	return v
}

// Uint codes an unsigned number as a varint.
func Uint[T ~uint8 | ~uint16 | ~uint32 | ~uint64](c *Coder, v *T) {
	if c.Reading {
		*v = T(c.uvarint())
	} else {
		c.Buf = binary.AppendUvarint(c.Buf, uint64(*v))
	}
}

// Int codes a signed number as a zigzag varint.
func (c *Coder) Int(v *int64) {
	if c.Reading {
		u := c.uvarint()
		*v = int64(u>>1) ^ -int64(u&1)
	} else {
		c.Buf = binary.AppendVarint(c.Buf, *v)
	}
}

// Bool codes one byte.
func (c *Coder) Bool(v *bool) {
	switch {
	case c.Reading:
		*v = c.uvarint() != 0
	case *v:
		c.Buf = append(c.Buf, 1)
	default:
		c.Buf = append(c.Buf, 0)
	}
}

// Text codes a length and that many bytes.
func (c *Coder) Text(v *string) {
	if c.Reading {
		*v = string(c.take(c.uvarint()))
	} else {
		c.Buf = append(binary.AppendUvarint(c.Buf, uint64(len(*v))), *v...)
	}
}

// Bytes is like Text. What it reads is a copy, and nil when empty.
func (c *Coder) Bytes(v *[]byte) {
	if !c.Reading {
		c.Buf = append(binary.AppendUvarint(c.Buf, uint64(len(*v))), *v...)
	} else if *v = c.take(c.uvarint()); len(*v) == 0 || !c.shared {
		*v = append([]byte(nil), *v...)
	}
}

// Fixed codes exactly len(v) bytes.
func (c *Coder) Fixed(v []byte) {
	if c.Reading {
		copy(v, c.take(uint64(len(v))))
	} else {
		c.Buf = append(c.Buf, v...)
	}
}

// Present codes whether *v is set and, when reading, allocates it if so.
func Present[T any](c *Coder, v **T) bool {
	present := *v != nil
	c.Bool(&present)
	if present && c.Reading {
		*v = new(T)
	}
	return present
}

// Length codes the length of *v and, when reading, allocates it.
func Length[T any](c *Coder, v *[]T) {
	n := uint64(len(*v))
	Uint(c, &n)
	if !c.Reading || n == 0 {
		return
	}
	if n > uint64(len(c.Buf)) { // Each element takes a byte at least.
		c.Buf, c.Err = nil, ErrShort
		return
	}
	*v = make([]T, n)
}
