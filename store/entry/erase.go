package entry

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// The entries about erasure and retention.

// Erase removes an actor's row, snapshot and terms. Its events, links and messages, which
// may be millions, are left in a grave that no read shows. A message that comes to
// its place at a later time is the next incarnation's.
type Erase struct{ Actor abi.Address }

// Sweep empties part of a grave, which goes when nothing is left. Each message has its own [Forget].
type Sweep struct {
	Incarnation uint64
	Links       uint64 // So many more are removed, in order.
	Events      uint64 // Likewise.
	Mail        *ID    // None is left before this one or, if nil, at all.
}

// Prune drops an actor's events before one. Its snapshot stands for them.
type Prune struct {
	Actor  abi.Address
	Before uint64
}

// Ended dates an actor's stop, which its expiry counts from.
type Ended struct{ Actor abi.Address }

// Blank leaves nothing of some of a feed's items but their offsets, nor of any that a [Trim] has dropped.
type Blank struct {
	Feed string
	Runs []Run
	// Cleared says that the items of so many of the events that were ever erased or pruned are now blank.
	Cleared uint64
}

// Nobody is the [Item.Only] of a blank item.
const Nobody = ^uint64(0)

// Add adds one offset.
func (e *Blank) Add(offset uint64) { e.Runs = extend(e.Runs, offset) }

func (*Erase) kind() kind { return kindErase }
func (*Sweep) kind() kind { return kindSweep }
func (*Prune) kind() kind { return kindPrune }
func (*Ended) kind() kind { return kindEnded }
func (*Blank) kind() kind { return kindBlank }

// Code writes or reads e.
func (e *Erase) Code(c *wire.Coder) { CodeAddress(c, &e.Actor) }

// Code writes or reads e.
func (e *Sweep) Code(c *wire.Coder) {
	wire.Uint(c, &e.Incarnation)
	wire.Uint(c, &e.Links)
	wire.Uint(c, &e.Events)
	if wire.Present(c, &e.Mail) {
		c.Fixed(e.Mail[:])
	}
}

// Code writes or reads e.
func (e *Prune) Code(c *wire.Coder) {
	CodeAddress(c, &e.Actor)
	wire.Uint(c, &e.Before)
}

// Code writes or reads e.
func (e *Ended) Code(c *wire.Coder) { CodeAddress(c, &e.Actor) }

// Code writes or reads e.
func (e *Blank) Code(c *wire.Coder) {
	c.Text(&e.Feed)
	codeRuns(c, &e.Runs)
	wire.Uint(c, &e.Cleared)
}
