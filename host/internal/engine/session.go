package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/sandbox"
	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	warningsPerSecond = 5
	warningBurst      = 50
)

var errClosed = errors.New("the host is shutting down")

// A session is one term as the partition's owner. After any failure of the
// disk, all of it is dropped, and the next starts from what the journal holds.
type session struct {
	logger   *slog.Logger
	warnings *rate.Limiter // Of what actors cause.
	tidy     *time.Timer
	poller   *poller
	sandbox  *sandbox.Runtime
	server   *journal.Server
	log      *journal.Log
	disk     *disk.DB

	catalog  atomic.Pointer[catalog.Catalog] // As of the last commit.
	admitted atomic.Int64                    // The weight of the tickets that are not released yet.

	inbox inbox

	mu        sync.Mutex
	entering  []*partition.Request // The inbox's other buffer.
	room      sync.Cond            // Signalled when a commit is taken.
	state     *state.State
	partition *partition.Partition
	pools     map[string]*versionPool
	tickAt    int64
	sealSoon  bool
	committed int64 // Bytes of entries.
	err       error // Why it halted.
	unsaved   error // Why, after a shutdown began, memory no longer matches the journal.

	commitDue, tickDue chan struct{}
	generations        chan generation

	ctx     context.Context // Ends when it halts.
	cancel  context.CancelFunc
	halted  <-chan struct{}
	workers sync.WaitGroup
}

// do runs work on the partition, and sets going whatever that gives rise to.
// It returns false if the session has halted, before the work or during it.
func (s *session) do(work func(*partition.Partition)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.doLocked(work)
}

func (s *session) doLocked(work func(*partition.Partition)) bool {
	if s.err != nil {
		return false
	}
	p := s.partition
	p.SetTime(time.Now().UnixMilli())
	if err := state.Guard(func() { work(p) }); err != nil {
		s.haltLocked(err)
		return false
	}
	for _, job := range p.TakeJobs() {
		s.pool(job.Type, nil).Submit(job)
	}
	if p.CommitDue() {
		nudge(s.commitDue)
	}
	if next := p.NextTick(); next < s.tickAt {
		s.tickAt = next
		nudge(s.tickDue)
	}
	return true
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// warn logs something that actors caused, unless there is a flood of such.
func (s *session) warn(message string, args ...any) {
	if s.warnings.Allow() {
		s.logger.Warn(message, args...)
	}
}

// tick is the partition's clock.
func (s *session) tick() {
	// The wall clock can jump while a timer sleeps.
	const longestSleep = time.Second
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-s.halted:
			return
		case <-timer.C:
		case <-s.tickDue:
		}
		var next int64
		s.do(func(p *partition.Partition) {
			p.Tick()
			next = p.NextTick()
			s.tickAt = next
		})
		timer.Reset(min(time.Until(time.UnixMilli(next)), longestSleep))
	}
}

func (s *session) halt(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.haltLocked(err)
}

func (s *session) haltLocked(err error) {
	if s.err == nil {
		s.err = err
		s.cancel()
		s.room.Broadcast()
	}
}

// unavailable is for a request that a halted session did not take.
func (s *session) unavailable() *problem.Problem {
	return problem.New(problem.Unavailable, "unavailable", "the host cannot take requests now: %v; nothing was accepted, so try again", s.err)
}

// close returns the failure that halted the session, if there was one.
func (s *session) close() error {
	s.halt(errClosed)
	for _, p := range s.pools {
		p.Close()
	}
	s.workers.Wait()
	err := s.err
	if errors.Is(err, errClosed) {
		err = s.saveAll()
	}
	return errors.Join(err, s.closeStores())
}

func (s *session) closeStores() (err error) {
	if s.log != nil {
		err = s.log.Close()
	}
	if s.disk != nil {
		err = errors.Join(err, s.disk.Close())
	}
	s.server.Close()
	return err
}
