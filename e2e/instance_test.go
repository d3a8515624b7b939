package e2e

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func seriesOf(k ActorType, metric string) string {
	return fmt.Sprintf("wasmactor_%s{type=%q}", metric, k.Name)
}

func TestInstancesHoldABoundedShareOfTheActors(t *testing.T) {
	Parallel(t)
	const actors, mostHeld = 10_000, 2 * 4096 // One core has two instances at most.
	h := NewHost(t)
	h.Env = []string{"GOMAXPROCS=1"}
	h.Start(t)
	h.Deploy(t, counter.Name, counter.Wasm)
	k := h.TypeOf(t, counter)
	var batch []Object
	for n := range actors {
		batch = append(batch, k.Actor(fmt.Sprint(n)).Mail("add", ToJSON(Object{"by": n})))
	}
	Equal(t, "statuses", Statuses(h.Batch(t, Lines(batch...))), slices.Repeat([]int{200}, actors))
	if held := Scrape(t, h)[seriesOf(k, "active_actors")]; held == 0 || held > mostHeld {
		t.Errorf("the instances hold %v of %d actors; want some, and %d at most", held, actors, mostHeld)
	}
	for n, answer := range h.Batch(t, Lines(batch[:actors-mostHeld]...)) {
		answer.Replies(Value(2 * n))
	}
}

// A shared instance gives a handler only part of its fuel.
func TestAFailureCountsOnlyOnceItIsRepeatedAlone(t *testing.T) {
	Parallel(t)
	const work = `{"rounds":5000000}`
	k := ownType(t, grinder, `{}`)
	a := k.Fresh()
	a.Ask("grind", work).Replies(`{"value":1}`)
	needed := int64(Scrape(t, shared)[seriesOf(k, "fuel_total")])
	k.Set(ToJSON(Object{"fuel": 2 * needed}))
	a.Ask("grind", work).Replies(`{"value":2}`)
	k.Set(ToJSON(Object{"fuel": needed / 2}))
	a.Ask("grind", work).FailsAs(500, "out_of_fuel")
	a.Ask("grind", `{"rounds":1}`).Replies(`{"value":3}`)
}

// The instance has applied the turn's event by the time that the host finds it cancelled.
func TestATurnThatIsCancelledWhileItRunsLeavesNothingInItsInstance(t *testing.T) {
	Parallel(t)
	k := ownType(t, grinder, `{"fuel":1000000000000}`) // So that it stays in the shared instance.
	for rounds := 50_000_000; ; rounds *= 2 {
		a := k.Fresh()
		a.Ask("grind", `{"rounds":1}`).Replies(`{"value":1}`)
		if cancelled := a.Tell("grind", ToJSON(Object{"rounds": rounds})).Cancel(); cancelled.Status != 409 { // Or the turn won the race.
			cancelled.Is(204)
			a.Ask("grind", `{"rounds":1}`).Replies(`{"value":2}`)
			return
		}
	}
}
