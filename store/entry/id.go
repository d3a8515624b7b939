package entry

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/abi"
)

// ID names a message. Its first 8 bytes are the receiver's [Hash], so the id
// alone says which partition holds the message.
type ID [20]byte

var idText = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

const idTextLen = 32

// String returns the form that users see.
func (id ID) String() string {
	var text [idTextLen]byte
	return string(id.Append(text[:0]))
}

// Append appends [ID.String].
func (id ID) Append(b []byte) []byte { return idText.AppendEncode(b, id[:]) }

// IsZero reports whether id names no message.
func (id ID) IsZero() bool { return id == ID{} }

// ParseID is the inverse of [ID.String].
func ParseID(text string) (id ID, ok bool) {
	if len(text) != idTextLen {
		return id, false
	}
	n, err := idText.Decode(id[:], []byte(text))
	return id, err == nil && n == len(id)
}

// Hash places an actor in the space that partitions divide. It is part of the format.
func Hash(a abi.Address) uint64 {
	var room [128]byte
	return xxhash.Sum64(AppendAddress(room[:0], a))
}

// AppendAddress appends a form of a that sorts by type, then id. No type's name holds a zero byte.
func AppendAddress(b []byte, a abi.Address) []byte {
	return append(append(append(b, a.Type...), 0), a.ID...)
}

// KeyedID is the id of the message sent to an actor under an idempotency key.
// Deriving it lets one stored row both catch repeats and answer look-ups.
func KeyedID(to abi.Address, key string) (id ID) {
	var room [192]byte
	b := AppendAddress(room[:0], to)
	binary.BigEndian.PutUint64(id[:], xxhash.Sum64(b))
	sum := sha256.Sum256(binary.BigEndian.AppendUint32(append(b, key...), uint32(len(key))))
	copy(id[8:], sum[:])
	return id
}

// Minter makes the ids of messages that have no key. It is safe for concurrent use.
type Minter struct {
	origin uint32
	next   atomic.Uint64
}

// NewMinter returns a Minter that counts up from first. Give each one a random
// origin and the time in nanoseconds, and no two will meet.
func NewMinter(origin uint32, first uint64) *Minter {
	m := &Minter{origin: origin}
	m.next.Store(first)
	return m
}

// Mint returns a new id for a message to the given actor.
func (m *Minter) Mint(to abi.Address) (id ID) {
	binary.BigEndian.PutUint64(id[:], Hash(to))
	binary.BigEndian.PutUint64(id[8:], m.next.Add(1))
	binary.BigEndian.PutUint32(id[16:], m.origin)
	return id
}
