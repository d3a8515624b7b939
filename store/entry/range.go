package entry

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// Slot is the top bits of an actor's [Hash]. Partitions divide the slots between them.
type Slot uint16

const (
	slotBits = 12
	// Slots is how many there are, and so the most partitions.
	Slots = 1 << slotBits
)

// SlotOf places an actor.
func SlotOf(a abi.Address) Slot { return Slot(Hash(a) >> (64 - slotBits)) }

// Slot places the actor that the message is for.
func (id ID) Slot() Slot { return Slot(binary.BigEndian.Uint16(id[:]) >> (16 - slotBits)) }

// FirstID returns a prefix that sorts after the ids of all lower slots, and before this one's.
func (s Slot) FirstID() []byte { return binary.BigEndian.AppendUint16(nil, uint16(s)<<(16-slotBits)) }

// Range is the slots in [Lo, Hi).
type Range struct {
	Lo Slot `json:"lo"`
	Hi Slot `json:"hi"`
}

// Whole is the range of a journal that has not been assigned one.
var Whole = Range{0, Slots}

// Has reports whether s is in r.
func (r Range) Has(s Slot) bool { return r.Lo <= s && s < r.Hi }

// Holds reports whether the actor is in r.
func (r Range) Holds(a abi.Address) bool { return r == Whole || r.Has(SlotOf(a)) }

// Width counts r's slots.
func (r Range) Width() int { return int(r.Hi - r.Lo) }

// Code writes or reads r.
func (r *Range) Code(c *wire.Coder) {
	wire.Uint(c, &r.Lo)
	wire.Uint(c, &r.Hi)
}

// Watermarks give each slot a number that only rises, from zero. Being by slot
// and not by partition, they outlast any split. A value is never changed.
type Watermarks []watermark

// watermark is the number of the slots from the one before it up to hi.
type watermark struct {
	hi Slot
	n  uint64
}

// Lowest returns the least number in r, which must not be empty.
func (w Watermarks) Lowest(r Range) uint64 {
	lowest := ^uint64(0)
	for _, run := range w {
		if run.hi > r.Lo {
			if lowest = min(lowest, run.n); run.hi >= r.Hi {
				return lowest
			}
		}
	}
	return 0
}

// At returns a slot's number.
func (w Watermarks) At(s Slot) uint64 { return w.Lowest(Range{s, s + 1}) }

// Raised returns w with every slot in r at n or above.
func (w Watermarks) Raised(r Range, n uint64) (raised Watermarks) {
	var lo Slot
	add := func(hi Slot, n uint64) {
		switch last := len(raised) - 1; {
		case hi <= lo:
			return
		case last >= 0 && raised[last].n == n:
			raised[last].hi = hi
		default:
			raised = append(raised, watermark{hi, n})
		}
		lo = hi
	}
	for _, run := range append(slices.Clip(w), watermark{hi: Slots}) {
		add(min(run.hi, r.Lo), run.n)
		add(min(run.hi, r.Hi), max(run.n, n))
		add(run.hi, run.n)
	}
	return raised
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (w Watermarks) MarshalBinary() ([]byte, error) {
	var c wire.Coder
	w.Code(&c)
	return c.Buf, nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. The bytes may be anybody's.
func (w *Watermarks) UnmarshalBinary(b []byte) error {
	c := wire.Coder{Buf: b, Reading: true}
	w.Code(&c)
	var lo Slot
	for _, run := range *w {
		if run.hi <= lo {
			return errors.New("the slots are out of order")
		}
		lo = run.hi
	}
	if c.Err == nil && (len(c.Buf) > 0 || lo != Slots && lo != 0) {
		return errors.New("the slots do not add up")
	}
	return c.Err
}

// Code writes or reads w.
func (w *Watermarks) Code(c *wire.Coder) {
	wire.Length(c, (*[]watermark)(w))
	for i := range *w {
		wire.Uint(c, &(*w)[i].hi)
		wire.Uint(c, &(*w)[i].n)
	}
}
