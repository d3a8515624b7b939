package feed

import (
	"encoding/base64"
	"encoding/binary"
	"errors"

	"github.com/wasmactor/wasmactor/store/entry"
)

// Receipt names one delivery of an entry.
type Receipt struct {
	_      struct{} `cbor:",toarray"`
	Slot   entry.Slot
	Epoch  uint64 // The subscription's, so that a receipt from before a rewind does nothing.
	Offset uint64
	Lease  uint32
}

const receiptSize = 2 + 6 + 8 + 4

// Append appends the form that consumers see.
func (r Receipt) Append(b []byte) []byte {
	var raw [receiptSize]byte
	binary.BigEndian.PutUint64(raw[:], uint64(r.Slot)<<48|r.Offset)
	binary.BigEndian.PutUint64(raw[8:], r.Epoch)
	binary.BigEndian.PutUint32(raw[16:], r.Lease)
	return base64.RawURLEncoding.AppendEncode(b, raw[:])
}

// ErrReceipt reports text that no pull gave.
var ErrReceipt = errors.New("it is not a receipt")

// UnmarshalText is the inverse of [Receipt.Append].
func (r *Receipt) UnmarshalText(text []byte) error {
	var raw [receiptSize]byte
	if len(text) != base64.RawURLEncoding.EncodedLen(receiptSize) {
		return ErrReceipt
	}
	n, err := base64.RawURLEncoding.Decode(raw[:], text)
	place := binary.BigEndian.Uint64(raw[:])
	*r = Receipt{Slot: entry.Slot(place >> 48), Offset: place << 16 >> 16, Epoch: binary.BigEndian.Uint64(raw[8:]), Lease: binary.BigEndian.Uint32(raw[16:])}
	if err != nil || n != receiptSize || r.Slot >= entry.Slots {
		return ErrReceipt
	}
	return nil
}
