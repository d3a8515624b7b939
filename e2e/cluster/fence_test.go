package cluster

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

// unfenced takes away what keeps a deposed owner from serving.
var unfenced = []edit{
	// An append lands wherever the log ends.
	{"store/journal/log.go", "opts = append(opts, jetstream.WithExpectLastSequence(m.seq-1))", ""},
	// A reader takes records from any owner.
	{"store/record/record.go", "case previous != r.Mark.Hash:", "case false && previous != r.Mark.Hash:"},
	{"store/record/record.go", "kind != kindFence && !sameOwner:", "false && !sameOwner:"},
	// A read does not prove that its owner still is one.
	{"store/journal/log.go", "if l.err != nil || l.stream.server.cluster == nil {", "if true {"},
	// An owner does not stand down.
	{"store/journal/log.go", "appendPatience = 10 * time.Second", "appendPatience = time.Hour"},
}

// With the fence in place, these faults are among processFaults.
func TestTheCheckerFailsWithoutTheFence(t *testing.T) {
	Parallel(t)
	r := Random(t)
	program, err := variant("unfenced", unfenced)
	Check(t, err)
	// A deposed owner may be lucky, and hear the news before it answers anyone.
	for _, f := range []fault{{"freeze", freeze}, {"wake up deposed", wakeUpDeposed}, {"freeze", freeze}, {"freeze", freeze}} {
		if err := violationAfter(t, r, program, f); err != nil {
			t.Logf("caught after %q: %v", f.name, err)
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
