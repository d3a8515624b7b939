package sim

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/inmem"
	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Bugs that the simulation has found are kept as plain cases: a seed stops
// meaning the same as soon as the simulation changes.

func TestRedrivingAnUndecidedMessageKeepsItsTime(t *testing.T) {
	var log inmem.Log
	cfg := partition.Config{Range: entry.Whole, IDs: entry.NewMinter(1, 0), Rand: rand.New(rand.NewPCG(1, 1)), Retention: 1000}
	p, err := inmem.Claim(&log, log.Append, state.Memory{}, cfg)
	must(err)
	p.SetTime(start)
	_, err = p.Deploy("", new(temper).behaviour().NewGuest().Do)
	must(err)

	const at = start + 3_600_000
	r, refusal := intake.Request(p.Catalog(), (&intake.Command{
		To: abi.Address{Type: "agent", ID: "a"}, Name: "peek", Body: []byte(`{"tag":""}`),
		Tell: true, At: time.UnixMilli(at), Prepare: &intake.Prepare{CheckAfter: time.Second},
	}).Identify(cfg.IDs))
	if refusal != nil {
		t.Fatal(refusal)
	}
	p.Submit(r)
	for second := range int64(20) {
		p.SetTime(start + 1000*second)
		p.Tick()
	}
	if refusal := p.Dispose(r.Message.ID, partition.Redrive); refusal != nil {
		t.Fatal(refusal)
	}
	if m := p.State.Message(r.Message.ID); m.Place != entry.Scheduled || m.Due != at {
		t.Errorf("it is %s and due at %d; want it scheduled for %d", placeNames[m.Place], m.Due, at)
	}
}
