package cluster

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

// stubborn makes an owner deaf to every hint that it is deposed, so that only the fence is left to stop it.
var stubborn = []edit{
	{"host/internal/cluster/direct.go", "owning.Fail(errDeposed)", "_ = errDeposed"},
	{"host/internal/cluster/direct.go", "owning.Fail(errNoQuorum)", "_ = errNoQuorum"},
	{"host/internal/mesh/table.go", "held[c.ID] != m.quorum {", "held[c.ID] != 1 {"},
	{"host/internal/mesh/table.go", "			routes = append(routes, r)", `if s := sessions[c.ID]; s != nil {
		r.Owner, r.Epoch, r.link, r.session = m.name, s.Epoch, 0, s
	}
	routes = append(routes, r)`},
}

var unfenced = []edit{
	// An append lands wherever the log ends.
	{"store/journal/log.go", "opts = append(opts, jetstream.WithExpectLastSequence(m.seq-1))", ""},
	// A reader takes records from any owner.
	{"store/record/record.go", "case previous != r.Mark.Hash:", "case false && previous != r.Mark.Hash:"},
	{"store/record/record.go", "kind != kindFence && !sameOwner:", "false && !sameOwner:"},
	// A read does not prove that its owner still is one.
	{"store/journal/log.go", "if l.err != nil || l.stream.server.cluster == nil {", "if true {"},
}

func TestTheFenceAloneStopsADeposedOwner(t *testing.T) {
	Parallel(t)
	program, err := variant("stubborn", stubborn)
	Check(t, err)
	Check(t, violationAfter(t, Random(t), program, fault{"freeze", freeze}))
}

func TestTheCheckerFailsWithoutTheFence(t *testing.T) {
	Parallel(t)
	r := Random(t)
	program, err := variant("unfenced", slices.Concat(stubborn, unfenced))
	Check(t, err)
	// A deposed owner may be lucky, and have no caller whose answer gives it away.
	for range 4 {
		if err := violationAfter(t, r, program, fault{"freeze", freeze}); err != nil {
			t.Logf("caught: %v", err)
			return
		}
	}
	t.Fatal("every history is linearizable: either the checker is blind, or the edits leave a fence standing")
}

// violationAfter judges by the clients' answers alone, since the cluster may not survive two owners.
func violationAfter(t *testing.T, r *rand.Rand, program string, f fault) error {
	t.Helper()
	c := newCluster(t).inNamespaces(r)
	c.program = program
	o := c.underLoad(r, 3)
	victim, before := o.choose()
	f.cause(o, victim, before)
	time.Sleep(2 * longestWait)
	o.load.abort()
	for _, m := range o.members {
		o.dismiss(m)
	}
	for i, ops := range o.load.ops {
		if err := history.CheckAnswers(ops); errors.Is(err, history.ErrViolation) {
			return err
		}
		o.keep("counter-"+o.load.id(i)+".txt", oneALine(ops))
	}
	return nil
}
