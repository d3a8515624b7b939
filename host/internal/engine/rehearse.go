package engine

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/field"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/pool"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/sandbox"
	"github.com/wasmactor/wasmactor/host/internal/turn"
	"github.com/wasmactor/wasmactor/host/internal/view"
	"github.com/wasmactor/wasmactor/store/state"
)

// differencesShown bounds those of one sample.
const differencesShown = 5

// rehearsal has pools of its own, so it neither waits for turns nor takes their actors' places.
type rehearsal struct {
	session *Session
	ctx     context.Context
	fail    context.CancelCauseFunc
	pools   map[uint32]*pool.Pool // By version. The candidate has none, and is 0.

	mu        sync.Mutex
	subjects  map[uint64]partition.Subject // By incarnation.
	left      atomic.Int64
	overtaken atomic.Bool // An actor has been trimmed or erased since it was looked at.
	done      chan struct{}
}

// Rehearse compares, for about a [Spell], a type's actors under their own code and under a candidate. It returns the id to go on from.
func (s *Session) Rehearse(ctx context.Context, candidate *catalog.Type, wasm []byte, from string) (report view.Rehearsal, next string, more bool, _ *problem.Problem) {
	r := &rehearsal{session: s, pools: map[uint32]*pool.Pool{}, done: make(chan struct{}, 1)}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.close()
	r.pools[0] = r.newPool(folding{r}, func() (*sandbox.Module, func(), error) {
		return s.engine.borrow(r.ctx, candidate.SHA256, func() ([]byte, error) { return wasm, nil })
	})
	again := false
	p := s.InSpell(ctx, func() (more bool, _ *problem.Problem) {
		var subjects []partition.Subject
		if p := s.Look(func(p *partition.Partition) { subjects, next = p.Subjects(candidate.Name, from) }); p != nil {
			return false, p
		}
		tries, p := r.run(subjects, candidate)
		if r.overtaken.Swap(false) && p == nil {
			again = true
			return true, nil
		}
		from, again = next, false
		for i := range tries {
			judge(&report, subjects[i].Job, &tries[i])
		}
		return from != "", p
	})
	return report, from, from != "" || again, p
}

func (r *rehearsal) newPool(h turn.History, borrow func() (*sandbox.Module, func(), error)) *pool.Pool {
	return pool.New(pool.Config{Borrow: borrow, History: h, Fail: r.fail, Done: func(jobs []*turn.Job) {
		if len(jobs) > 0 && r.left.Add(-int64(len(jobs))) == 0 {
			r.done <- struct{}{}
		}
	}})
}

func (r *rehearsal) close() {
	r.fail(nil)
	for _, p := range r.pools {
		r.session.engine.retiring.Go(p.Close)
	}
}

// run returns each subject's job under the candidate.
func (r *rehearsal) run(subjects []partition.Subject, candidate *catalog.Type) ([]turn.Job, *problem.Problem) {
	if len(subjects) == 0 {
		return nil, nil
	}
	s, tries, known := r.session, make([]turn.Job, len(subjects)), make(map[uint64]partition.Subject, len(subjects))
	for i, subject := range subjects {
		tries[i], known[subject.Past.Incarnation] = *subject.Job, subject
		tries[i].Type, tries[i].Past.LoadCost = candidate, subject.Past.Weight
	}
	r.mu.Lock()
	r.subjects = known
	r.mu.Unlock()
	r.left.Store(int64(2 * len(subjects)))
	for i, subject := range subjects {
		t := subject.Type
		if r.pools[t.Version] == nil {
			r.pools[t.Version] = r.newPool(r, func() (*sandbox.Module, func(), error) { return s.engine.borrowStored(r.ctx, s.term.Server, t) })
		}
		r.pools[t.Version].Submit(subject.Job)
		r.pools[0].Submit(&tries[i])
	}
	select {
	case <-r.done:
		return tries, nil
	case <-r.ctx.Done():
		return nil, problem.From(context.Cause(r.ctx))
	case <-s.running.Done():
		return nil, s.unavailable()
	}
}

func judge(report *view.Rehearsal, own, tried *turn.Job) {
	sample := view.Sample{ID: own.Actor.ID, Seq: own.Past.Seq}
	report.Actors, report.Events = report.Actors+1, report.Events+own.Past.Seq
	switch {
	case tried.Problem != nil:
		report.Failed++
		sample.Error = &view.Error{Code: tried.Problem.Code, Detail: tried.Problem.Detail}
	case bytes.Equal(own.Result.Data, tried.Result.Data):
		report.Identical++
		return
	default: // An actor that its own code cannot read has no state before.
		if sample.Differences = field.Diff(own.Result.Data, tried.Result.Data, differencesShown); sample.Differences == nil {
			report.Identical++
			return
		}
		report.Different++
	}
	report.Show(sample)
}

func (r *rehearsal) subject(incarnation uint64) partition.Subject {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.subjects[incarnation]
}

// Snapshot implements [turn.History].
func (r *rehearsal) Snapshot(incarnation uint64) (*state.Snapshot, error) {
	return r.subject(incarnation).Snapshot, nil
}

// Events implements [turn.History].
func (r *rehearsal) Events(incarnation, first, last uint64) ([]*state.Event, error) {
	subject := r.subject(incarnation)
	if uint64(len(subject.Events)) >= last {
		return subject.Events[first-1 : last], nil
	}
	page, err := history{r.session}.Events(incarnation, first, last)
	if len(page) == 0 && (first > 1 || !subject.Trimmed) {
		r.overtaken.Store(true)
	}
	return page, err
}

// folding gives the candidate a snapshot only where there are no events to read instead.
type folding struct{ *rehearsal }

func (f folding) Snapshot(incarnation uint64) (*state.Snapshot, error) {
	if subject := f.subject(incarnation); subject.Trimmed {
		return subject.Snapshot, nil
	}
	return nil, nil
}
