package world

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

func TestAnExportedHistoryIsReplayedThroughTheUpcasters(t *testing.T) {
	type AddedV1 struct{ Dozens int }
	w := New(t, actor.Define("tally",
		actor.Decide(func(_ Tally, c Add) actor.Decision { return actor.Emit(Added(c)) }),
		actor.Apply(func(s Tally, e Added) Tally { return Tally{s.N + e.N} }),
		actor.Upcast("added", func(old AddedV1) Added { return Added{12 * old.Dozens} }),
	))
	a := w.Import("../../../conformance/testdata/tally.jsonl")
	w.Ask(a, Add{1})
	w.State("tally/a", Tally{30}).StateAt(a, 1, Tally{24})
	var then Tally
	if w.ReadStateAt(a, 2, &then); then.N != 29 {
		t.Errorf("the state after two events is %v", then)
	}
}
