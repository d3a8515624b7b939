// Command counter is the smallest behaviour: a 64-bit number that can be added to.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Add     struct{ By int64 }    // The command.
	Added   Add                   // The event.
	Counter struct{ Value int64 } // The state, and the reply.
)

func (c Counter) add(cmd Add) actor.Decision {
	sum := c.Value + cmd.By
	if (sum < c.Value) != (cmd.By < 0) {
		return actor.Reject("overflow", "the value would not fit in 64 bits")
	}
	return actor.Emit(Added(cmd)).Reply(Counter{sum})
}

func (c Counter) added(e Added) Counter { return Counter{c.Value + e.By} }

var counter = actor.Define("counter",
	actor.Decide(Counter.add).Replies(Counter{}),
	actor.Apply(Counter.added),
)

func init() { actor.Export(counter) }
func main() {}
