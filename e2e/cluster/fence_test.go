package cluster

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
	"github.com/wasmactor/wasmactor/internal/plant"
)

// stubborn makes an owner deaf to every hint that it is deposed, so that only the fence is left to stop it.
var stubborn = []plant.Edit{
	{File: "host/internal/node/cluster/direct.go", Old: "owning.Fail(errDeposed)", New: "_ = errDeposed"},
	{File: "host/internal/node/cluster/direct.go", Old: "owning.Fail(errNoQuorum)", New: "_ = errNoQuorum"},
	{File: "host/internal/node/mesh/table.go", Old: "held[c.ID] != m.quorum {", New: "held[c.ID] != 1 {"},
	{File: "host/internal/node/mesh/table.go", Old: "			routes = append(routes, r)", New: `if s := sessions[c.ID]; s != nil {
		r.Owner, r.Epoch, r.link, r.session = m.name, s.Epoch, 0, s
	}
	routes = append(routes, r)`},
}

// unfenced holds only once a file says so, since a cluster that had no fence would not always survive its own forming.
var unfenced = []plant.Edit{
	{File: "store/journal/log.go", Old: `"strconv"`, New: `"os"; "strconv"`},
	{File: "store/journal/log.go", Old: "// Close lets go", New: `func (s *Server) unfenced() bool { _, err := os.Stat(s.folder + "/unfenced"); return err == nil }
// Close lets go`},
	// An append lands wherever the log ends. But only once, or a slow one that is sent again would end the cluster.
	{File: "store/journal/log.go", Old: "opts = append(opts, jetstream.WithExpectLastSequence(m.seq-1))", New: `if st.server.unfenced() {
		opts = append(opts, jetstream.WithMsgID(fmt.Sprintf("%d-%.64x", m.seq, m.data)))
	} else {
		opts = append(opts, jetstream.WithExpectLastSequence(m.seq-1))
	}`},
	{File: "store/journal/stream.go", Old: "Duplicates: 100 * time.Millisecond", New: "Duplicates: time.Minute"},
	// A reader takes records from any owner.
	{File: "store/record/record.go", Old: "case previous != r.Mark.Hash:", New: "case false && previous != r.Mark.Hash:"},
	{File: "store/record/record.go", Old: "kind != kindFence && !sameOwner:", New: "false && !sameOwner:"},
	// A read does not prove that its owner still is one.
	{File: "store/journal/log.go", Old: "if l.err != nil || l.stream.server.cluster == nil {", New: "if l.err != nil || l.stream.server.unfenced() {"},
}

func TestTheFenceAloneStopsADeposedOwner(t *testing.T) {
	Parallel(t)
	program, err := Variant(scratch, "stubborn", stubborn...)
	Check(t, err)
	Check(t, violationAfter(t, Random(t), program, fault{"freeze", freeze}))
}

func TestTheCheckerFailsWithoutTheFence(t *testing.T) {
	Parallel(t)
	r := Random(t)
	program, err := Variant(scratch, "unfenced", slices.Concat(stubborn, unfenced)...)
	Check(t, err)
	// About half the time a deposed owner is lucky, and has no caller whose answer gives it away.
	for range 12 {
		if err := violationAfter(t, r, program, fault{"freeze", unfenceAndFreeze}); err != nil {
			t.Logf("caught: %v", err)
			return
		}
	}
	t.Fatal("every history is linearizable: either the checker is blind, or the edits leave a fence standing")
}

func unfenceAndFreeze(o *ordeal, victim *member, before view) {
	for _, m := range o.members {
		Check(o.t, os.WriteFile(filepath.Join(m.Dir, "journal", "unfenced"), nil, 0o600))
	}
	freeze(o, victim, before)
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
