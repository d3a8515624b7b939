package conformance

import (
	"encoding/json"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func aSnapshotKeepsTheState(t *testing.T, m *Module) {
	h := StartHost(t, m)
	a := h.TypeOf(t, m).Fresh()
	held := a.Tell("hold", `{}`)
	var batch []Object
	var want []any
	for i := range 3000 {
		v := json.RawMessage(awkwardValues[i%len(awkwardValues)])
		batch, want = append(batch, a.Mail("append", Value(v))), append(want, v)
	}
	Equal(t, "statuses", Statuses(h.Batch(t, Lines(batch...))), slices.Repeat([]int{200}, len(batch)))
	h.Terminate(t)
	h.Start(t)
	a.Logs(want...)
	a.Ask("release", Value("remembered")).Is(200)
	held.Reaches(`{"status":"done","reply":"remembered"}`)
	a.Deploy(m.Rebuilt)
	a.Logs(want...)
}

// There are enough actors for some to share an instance.
func actorsShareNoState(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	var actors []Actor
	var held []Message
	for range 40 {
		a := k.Fresh()
		a.Ask("append", Value(a.ID)).Replies(Count(1))
		actors, held = append(actors, a), append(held, a.Tell("hold", `{}`))
	}
	for i, a := range actors {
		a.Ask("release", Value(a.ID)).Replies(Count(1))
		held[i].Reaches(ToJSON(Object{"reply": a.ID}))
		a.Logs(a.ID)
		k.Fresh().Logs()
	}
}

func aReplayDrawsTheSame(t *testing.T, m *Module) {
	type draw struct {
		TimeMs int64 `json:"time_ms"`
		Random json.RawMessage
	}
	h := StartHost(t, m)
	k := h.TypeOf(t, m)
	actors := []Actor{k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh()}
	for turn := range 3 {
		for _, a := range actors {
			r := a.Ask("draw", `{}`)
			Check(t, Unless(r.Status != 404, "%s\nguest-sdk/conformance/README.md says what draw does", r))
			r.Replies(Count(turn + 1))
		}
	}
	first, seen := map[string][]draw{}, map[string]bool{}
	for _, a := range actors {
		first[a.ID] = StateOf[struct{ Log []draw }](a).Log
		Equal(t, "entries", len(first[a.ID]), 3)
		for i, e := range a.Events() {
			d := first[a.ID][i]
			Equal(t, "the time in an applier", d.TimeMs, e.Time.UnixMilli())
			Check(t, Unless(!seen[string(d.Random)], "two events drew %s", d.Random))
			seen[string(d.Random)] = true
		}
	}

	// A replay takes them one by one, and in another order.
	for _, disturb := range []func(){
		func() { h.Crash(t) },
		func() { k.Deploy(m.Rebuilt) },
		func() {
			h.Terminate(t)
			h.LoseState(t)
			h.Start(t)
		},
	} {
		disturb()
		slices.Reverse(actors)
		for _, a := range actors {
			Equal(t, "the log of "+a.ID, ToJSON(StateOf[struct{ Log []draw }](a).Log), ToJSON(first[a.ID]))
		}
	}
}
