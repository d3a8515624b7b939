package engine

import (
	"fmt"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/pool"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/sandbox"
	"github.com/wasmactor/wasmactor/host/internal/turn"
	"github.com/wasmactor/wasmactor/store/state"
)

// maxUncommitted is how far turns may run ahead of the disk.
const maxUncommitted = 16 << 20

type versionPool struct {
	*pool.Pool
	version uint32
}

// pool returns the pool of a type's current version, retiring the one before.
// A new pool takes the compiled module, or with nil compiles it when first needed.
func (s *session) pool(t *catalog.Type, compiled *sandbox.Module) *pool.Pool {
	old := s.pools[t.Name]
	if old != nil && old.version == t.Version {
		return old.Pool
	}
	if old != nil {
		s.workers.Go(old.Close)
	}
	p := pool.New(pool.Config{
		Compile: func() (*sandbox.Module, error) { return s.compile(t) },
		History: history{s}, Done: s.finish, Fail: s.halt,
	}, compiled)
	s.pools[t.Name] = &versionPool{p, t.Version}
	return p
}

func (s *session) compile(t *catalog.Type) (module *sandbox.Module, err error) {
	defer s.tidy.Reset(tidyPause)
	wasm, err := s.server.Module(s.ctx, t.SHA256)
	if err == nil {
		module, err = s.sandbox.Compile(s.ctx, wasm)
	}
	if err != nil {
		return nil, fmt.Errorf("loading version %d of %s: %w", t.Version, t.Name, err)
	}
	return module, nil
}

func (s *session) finish(jobs []*turn.Job) {
	for _, job := range jobs {
		if job.Problem != nil && job.Problem.Status == problem.Failed {
			s.warn("a behaviour failed", "actor", job.Actor.String(), "code", job.Problem.Code, "detail", job.Problem.Detail)
		}
	}
	defer s.poller.pollIfDue()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil && s.partition.Uncommitted() > maxUncommitted {
		s.room.Wait()
	}
	s.doLocked(func(p *partition.Partition) {
		for _, job := range jobs {
			p.Finish(job)
		}
	})
}

// history reads the state, with what is not committed yet, for a pool.
type history struct{ s *session }

func (h history) read(work func()) error {
	if !h.s.do(func(*partition.Partition) { work() }) {
		return errClosed
	}
	return nil
}

func (h history) Snapshot(incarnation uint64) (snapshot *state.Snapshot, err error) {
	err = h.read(func() { snapshot = h.s.state.Snapshot(incarnation) })
	return snapshot, err
}

func (h history) Events(incarnation, first, last uint64) (page []*state.Event, err error) {
	err = h.read(func() { page = turn.ReadEvents(h.s.state, incarnation, first, last) })
	return page, err
}
