package abi

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports a frame that ends early or has an unknown kind.
var ErrMalformed = errors.New("malformed ABI frame")

// A frame is a kind byte, a 32-bit length and that many bytes of fields.
// Readers ignore bytes after the fields they know, so a frame can gain fields.

// beginFrame returns the offset that endFrame needs to fill in the length.
func beginFrame(b []byte, kind uint8) ([]byte, int) {
	b = append(b, kind, 0, 0, 0, 0)
	return b, len(b)
}

func endFrame(b []byte, start int) []byte {
	binary.LittleEndian.PutUint32(b[start-4:], uint32(len(b)-start))
	return b
}

func appendU32(b []byte, v uint32) []byte { return binary.LittleEndian.AppendUint32(b, v) }
func appendU64(b []byte, v uint64) []byte { return binary.LittleEndian.AppendUint64(b, v) }
func appendI64(b []byte, v int64) []byte  { return appendU64(b, uint64(v)) }

func appendBytes[T string | []byte](b []byte, v T) []byte {
	return append(appendU32(b, uint32(len(v))), v...)
}

func appendAddress(b []byte, a Address) []byte { return appendBytes(appendBytes(b, a.Type), a.ID) }

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// reader yields zeros once it has run short, so callers check err once.
type reader struct {
	rest  []byte
	short bool
	whole string // If set, a copy of all that is being read, for texts to share.
}

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) u8() uint8 {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) u32() uint32 {
	if b := r.take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (r *reader) u64() uint64 {
	if b := r.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (r *reader) i64() int64 { return int64(r.u64()) }

// bytes shares the frame's memory, and is nil when empty.
func (r *reader) bytes() []byte {
	if n := r.u32(); n > 0 {
		return r.take(n)
	}
	return nil
}

func (r *reader) text() string {
	b := r.bytes()
	if end := len(r.whole) - len(r.rest); r.whole != "" {
		return r.whole[end-len(b) : end]
	}
	return string(b)
}

func (r *reader) address() Address { return Address{Type: r.text(), ID: r.text()} }

func (r *reader) frame() (kind uint8, fields reader) {
	kind = r.u8()
	fields.rest = r.bytes()
	fields.short = r.short
	return kind, fields
}

func (r *reader) err() error {
	if r.short {
		return ErrMalformed
	}
	return nil
}
