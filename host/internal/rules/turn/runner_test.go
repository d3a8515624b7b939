package turn_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// history is two events, with a snapshot after the first.
type history struct{}

func (history) Snapshot(uint64) (*state.Snapshot, error) {
	return &state.Snapshot{Snapshot: entry.Snapshot{Seq: 1, Data: []byte("snapshot")}}, nil
}

func (history) Events(_, first, _ uint64) ([]*state.Event, error) {
	return []*state.Event{{Seq: 1, Name: "a"}, {Seq: 2, Name: "b"}}[first-1:], nil
}

// guest's state is the names of its events. It cannot load a snapshot.
type guest struct {
	state string
	dies  bool
	shows string // In place of its state.
}

func (g *guest) Run(calls []turn.Call, results []abi.Result) ([]abi.Result, *problem.Problem) {
	for _, call := range calls {
		res := abi.Result{Status: abi.StatusOK}
		switch {
		case call.Kind == abi.OpLoad && call.Data != nil && g.dies:
			return results, problem.New(problem.Failed, "trap", "unreachable")
		case call.Kind == abi.OpLoad && call.Data != nil:
			res.Status = abi.StatusPanicked
		case call.Kind == abi.OpApply:
			g.state += call.Name
		case g.shows != "":
			res.Data = []byte(g.shows)
		default:
			res.Data = []byte(`"` + g.state + `"`)
		}
		results = append(results, res)
	}
	return results, nil
}

func TestASnapshotThatCannotBeLoadedCostsOnlyTime(t *testing.T) {
	for _, dies := range []bool{false, true} {
		job := &turn.Job{Kind: abi.OpState, Type: &catalog.Type{Manifest: new(catalog.Manifest)}, Past: turn.Past{Seq: 2}}
		run := func() error {
			return (&turn.Runner{Guest: &guest{dies: dies}, History: history{}}).Run([]*turn.Job{job})
		}
		err := run()
		if death, ok := errors.AsType[*turn.Death](err); ok && death.Culprit == nil {
			err = run()
		}
		if err != nil || job.Problem != nil || string(job.Result.Data) != `"ab"` || !job.Refolded {
			t.Errorf("with a guest that dies (%t): got %+v, %v", dies, job.Outcome, err)
		}
	}
}

// trimmed is [history] without its first event.
type trimmed struct{ history }

func (h trimmed) Events(incarnation, first, last uint64) ([]*state.Event, error) {
	if first == 1 {
		return nil, nil
	}
	return h.history.Events(incarnation, first, last)
}

func TestATrimmedActorNeverRunsOnPartOfItsHistory(t *testing.T) {
	for name, c := range map[string]struct {
		dies   bool
		format uint64
	}{"did not load": {}, "killed the instance": {dies: true}, "cannot load the snapshot": {format: 1}} {
		job := &turn.Job{Kind: abi.OpState, Type: &catalog.Type{Manifest: new(catalog.Manifest), SnapshotFormat: c.format}, Past: turn.Past{Seq: 2}}
		runner := &turn.Runner{Guest: &guest{dies: c.dies}, History: trimmed{}}
		err := runner.Run([]*turn.Job{job})
		if c.dies {
			err = runner.Run([]*turn.Job{job})
		}
		if p := job.Problem; err != nil || p == nil || p.Status != problem.Failed || p.Code != turn.CodeTrimmed || !strings.Contains(p.Detail, name) || job.Kept {
			t.Errorf("%s: got %+v, %v", name, job.Outcome, err)
		}
	}
}

// bare has events and no snapshot.
type bare struct{ history }

func (bare) Snapshot(uint64) (*state.Snapshot, error) { return nil, nil }

func TestASnapshotThatDoesNotLoadIsNotGivenToTrimBehind(t *testing.T) {
	for _, dies := range []bool{false, true} {
		typ := &catalog.Type{Manifest: &catalog.Manifest{SnapshotVersion: "1"}, Settings: catalog.Settings{Keep: 1}}
		job := &turn.Job{Kind: abi.OpSnapshot, Type: typ, Past: turn.Past{Seq: 2}}
		_ = (&turn.Runner{Guest: &guest{dies: dies}, History: bare{}}).Run([]*turn.Job{job}) // A death is the job's failure.
		if job.Problem == nil || job.Result.Data != nil {
			t.Errorf("with a guest that dies (%t): got %+v", dies, job.Outcome)
		}
	}
}

func TestAGuestsJSONIsCheckedBeforeAnybodySeesIt(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for shows, want := range map[string]string{
		nested(1024): "", "[" + strings.Repeat("[],", 2000) + "1]": "",
		nested(1025): "nested more than 1024", `{"a":`: "not valid JSON", "\"\xff\"": "not valid JSON",
	} {
		job := &turn.Job{Kind: abi.OpState, Type: new(catalog.Type)}
		err := (&turn.Runner{Guest: &guest{shows: shows}}).Run([]*turn.Job{job})
		if p := job.Problem; err != nil || (p == nil) != (want == "") || p != nil && !strings.Contains(p.Detail, want) {
			t.Errorf("%.20q: got %v, %v; want %q", shows, p, err, want)
		}
	}
}
