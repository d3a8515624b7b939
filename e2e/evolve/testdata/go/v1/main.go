// The purse as it first was.
package main

import (
	"strconv"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	Pay    struct{ Euros int64 }
	Paid   struct{ Euros string }
	Note   struct{ Text string }
	Noted  Note
	Pad    Note
	Padded Note

	Purse struct {
		Euros int64
		Notes []Remark
	}
	Remark struct{ Text string }
)

func (p Purse) paid(e Paid) Purse {
	euros, _ := strconv.ParseInt(e.Euros, 10, 64)
	p.Euros += euros
	return p
}

var purse = actor.Define("purse",
	actor.Decide(func(_ Purse, c Pay) actor.Decision { return actor.Emit(Paid{strconv.FormatInt(c.Euros, 10)}) }),
	actor.Decide(func(_ Purse, c Note) actor.Decision { return actor.Emit(Noted(c)) }),
	actor.Decide(func(_ Purse, c Pad) actor.Decision { return actor.Emit(Padded(c)) }),
	actor.Apply(Purse.paid),
	actor.Apply(func(p Purse, e Noted) Purse { p.Notes = append(p.Notes, Remark(e)); return p }),
	actor.Apply(func(p Purse, _ Padded) Purse { return p }),
	actor.SnapshotVersion("1"),
)

func init() { actor.Export(purse) }
func main() {}
