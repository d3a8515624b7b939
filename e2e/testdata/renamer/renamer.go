// Command renamer is the counter with another name for its command's and its event's field, and no upcaster.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Add     struct{ Amount int64 }
	Added   Add
	Counter struct{ Value int64 }
)

func (c Counter) add(cmd Add) actor.Decision {
	return actor.Emit(Added(cmd)).Reply(c.added(Added(cmd)))
}

func (c Counter) added(e Added) Counter { return Counter{c.Value + e.Amount} }

var counter = actor.Define("counter", actor.Decide(Counter.add), actor.Apply(Counter.added))

func init() { actor.Export(counter) }
func main() {}
