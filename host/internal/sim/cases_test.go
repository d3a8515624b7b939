package sim

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Bugs that the simulation has found are kept as plain cases: a seed stops
// meaning the same as soon as the simulation changes.

var agentA = abi.Address{Type: "agent", ID: "a"}

func loneOwner() *inmem.Owner {
	var log inmem.Log
	cfg := partition.Config{Range: entry.Whole, IDs: entry.NewMinter(1, 0), Rand: rand.New(rand.NewPCG(1, 1)), Retention: 1000}
	p, err := inmem.Claim(&log, log.Append, state.Memory{}, cfg)
	must(err)
	p.SetTime(start)
	_, err = p.Deploy("", new(temper).behaviour().NewGuest().Do)
	must(err)
	return p
}

func tellPeek(p *inmem.Owner, c intake.Command) entry.ID {
	c.To, c.Name, c.Body, c.Tell = agentA, "peek", []byte(`{"tag":""}`), true
	r, refusal := intake.Request(p.Catalog(), c.Identify(p.IDs))
	require(refusal == nil, "it was refused: %v", refusal)
	p.Submit(r)
	return r.Message.ID
}

func TestRedrivingAnUndecidedMessageKeepsItsTime(t *testing.T) {
	const at = start + 3_600_000
	p := loneOwner()
	id := tellPeek(p, intake.Command{At: time.UnixMilli(at), Prepare: &intake.Prepare{CheckAfter: time.Second}})
	for second := range int64(20) {
		p.SetTime(start + 1000*second)
		p.Tick()
	}
	if refusal := p.Dispose(id, partition.Redrive); refusal != nil {
		t.Fatal(refusal)
	}
	if m := p.State.Message(id); m.Place != entry.Scheduled || m.Due != at {
		t.Errorf("it is %s and due at %d; want it scheduled for %d", placeNames[m.Place], m.Due, at)
	}
}

func TestALateCheckBackLeavesTheNextMessageUnderItsKeyAlone(t *testing.T) {
	p := loneOwner()
	id := tellPeek(p, intake.Command{Key: "k", Prepare: &intake.Prepare{CheckAfter: time.Second, Actor: agentA, Command: "check"}})
	p.SetTime(start + 1000)
	p.Tick()
	checks := slices.Clone(p.TakeJobs())
	if refusal := p.Cancel(id); refusal != nil {
		t.Fatal(refusal)
	}
	p.SetTime(start + 1000 + p.Retention)
	tellPeek(p, intake.Command{Key: "k", Delay: time.Hour})
	p.NewPool(func() inmem.Guest { return new(temper).behaviour().NewGuest().Do }).Run(checks)
	p.Finish(checks[0])
	if m := p.State.Message(id); m.Place != entry.Scheduled {
		t.Errorf("a tell with an hour's delay is %s", placeNames[m.Place])
	}
}
