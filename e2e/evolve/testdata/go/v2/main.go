// The purse after a rename, a change of unit and a change of state.
package main

import (
	"strconv"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	Pay      struct{ Cents int64 }
	Paid     Pay
	Label    struct{ Text string }
	Labelled Label
	Pad      Label
	Padded   Label

	Purse struct {
		Cents    int64
		Labels   []string
		Migrated bool
	}
)

// What the first version stored.
type (
	PaidV1  struct{ Euros string }
	PurseV1 struct {
		Euros int64
		Notes []RemarkV1
	}
	RemarkV1 struct{ Text string }
)

func (old PaidV1) upcast() Paid {
	euros, _ := strconv.ParseInt(old.Euros, 10, 64)
	return Paid{Cents: 100 * euros}
}

func (old PurseV1) migrate() Purse {
	p := Purse{Cents: 100 * old.Euros, Migrated: true}
	for _, note := range old.Notes {
		p.Labels = append(p.Labels, note.Text)
	}
	return p
}

func (p Purse) labelled(e Labelled) Purse {
	p.Labels = append(p.Labels, e.Text)
	return p
}

var purse = actor.Define("purse",
	actor.Decide(func(_ Purse, c Pay) actor.Decision { return actor.Emit(Paid(c)) }),
	actor.Decide(func(_ Purse, c Label) actor.Decision { return actor.Emit(Labelled(c)) }).Alias("note"),
	actor.Decide(func(_ Purse, c Pad) actor.Decision { return actor.Emit(Padded(c)) }),
	actor.Apply(func(p Purse, e Paid) Purse { p.Cents += e.Cents; return p }),
	actor.Apply(func(p Purse, _ Padded) Purse { return p }),
	actor.Apply(Purse.labelled).Alias("noted"),
	actor.Upcast("paid", PaidV1.upcast),
	actor.SnapshotVersion("2"),
	actor.Migrate("1", PurseV1.migrate),
	actor.KeepEvents(100_000),
	actor.ExpireAfter(720*time.Hour),
)

func init() { actor.Export(purse) }
func main() {}
