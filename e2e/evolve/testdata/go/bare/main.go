// The second purse, with nothing to read what the first has stored.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Pay      struct{ Cents int64 }
	Paid     Pay
	Labelled struct{ Text string }
	Padded   Labelled

	Purse struct {
		Cents  int64
		Labels []string
	}
)

var purse = actor.Define("purse",
	actor.Decide(func(_ Purse, c Pay) actor.Decision { return actor.Emit(Paid(c)) }),
	actor.Apply(func(p Purse, e Paid) Purse { p.Cents += e.Cents; return p }),
	actor.Apply(func(p Purse, e Labelled) Purse { p.Labels = append(p.Labels, e.Text); return p }),
	actor.Apply(func(p Purse, _ Padded) Purse { return p }),
	actor.SnapshotVersion("2"),
)

func init() { actor.Export(purse) }
func main() {}
