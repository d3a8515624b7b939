package engine

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/wasm/pool"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
	"github.com/wasmactor/wasmactor/store/state"
)

// differencesShown bounds those of one sample.
const differencesShown = 5

// The candidate has no version. It folds all events, and also starts from each snapshot that it would load once deployed.
const (
	fromEvents = math.MaxUint32 - iota
	fromSnapshot
)

// rehearsal has pools of its own, so it neither waits for turns nor takes their actors' places.
type rehearsal struct {
	session *Session
	ctx     context.Context
	fail    context.CancelCauseFunc
	pools   map[uint32]*pool.Pool // By version, and the candidate's two.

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
	borrow := func() (*sandbox.Module, func(), error) {
		return s.engine.borrow(r.ctx, candidate.SHA256, s.engine.sandbox.Admit, func() ([]byte, error) { return wasm, nil })
	}
	r.pools[fromEvents], r.pools[fromSnapshot] = r.newPool(folding{r}, borrow), r.newPool(r, borrow)
	again, most := false, math.MaxInt
	p := s.InSpell(ctx, func() (more bool, _ *problem.Problem) {
		var subjects []partition.Subject
		if p := s.Look(func(p *partition.Partition) { subjects, next = p.Subjects(candidate.Name, from) }); p != nil {
			return false, p
		}
		if len(subjects) > most {
			subjects, next = subjects[:most], subjects[most].Actor.ID
		}
		tries, p := r.run(subjects, candidate)
		if r.overtaken.Swap(false) && p == nil { // Fewer are done sooner.
			again, most = true, (len(subjects)+1)/2
			return true, nil
		}
		from, again, most = next, false, 2*max(len(subjects), 1)
		for i, both := range tries {
			judge(&report, subjects[i].Job, both)
		}
		return from != "", p
	})
	return report, from, from != "" || again, p
}

func (r *rehearsal) newPool(h turn.History, borrow func() (*sandbox.Module, func(), error)) *pool.Pool {
	return pool.New(pool.Config{Borrow: borrow, History: h, Counters: new(metrics.Type), Fail: r.fail, Done: func(jobs []*turn.Job) {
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

// run returns each subject's jobs under the candidate.
func (r *rehearsal) run(subjects []partition.Subject, candidate *catalog.Type) ([][]*turn.Job, *problem.Problem) {
	if len(subjects) == 0 {
		return nil, nil
	}
	s, tries, known := r.session, make([][]*turn.Job, len(subjects)), make(map[uint64]partition.Subject, len(subjects))
	for i, subject := range subjects {
		try := *subject.Job
		try.Type, try.Past.LoadCost = candidate, subject.Past.Weight
		tries[i], known[subject.Past.Incarnation] = []*turn.Job{&try}, subject
		if subject.Snapshot != nil && !subject.Trimmed {
			if _, loads := candidate.Loads(subject.Snapshot.Format); loads {
				tries[i] = append(tries[i], new(try))
			}
		}
		r.left.Add(int64(1 + len(tries[i])))
	}
	r.mu.Lock()
	r.subjects = known
	r.mu.Unlock()
	for i, subject := range subjects {
		t := subject.Type
		if r.pools[t.Version] == nil {
			r.pools[t.Version] = r.newPool(r, func() (*sandbox.Module, func(), error) { return s.engine.borrowStored(r.ctx, s.term.Server, t) })
		}
		r.pools[t.Version].Submit(subject.Job)
		for n, try := range tries[i] {
			r.pools[fromEvents-uint32(n)].Submit(try)
		}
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

func judge(report *view.Rehearsal, own *turn.Job, tries []*turn.Job) {
	sample := view.Sample{ID: own.Actor.ID, Seq: own.Past.Seq}
	report.Actors, report.Events = report.Actors+1, report.Events+own.Past.Seq
	for _, tried := range tries {
		if tried.Problem != nil {
			sample.Error = &view.Error{Code: tried.Problem.Code, Detail: tried.Problem.Detail}
			report.Failed++
			report.Show(sample)
			return
		}
		// An actor that its own code cannot read has no state before.
		if sample.Differences = field.Diff(own.Result.Data, tried.Result.Data, differencesShown); sample.Differences != nil {
			report.Different++
			report.Show(sample)
			return
		}
	}
	report.Identical++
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
