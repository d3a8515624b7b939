// Package record packs commits into the messages of a log, and proves on the
// way back that none is missing, altered or from a deposed owner.
//
// A record is, in big-endian order: the format (1 byte), its kind (1), the
// owner's epoch (8) and nonce (8), the previous record's hash (8), the payload,
// and the XXH64 of all that (8).
package record

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

const (
	format     = 1
	headerSize = 26
	hashSize   = 8

	// MaxPayload keeps a record under JetStream's default message size. A
	// larger commit spans records, and counts only once its last is stored.
	MaxPayload = 1<<20 - 4096
)

// The kinds of record.
const (
	kindFence = iota + 1 // A new owner. Any unfinished commit before it is void.
	kindPart             // More of this commit follows.
	kindLast
	kindBarrier // The owner was still the owner.
)

// ErrDamaged reports a log that is not as it was written.
var ErrDamaged = errors.New("the journal is damaged")

// ErrNewer reports a record that only a newer host understands.
var ErrNewer = errors.New("the journal was written by a newer wasmactord; upgrade this one")

// Mark is a point in a log, with what is needed to check the record after it.
// The zero Mark is the start.
type Mark struct {
	Seq   uint64 // The stream sequence of the last record.
	Hash  uint64
	Epoch uint64
	// Nonce is the owner's random number. Without it two would-be owners would
	// write the same fence, and each could take the other's for its own.
	Nonce uint64
}

func (m Mark) next(kind byte, payload []byte) ([]byte, Mark) {
	b := append(make([]byte, 0, headerSize+len(payload)+hashSize), format, kind)
	b = binary.BigEndian.AppendUint64(b, m.Epoch)
	b = binary.BigEndian.AppendUint64(b, m.Nonce)
	b = binary.BigEndian.AppendUint64(b, m.Hash)
	b = append(b, payload...)
	m.Seq++
	m.Hash = xxhash.Sum64(b)
	return binary.BigEndian.AppendUint64(b, m.Hash), m
}

// AppendFunc stores a record as number seq of the log, or fails if that number is taken.
type AppendFunc func(seq uint64, record []byte) error

// Fence makes the caller the owner of a log that ends at m.
func (m Mark) Fence(nonce uint64, store AppendFunc) (Mark, error) {
	m.Epoch++
	m.Nonce = nonce
	b, m := m.next(kindFence, nil)
	return m, store(m.Seq, b)
}

// Commit stores a commit after m, one record at a time: with two in flight, the
// second could land behind a rival's fence. After an error the commit may or
// may not be stored, and only the next fence settles which.
func (m Mark) Commit(commit []byte, store AppendFunc) (Mark, error) {
	for len(commit) > 0 {
		n, kind := len(commit), byte(kindLast)
		if n > MaxPayload {
			n, kind = MaxPayload, kindPart
		}
		var b []byte
		b, m = m.next(kind, commit[:n])
		if err := store(m.Seq, b); err != nil {
			return m, err
		}
		commit = commit[n:]
	}
	return m, nil
}

// Barrier proves that nobody has fenced the log since m.
func (m Mark) Barrier(store AppendFunc) (Mark, error) {
	b, m := m.next(kindBarrier, nil)
	return m, store(m.Seq, b)
}

// Reader turns the records after Mark back into commits.
type Reader struct {
	Mark  Mark
	parts []byte
}

// Next checks the record at seq, and returns the commit that it completes, if any.
func (r *Reader) Next(seq uint64, b []byte) ([]byte, error) {
	if seq != r.Mark.Seq+1 {
		return nil, fmt.Errorf("%w: record %d is missing", ErrDamaged, r.Mark.Seq+1)
	}
	mark, err := MarkOf(seq, b)
	if err != nil {
		return nil, err
	}
	kind, previous, payload := b[1], binary.BigEndian.Uint64(b[18:]), b[headerSize:len(b)-hashSize]
	sameOwner := mark.Epoch == r.Mark.Epoch && mark.Nonce == r.Mark.Nonce
	switch {
	case previous != r.Mark.Hash:
		return nil, fmt.Errorf("%w: record %d does not follow from the one before", ErrDamaged, seq)
	case kind == kindFence && mark.Epoch <= r.Mark.Epoch, kind != kindFence && !sameOwner:
		return nil, fmt.Errorf("%w: record %d is not from the owner of its time", ErrDamaged, seq)
	}
	r.Mark = mark
	switch kind {
	case kindFence, kindBarrier:
		r.parts = nil
		return nil, nil
	case kindPart:
		r.parts = append(r.parts, payload...)
		return nil, nil
	}
	if r.parts != nil {
		payload, r.parts = append(r.parts, payload...), nil
	}
	return payload, nil
}

// Midway reports whether Mark is inside a commit, where no later Reader could start.
func (r *Reader) Midway() bool { return r.parts != nil }

// Lone checks a record that is known to hold a whole commit, and returns that commit.
func Lone(seq uint64, b []byte) ([]byte, error) {
	if _, err := MarkOf(seq, b); err != nil {
		return nil, err
	}
	if b[1] != kindLast {
		return nil, fmt.Errorf("%w: record %d does not end a commit", ErrDamaged, seq)
	}
	return b[headerSize : len(b)-hashSize], nil
}

// MarkOf checks one record by itself, and returns the point just after it.
func MarkOf(seq uint64, b []byte) (Mark, error) {
	end := len(b) - hashSize
	if end < headerSize || xxhash.Sum64(b[:end]) != binary.BigEndian.Uint64(b[end:]) {
		return Mark{}, fmt.Errorf("%w: record %d fails its checksum", ErrDamaged, seq)
	}
	if b[0] != format || b[1] < kindFence || b[1] > kindBarrier {
		return Mark{}, fmt.Errorf("record %d has format %d and kind %d: %w", seq, b[0], b[1], ErrNewer)
	}
	return Mark{
		Seq: seq, Hash: binary.BigEndian.Uint64(b[end:]),
		Epoch: binary.BigEndian.Uint64(b[2:]), Nonce: binary.BigEndian.Uint64(b[10:]),
	}, nil
}
