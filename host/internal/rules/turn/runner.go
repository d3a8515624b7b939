package turn

import (
	"cmp"
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// CodeInvalidEffect is the failure of a turn that asked for what cannot be done.
const CodeInvalidEffect = "invalid_effect"

// CodeTrimmed is the failure of a job that would need events which are no longer kept.
const CodeTrimmed = "history_trimmed"

// Runner carries out jobs in one guest.
type Runner struct {
	Guest   Guest
	History History

	calls    []Call
	owners   []*Job // Of each call; nil for a drop.
	results  []abi.Result
	contexts []byte
}

// Death is the error of a guest that is gone, with all the states that it held.
// Only the culprit, if there is one, has an outcome; the other jobs must run again.
type Death struct{ Culprit *Job }

func (*Death) Error() string { return "the guest died" }

// Drop frees a handle before the next jobs run.
func (r *Runner) Drop(handle uint32) {
	r.calls, r.owners = append(r.calls, Call{Op: abi.Op{Kind: abi.OpDrop, Handle: handle}}), append(r.owners, nil)
}

// Run gives each job its outcome. The jobs are for different actors, and share
// two calls into the guest: one to decide, one to apply. The error is a
// [*Death] or the history's.
func (r *Runner) Run(jobs []*Job) error {
	for _, job := range jobs {
		job.Outcome, job.proving = Outcome{Kept: job.Warm}, false
		if job.Kind == abi.OpDecide {
			if job.Problem = admit(job); job.Problem != nil {
				continue
			}
		}
		if !job.Warm {
			if err := r.activate(job); err != nil {
				return err
			}
		}
		r.request(job)
	}
	if err := r.flush(); err != nil {
		return err
	}
	// Events are applied from their stored bytes before they commit, so the
	// live state is the replayed one, and an event that cannot be is never stored.
	for _, job := range jobs {
		// Events may be dropped behind a snapshot, so it must be known to load.
		if job.proving = job.Kind == abi.OpSnapshot && job.Type.Manifest.SnapshotVersion != "" && len(job.Result.Data) > 0; job.proving {
			r.add(job, abi.Op{Kind: abi.OpLoad, Data: job.Result.Data})
		}
		for i := range job.Result.Effects {
			if e := &job.Result.Effects[i]; e.Kind == abi.EffectEmit {
				job.Events++
				r.apply(job, job.Past.Seq+job.Events, job.Time, e.Name, e.Data)
			}
		}
	}
	return r.flush()
}

func (r *Runner) add(job *Job, op abi.Op) {
	op.Handle = job.Handle
	r.calls, r.owners = append(r.calls, Call{op, job.Actor}), append(r.owners, job)
}

func (r *Runner) apply(job *Job, seq uint64, time int64, name string, data []byte) {
	r.add(job, abi.Op{Kind: abi.OpApply, Time: time, Seed: entry.Hash(job.Actor) + seq, Name: name, Data: data})
}

// activate queues the calls that rebuild an actor's state, running them page by page.
func (r *Runner) activate(job *Job) error {
	job.Kept = true
	var snapshot *state.Snapshot
	if job.Past.Seq > 0 {
		var err error
		if snapshot, err = r.History.Snapshot(job.Past.Incarnation); err != nil {
			return err
		}
	}
	load, seq, unused := abi.Op{Kind: abi.OpLoad}, uint64(0), "it has no snapshot from before that point"
	if snapshot != nil {
		switch migration, loads := job.Type.Loads(snapshot.Format); {
		case !loads:
			job.Refolded = true
			unused = fmt.Sprintf("this module cannot load the snapshot that version %d wrote; roll back, or deploy one with that snapshot version or a migration from it", snapshot.Module)
		case job.shunSnapshot:
			job.Refolded, unused = true, "loading its snapshot killed the instance; deploy a module that can load it, or raise fuel or memory_mb"
		case snapshot.Seq <= job.Past.Seq:
			load.Name, load.Data, seq, job.Refolded = migration, snapshot.Data, snapshot.Seq, migration != ""
		}
	}
	r.add(job, load)
	if load.Data != nil {
		if err := r.flush(); err != nil {
			return err
		}
		if job.Problem != nil { // The events are the truth; a snapshot only saves time.
			unused = "its snapshot did not load; deploy a module that can load it. The cause: " + job.Problem.Detail
			job.Outcome, seq = Outcome{Kept: true, Refolded: true}, 0
			r.add(job, abi.Op{Kind: abi.OpLoad})
		}
	}
	for seq < job.Past.Seq && job.Problem == nil {
		page, err := r.History.Events(job.Past.Incarnation, seq+1, job.Past.Seq)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return r.overtaken(job, snapshot, unused)
		}
		for _, e := range page {
			op := e.Name
			if e.Module != job.Type.Version || e.Module == 0 {
				op = job.Type.Manifest.Op(e.Name, e.Data)
			}
			r.apply(job, e.Seq, e.Time, op, e.Data)
		}
		seq += uint64(len(page))
		if err := r.flush(); err != nil {
			return err
		}
	}
	return nil
}

// overtaken deals with a job whose next events are gone. It starts again if that is because of a newer snapshot, and never goes on with part of a state.
func (r *Runner) overtaken(job *Job, used *state.Snapshot, why string) error {
	latest, err := r.History.Snapshot(job.Past.Incarnation)
	switch {
	case err != nil:
		return err
	case latest == nil:
		job.Outcome = Outcome{Problem: problem.New(problem.NotFound, "unknown_actor", "%s has been erased", job.Actor)}
	case used == nil || latest.Seq != used.Seq || latest.Format != used.Format:
		job.Outcome = Outcome{}
		return r.activate(job)
	default:
		job.Outcome = Outcome{Problem: problem.New(problem.Failed, CodeTrimmed, "%s cannot be loaded, and nothing changed: keep_events has trimmed its history, and %s", job.Actor, why)}
		_, job.Suspect = job.Type.Loads(used.Format) // Then a neighbour may be to blame.
		job.shunSnapshot = false
	}
	return nil
}

func (r *Runner) request(job *Job) {
	if job.Problem != nil {
		return
	}
	op := abi.Op{Kind: job.Kind, Time: job.Time, Seed: job.Seed, Name: job.Query, Data: job.Args}
	context := abi.Context{Self: job.Actor, Seq: job.Past.Seq, Parent: job.Parent}
	if m := job.Message; m != nil {
		op.Name, op.Data = m.Command, m.Body
		context.MessageID, context.Sender, context.Waiting, context.Attempt = m.ID.String(), m.Sender, m.Asked, m.Attempts
		if m.Notice != nil {
			context.Notice = *m.Notice
		}
	}
	if op.Name != "" {
		start := len(r.contexts)
		r.contexts = abi.AppendContext(r.contexts, &context)
		op.Context = r.contexts[start:]
	}
	r.add(job, op)
}

func (r *Runner) flush() error {
	if len(r.calls) == 0 {
		return nil
	}
	results, fault := r.Guest.Run(r.calls, r.results[:0])
	defer func() {
		clear(r.calls)
		clear(r.owners)
		clear(results)
		r.calls, r.owners, r.results, r.contexts = r.calls[:0], r.owners[:0], results, r.contexts[:0]
	}()
	if fault != nil {
		culprit, call := r.owners[len(results)], &r.calls[len(results)]
		if call.Kind == abi.OpLoad && call.Data != nil && !culprit.proving { // It can still start from its events.
			culprit.shunSnapshot, culprit = true, nil
		}
		if culprit != nil {
			culprit.fail(call, fault.Code, fault.Detail)
		}
		return &Death{culprit}
	}
	for i, job := range r.owners {
		if job != nil && job.Problem == nil {
			job.take(&r.calls[i], &results[i])
		}
	}
	return nil
}

// take records the result of one of the job's calls.
func (job *Job) take(call *Call, res *abi.Result) {
	handler := call.Kind == abi.OpDecide || call.Kind == abi.OpQuery
	switch {
	case res.Status == abi.StatusOK, res.Status == abi.StatusStashed && call.Kind == abi.OpDecide:
		if call.Kind == job.Kind {
			job.accept(call, res)
		}
	case handler && res.Status == abi.StatusRejected:
		job.Problem = problem.New(problem.Rejected, problem.Clip(cmp.Or(res.Code, "rejected")), "%s", res.Detail)
	case handler && res.Status == abi.StatusInvalid:
		job.Problem = problem.New(problem.Invalid, "invalid_body", "%s", res.Detail)
	case res.Status == abi.StatusPanicked && res.Code == CodeInvalidEffect: // Set by the host; a guest's frame has no room for it.
		job.fail(call, res.Code, res.Detail)
	default:
		job.fail(call, "panic", cmp.Or(res.Detail, "it gave no usable result"))
	}
}

func (job *Job) accept(call *Call, res *abi.Result) {
	job.Result = *res
	var err error
	switch job.Kind {
	case abi.OpDecide:
		err = checkDecision(job)
	case abi.OpQuery, abi.OpState:
		job.Result.Effects = nil
		err = checkJSON("the result", &job.Result.Data)
	default:
		job.Result.Effects = nil
	}
	if err != nil {
		job.fail(call, CodeInvalidEffect, err.Error())
	}
}

func (job *Job) fail(call *Call, code, detail string) {
	doing := map[abi.OpKind]string{
		abi.OpLoad: "loading its state", abi.OpState: "showing its state", abi.OpSnapshot: "writing a snapshot",
		abi.OpApply:  fmt.Sprintf("applying the event %q", call.Name),
		abi.OpDecide: fmt.Sprintf("deciding %q", call.Name),
		abi.OpQuery:  fmt.Sprintf("answering the query %q", call.Name),
	}[call.Kind]
	job.Outcome = Outcome{
		Problem: problem.New(problem.Failed, code, "%s failed while %s, and nothing changed: %s", job.Actor, doing, detail),
		Suspect: code != CodeInvalidEffect,
	}
}
