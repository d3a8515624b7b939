package state

import (
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
	"github.com/wasmactor/wasmactor/store/record"
)

// layout numbers the arrangement of keys and rows. A disk in another is rebuilt. New tables need no new number.
// Checkpoints hold these rows, so a later layout must convert them as it restores.
const layout = 2

// meta is what the state knows of the partition as a whole. It is in every write.
type meta struct {
	layout   uint32
	position uint64
	time     int64
	mark     record.Mark // Set only on disk.

	span   entry.Range
	closed bool
	// actors counts those with events by slot, so that a split needs no recount.
	actors [entry.Slots]uint32

	revision, configured uint64
	sent, delivered      uint64 // The outbox is the numbers in (delivered, sent].
	received             entry.Watermarks
	checkpoint           entry.Checkpoint
}

func (m *meta) Code(c *wire.Coder) {
	if wire.Uint(c, &m.layout); m.layout != layout {
		return
	}
	c.Int(&m.time)
	entry.CodeMark(c, &m.mark)
	for _, n := range [...]*uint64{&m.position, &m.revision, &m.configured, &m.sent, &m.delivered} {
		wire.Uint(c, n)
	}
	m.span.Code(c)
	c.Bool(&m.closed)
	for slot := m.span.Lo; slot < min(m.span.Hi, entry.Slots); slot++ {
		wire.Uint(c, &m.actors[slot])
	}
	m.received.Code(c)
	m.checkpoint.Code(c)
}

// Position is that of the last entry applied.
func (s *State) Position() uint64 { return s.position }

// Time is the journal's clock.
func (s *State) Time() int64 { return s.time }

// Range is the slots whose actors are here.
func (s *State) Range() entry.Range { return s.span }

// Closed reports whether the last entry was an [entry.Seal].
func (s *State) Closed() bool { return s.closed }

// ActorCount counts the actors that have stored an event.
func (s *State) ActorCount() (n uint64) {
	for _, inSlot := range s.actors[s.span.Lo:s.span.Hi] {
		n += uint64(inSlot)
	}
	return n
}

// Revision is the position of the last deploy or setting.
func (s *State) Revision() uint64 { return s.revision }

// Configured is the revision of the control journal that this one has followed.
func (s *State) Configured() uint64 { return s.configured }

// Checkpoint is the last in this journal, or zero.
func (s *State) Checkpoint() entry.Checkpoint { return s.checkpoint }
