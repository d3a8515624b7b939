package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/state"
)

// stopPatience is how long a clean stop may take over its last commit.
const stopPatience = 5 * time.Second

var errStopped = errors.New("its partition is closing")

// Term is what a session is given.
type Term struct {
	Server  *journal.Server
	Replica *replica.Replica // The session's until it has ended, and then to be rewound.
	Log     *journal.Log
	// Changed is called after a commit that changes the catalog or its revision, or ends a checkpoint.
	Changed func()
}

// A Session is one term as a partition's owner. After any failure all of it is
// dropped, and the next owner starts from what the journal holds.
type Session struct {
	engine *Engine
	term   Term
	Epoch  uint64
	// Posted wakes whoever delivers the outbox.
	Posted nudge.Chan

	// As of the last durable commit.
	catalog atomic.Pointer[catalog.Catalog]
	sent    atomic.Uint64
	durable atomic.Uint64 // Its position.

	turnsStored atomic.Uint64

	listeners listeners
	indexers  listeners // Apart, since they need no commit to be hurried.
	troubles  sync.Map  // Of subscriptions' sinks, by name.

	inbox inbox
	full  fullTypes

	pauses, holds leases // For backups.

	mu         sync.Mutex
	entering   []*partition.Request // The inbox's other buffer.
	room       sync.Cond            // Signalled when a commit is taken.
	partition  *partition.Partition
	pools      map[string]*typePools
	turns      []endedTurn // In the open commit.
	tickAt     int64
	sealSoon   bool
	checkpoint *entry.Checkpoint // Whose segments are stored, for the next commit.
	err        error             // Why it halted.

	commitDue, tickDue, configured nudge.Chan
	generations                    chan generation
	forced                         chan chan error // Each asks for a checkpoint.

	running, appending context.Context // These end when it halts, and when it fails.
	halt, abort        context.CancelFunc
	ended              chan struct{} // Closed when no more tickets will be released.
	workers            sync.WaitGroup
}

// Own starts to serve a partition whose journal this host has just fenced.
func (e *Engine) Own(term Term) (*Session, error) {
	s := &Session{
		engine: e, term: term, Epoch: term.Log.Mark().Epoch, Posted: nudge.New(), pools: map[string]*typePools{},
		commitDue: nudge.New(), tickDue: nudge.New(), configured: nudge.New(), inbox: inbox{filled: nudge.New()},
		generations: make(chan generation, maxUnwritten), ended: make(chan struct{}), forced: make(chan chan error),
	}
	s.durable.Store(term.Replica.State.Position())
	e.Reached(time.UnixMilli(term.Replica.State.Time()))
	var err error
	failure := state.Guard(func() {
		s.partition, err = partition.New(term.Replica.State, partition.Config{
			Range: term.Replica.Range, IDs: e.IDs, Retention: e.Retention.Milliseconds(), Tracer: e.Tracer, Full: s.full.set, Stalled: e.admission.stalled,
			Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
		})
	})
	if err := errors.Join(failure, err); err != nil {
		return nil, errors.Join(err, term.Log.Close())
	}
	e.Metrics.Terms.Add(1)
	s.Logs().ForgetAll(term.Replica.Range.Holds) // Another owner may have erased some meanwhile.
	s.room.L = &s.mu
	s.catalog.Store(s.partition.Catalog())
	_, sent := term.Replica.State.Outbox()
	s.sent.Store(sent)
	s.appending, s.abort = context.WithCancel(context.Background())
	s.running, s.halt = context.WithCancel(s.appending)
	for _, loop := range []func(){s.inboxLoop, s.commitLoop, s.writeLoop, s.tickLoop, s.checkpointLoop, s.followLoop} {
		s.workers.Go(loop)
	}
	return s, nil
}

// Range is the partition's.
func (s *Session) Range() entry.Range { return s.term.Replica.Range }

// IDs makes the ids of messages.
func (s *Session) IDs() *entry.Minter { return s.engine.IDs }

// Catalog returns the types and settings that are committed.
func (s *Session) Catalog() *catalog.Catalog { return s.catalog.Load() }

// Context ends when the session takes no more work.
func (s *Session) Context() context.Context { return s.running }

// Ended is closed when the session has stored its last commit, or failed.
func (s *Session) Ended() <-chan struct{} { return s.ended }

// Follow takes on the control journal's catalog.
func (s *Session) Follow(control *catalog.Catalog) {
	s.do(func(p *partition.Partition) {
		if err := p.Follow(control); err != nil {
			s.haltLocked(err)
		}
		s.sealSoon = true // A deploy waits for the commit.
	})
	s.commitDue.Send()
}

// do runs work on the partition, and sets going whatever that gives rise to.
// It returns false if the session has halted, before the work or during it.
func (s *Session) do(work func(*partition.Partition)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.doLocked(work)
}

func (s *Session) doLocked(work func(*partition.Partition)) bool {
	if s.err != nil {
		return false
	}
	p, now := s.partition, s.engine.Now()
	p.SetTime(now.UnixMilli())
	if err := state.Guard(func() { work(p) }); err != nil {
		s.haltLocked(err)
		return false
	}
	jobs := p.TakeJobs()
	for _, job := range jobs {
		job.Began = s.engine.age(now)
		s.pool(job.Type).Submit(job)
	}
	clear(jobs) // The list is used again, and would keep a burst's results for good.
	if s.due(p) {
		s.commitDue.Send()
	}
	if next := p.NextTick(); next < s.tickAt {
		s.tickAt = next
		s.tickDue.Send()
	}
	return true
}

// Stop ends the session once it has stored what is decided, and answered for that.
func (s *Session) Stop() { s.Fail(errStopped) }

// Seal is [Session.Stop] with the entry after which only the partition's halves go on. It does nothing under a [Session.Hold].
func (s *Session) Seal() {
	s.do(func(p *partition.Partition) {
		if _, held := s.holds.lowest(); held {
			return
		}
		p.Note(new(entry.Seal))
		s.haltLocked(errStopped)
	})
}

// Fail ends the session at once. What is not known to be stored may or may not be.
func (s *Session) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.haltLocked(err)
}

func (s *Session) haltLocked(err error) {
	if s.err == nil || s.stopping() {
		s.err = err
	}
	if s.halt(); s.stopping() {
		time.AfterFunc(stopPatience, s.abort)
	} else {
		s.abort()
	}
	s.room.Broadcast()
}

func (s *Session) stopping() bool { return errors.Is(s.err, errStopped) }

// unavailable is for a request that a halted session did not take.
func (s *Session) unavailable() *problem.Problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	return problem.New(problem.Unavailable, "unavailable", "the host cannot take requests now: %v; nothing was accepted, so try again", s.err)
}

// Wait returns when the replica is free again, with the failure that ended the session, if there was one.
func (s *Session) Wait() error {
	s.workers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pools {
		s.retire(p)
	}
	if s.stopping() {
		return s.term.Log.Close()
	}
	return errors.Join(s.err, s.term.Log.Close())
}
