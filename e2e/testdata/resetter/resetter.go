// Command resetter is the counter with one more command and event, a new field in the old event, and a bug: it cannot apply 13.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	Add   struct{ By int64 }
	Added struct {
		By   int64
		Note string
	}
	Reset   struct{}
	Zeroed  struct{}
	Counter struct{ Value int64 }
)

func (c Counter) add(cmd Add) actor.Decision {
	return actor.Emit(Added{cmd.By, "new"}).Reply(Counter{c.Value + cmd.By})
}

func (Counter) reset(Reset) actor.Decision { return actor.Emit(Zeroed{}) }

func (c Counter) added(e Added) Counter {
	if e.By == 13 {
		panic("unlucky")
	}
	return Counter{c.Value + e.By}
}

func (Counter) zeroed(Zeroed) Counter { return Counter{} }

var counter = actor.Define("counter", actor.Decide(Counter.add), actor.Decide(Counter.reset), actor.Apply(Counter.added), actor.Apply(Counter.zeroed))

func init() { actor.Export(counter) }
func main() {}
