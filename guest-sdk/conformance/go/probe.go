// Command go is the probe: a behaviour with a command for each thing that a
// guest can do, right or wrong, so that one suite can check any SDK and the host.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

// Probe is the state.
type Probe struct {
	Log  []actor.JSON
	held []string // The messages that wait for a release.
}

// Count is the reply, unless a command says otherwise: the log's length after the turn.
type Count struct{ Count int }

type (
	// Append adds any value to the log.
	Append struct{ Value actor.JSON }
	// Appended is the event behind every entry of the log.
	Appended Append
	// Reject is always rejected.
	Reject struct{}
	// Echo replies with the value and stores nothing.
	Echo struct{ Value actor.JSON }
	// Log writes a line to the host's log.
	Log struct{ Text string }
)

func (p Probe) count() Count { return Count{len(p.Log)} }

// accept starts a decision that leaves the log as it is.
func (p Probe) accept() actor.Decision { return actor.Reply(p.count()) }

// record starts a decision that adds an entry to the log.
func (p Probe) record(entry any) actor.Decision {
	return actor.Emit(actor.Named("appended", struct{ Value any }{entry})).Reply(Count{len(p.Log) + 1})
}

func (p Probe) append(c Append) actor.Decision {
	return actor.Emit(Appended(c)).Reply(Count{len(p.Log) + 1})
}

func (p Probe) appended(e Appended) Probe {
	p.Log = append(p.Log, e.Value)
	return p
}

func (Probe) reject(Reject) actor.Decision {
	return actor.Reject("probe_rejected", "the probe was asked to reject this")
}

func (Probe) echo(c Echo) actor.Decision { return actor.Reply(c.Value) }

func (p Probe) log(ctx *actor.Context, c Log) actor.Decision {
	ctx.Log().Info(c.Text)
	return p.accept()
}

var probe = actor.Define("probe",
	actor.Decide(Probe.append), actor.Apply(Probe.appended), actor.Query("count", Probe.count),
	actor.Decide(Probe.reject), actor.Decide(Probe.echo), actor.DecideWith(Probe.log),
	actor.Decide(Probe.draw), actor.Apply(Probe.drawn),

	actor.Decide(Probe.crash), actor.DecideWith(Probe.crashUntil),
	actor.Decide(Probe.spin), actor.Decide(Probe.hog), actor.Decide(Probe.recurse),

	actor.Decide(Probe.send), actor.DecideWith(Probe.relay), actor.Decide(Probe.call), actor.Decide(Probe.answered),
	actor.Decide(Probe.checkBack).Private(),

	actor.Decide(Probe.publish), actor.Decide(Probe.fetch),

	actor.Decide(Probe.remind), actor.Decide(Probe.forget), actor.Decide(Probe.stashUntil),
	actor.DecideWith(Probe.hold), actor.Apply(Probe.onHeld), actor.Decide(Probe.release), actor.Apply(Probe.released),

	actor.DecideWith(Probe.spawn), actor.Decide(Probe.childFailed), actor.DecideWith(Probe.direct),
	actor.Decide(Probe.watch), actor.Decide(Probe.unwatch), actor.Decide(Probe.ended), actor.Decide(Probe.stop),
)

func init() { actor.Export(probe) }
func main() {}
