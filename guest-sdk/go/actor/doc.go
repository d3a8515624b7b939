// Package actor is the Go SDK for wasmactor behaviours.
//
// A behaviour is three kinds of pure function over one state type. A decider
// reads the state and returns a [Decision]: events and effects, or a rejection.
// An applier folds one event into the next state, and is all that a replay
// runs. A query only reads. [Define] gathers them and [Export] hands them to
// the host:
//
//	var counter = actor.Define("counter", actor.Decide(Counter.add), actor.Apply(Counter.added))
//
//	func init() { actor.Export(counter) }
//	func main() {}
//
// Build with GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared, and test
// natively with package actortest. The manual is docs/go-sdk.md.
package actor
