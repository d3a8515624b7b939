package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

const (
	// DefaultTimeout is how long a caller waits unless it says otherwise.
	DefaultTimeout = 30 * time.Second
	// grace is how long a caller that has given up still waits to hear that its message is safe.
	grace = 2 * time.Second
)

// A waiter is one caller, waiting for its tickets.
type waiter struct {
	left    atomic.Int64
	done    chan struct{}
	timer   *time.Timer
	release func() // For each ticket.
}

var waiters = sync.Pool{New: func() any {
	w := &waiter{done: make(chan struct{}, 1), timer: time.NewTimer(time.Hour)}
	w.release = func() {
		if w.left.Add(-1) == 0 {
			w.done <- struct{}{}
		}
	}
	return w
}}

// newWaiter returns a waiter for that many tickets, each of which must get its release.
func newWaiter(tickets int) *waiter {
	w := waiters.Get().(*waiter)
	w.left.Store(int64(tickets))
	return w
}

// await waits for all of w's tickets. If they take too long it runs abandon,
// unless that is nil. The tickets may be read only if it returns nil.
func (s *Session) await(ctx context.Context, w *waiter, timeout time.Duration, abandon func(*partition.Partition)) *problem.Problem {
	if !w.wait(timeout, ctx.Done(), s.ended) {
		if abandon != nil {
			s.do(abandon)
		}
		if !w.wait(grace, nil, s.ended) {
			return problem.OutcomeUnknown()
		}
	}
	w.timer.Stop()
	waiters.Put(w)
	return nil
}

// leave ends a caller's weight. One that gave up has left its work in the open commit,
// and weighs until that is stored, or work would pile up behind a disk that has stalled.
func (s *Session) leave(in admitted, outcome *problem.Problem) {
	if outcome == nil || outcome.Status != problem.Unknown {
		in.leave()
		return
	}
	go func() {
		defer in.leave()
		stored := make(chan struct{})
		if s.do(func(p *partition.Partition) { p.Barrier(&partition.Ticket{Release: func() { close(stored) }}) }) {
			select {
			case <-stored:
			case <-s.ended:
			}
		}
	}()
}

// awaitRoom holds back work that has no caller while the disk is far behind. It needs the session's lock.
func (s *Session) awaitRoom() {
	for s.err == nil && s.partition.Uncommitted() > maxUncommitted() {
		s.room.Wait()
	}
}

func (w *waiter) wait(timeout time.Duration, cancelled, ended <-chan struct{}) bool {
	w.timer.Reset(timeout)
	select {
	case <-w.done:
		return true
	case <-w.timer.C:
	case <-cancelled:
	case <-ended:
	}
	select {
	case <-w.done: // By the last commit.
		return true
	default:
		return false
	}
}

// Do runs work on the partition, and returns its problem once all that it
// changed or saw is durable. What work hands out may be used only after nil.
func (s *Session) Do(ctx context.Context, work func(*partition.Partition) *problem.Problem) (refusal *problem.Problem) {
	w := newWaiter(1)
	if !s.do(func(p *partition.Partition) {
		refusal = work(p)
		p.Barrier(&partition.Ticket{Release: w.release})
	}) {
		return s.unavailable()
	}
	return cmp.Or(s.await(ctx, w, DefaultTimeout, nil), refusal)
}

// Barrier returns nil once all that was decided before it is durable, which proves that this host was still the owner.
func (s *Session) Barrier(ctx context.Context) *problem.Problem {
	return s.Do(ctx, func(*partition.Partition) *problem.Problem { return nil })
}
