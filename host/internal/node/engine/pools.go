package engine

import (
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/wasm/pool"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/state"
)

// maxUncommitted is how far turns may run ahead of the disk.
var maxUncommitted = sync.OnceValue(func() int { return max(machine.Scale(16<<20), 4<<20) })

// typePools has a pool for each version that runs some of a type's actors.
type typePools struct {
	lineup   catalog.Lineup
	versions map[uint32]*pool.Pool
}

// pool retires all of a type's pools when any actor gets other code: one that came back
// to a pool could find there the state of a turn that was never stored.
func (s *Session) pool(t *catalog.Type) *pool.Pool {
	pools := s.pools[t.Name]
	if pools == nil || pools.lineup != t.Lineup {
		s.retire(pools)
		pools = &typePools{t.Lineup, map[uint32]*pool.Pool{}}
		s.pools[t.Name] = pools
	}
	if p := pools.versions[t.Version]; p != nil {
		return p
	}
	counters := s.engine.Metrics.Types.Of(t.Name)
	p := pool.New(pool.Config{
		Borrow:  func() (*sandbox.Module, func(), error) { return s.engine.borrowStored(s.running, s.term.Server, t) },
		History: history{s}, Counters: counters, Budget: &s.engine.modules.idle,
		Done: func(jobs []*turn.Job) { s.finish(jobs, counters) },
		Fail: func(err error) {
			if s.running.Err() == nil { // Or it comes of the halt, and must not spoil a clean one.
				s.Fail(err)
			}
		},
	})
	pools.versions[t.Version] = p
	return p
}

// retire does not wait: a guest may run on for seconds, and nothing will come of it.
func (s *Session) retire(pools *typePools) {
	if pools != nil {
		for _, p := range pools.versions {
			s.engine.retiring.Go(p.Close)
		}
	}
}

func (s *Session) finish(jobs []*turn.Job, counters *metrics.Type) {
	for _, job := range jobs {
		if job.Problem != nil && job.Problem.Status == problem.Failed {
			s.engine.warn("a behaviour failed", "actor", job.Actor.String(), "code", job.Problem.Code, "detail", job.Problem.Detail)
		}
	}
	s.engine.modules.ranAt.Store(int64(time.Since(s.engine.Metrics.Started)))
	defer s.engine.yields.Every(2 * time.Millisecond) // Actors that keep each other busy leave no core idle.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awaitRoom()
	s.doLocked(func(p *partition.Partition) {
		for _, job := range jobs {
			s.finishJob(p, job, counters)
		}
	})
}

// history reads the state, with what is not committed yet, for a pool.
type history struct{ s *Session }

func (h history) read(work func()) error {
	if !h.s.do(func(*partition.Partition) { work() }) {
		return errStopped
	}
	return nil
}

func (h history) Snapshot(incarnation uint64) (snapshot *state.Snapshot, err error) {
	err = h.read(func() { snapshot = h.s.term.Replica.State.Snapshot(incarnation) })
	return snapshot, err
}

func (h history) Events(incarnation, first, last uint64) (page []*state.Event, err error) {
	err = h.read(func() { page = turn.ReadEvents(h.s.term.Replica.State, incarnation, first, last) })
	return page, err
}
