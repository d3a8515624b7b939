package entry

import (
	"github.com/wasmactor/wasmactor/store/internal/wire"
	"github.com/wasmactor/wasmactor/store/record"
)

// The entries that are about the partition itself, and not its actors.

// Assign gives a journal its range. A half of a split starts with one, at the position after its parent's [Seal].
type Assign struct{ Range Range }

// Seal is a partition's last entry. Its halves go on from the state that it leaves.
type Seal struct{}

// Configured says that the types and settings here are the control journal's, as of its entry Revision.
type Configured struct{ Revision uint64 }

// Segment is the next part of a checkpoint. It changes nothing.
type Segment struct {
	Of   uint64 // The position that the checkpoint has reached.
	Data []byte
}

// Checkpoint says that the segments before it hold the whole state at a position, so the records before Mark may go.
type Checkpoint struct {
	Of   uint64
	Mark record.Mark
	Size uint64 // Of its segments' data.
}

// Code writes or reads e.
func (e *Assign) Code(c *wire.Coder) { e.Range.Code(c) }

// Code writes or reads nothing.
func (*Seal) Code(*wire.Coder) {}

// Code writes or reads e.
func (e *Configured) Code(c *wire.Coder) { wire.Uint(c, &e.Revision) }

// Code writes or reads e.
func (e *Segment) Code(c *wire.Coder) {
	wire.Uint(c, &e.Of)
	c.Bytes(&e.Data)
}

// Code writes or reads e.
func (e *Checkpoint) Code(c *wire.Coder) {
	wire.Uint(c, &e.Of)
	CodeMark(c, &e.Mark)
	wire.Uint(c, &e.Size)
}

// CodeMark writes or reads m.
func CodeMark(c *wire.Coder, m *record.Mark) {
	for _, n := range [...]*uint64{&m.Seq, &m.Hash, &m.Epoch, &m.Nonce} {
		wire.Uint(c, n)
	}
}
