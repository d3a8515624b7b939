// Command doubler has the counter's commands, events and state, but each event counts twice.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Add     struct{ By int64 }
	Added   Add
	Counter struct{ Value int64 }
)

func (c Counter) add(cmd Add) actor.Decision {
	return actor.Emit(Added(cmd)).Reply(c.added(Added(cmd)))
}

func (c Counter) added(e Added) Counter { return Counter{c.Value + 2*e.By} }

var counter = actor.Define("counter", actor.Decide(Counter.add), actor.Apply(Counter.added))

func init() { actor.Export(counter) }
func main() {}
