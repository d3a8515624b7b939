// Command grinder is a slow behaviour: it computes for as long as it is told to, and counts its turns.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Grind   struct{ Rounds int }
	Ground  struct{ Result uint64 }
	Grinder struct{ Value int64 }
)

func (g Grinder) grind(cmd Grind) actor.Decision {
	x := uint64(g.Value) + 1
	for range cmd.Rounds {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return actor.Emit(Ground{x}).Reply(Grinder{g.Value + 1})
}

func (g Grinder) ground(Ground) Grinder { return Grinder{g.Value + 1} }

var grinder = actor.Define("grinder", actor.Decide(Grinder.grind), actor.Apply(Grinder.ground))

func init() { actor.Export(grinder) }
func main() {}
