package engine

import (
	"context"
	"errors"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/replica"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Scrub returns once the partition's rows hold nothing that was erased or had expired when it
// was called, and the other partitions have all that it had for them.
func (s *Session) Scrub(ctx context.Context) *problem.Problem {
	var sent, delivered uint64
	var sweep partition.Sweep
	for more := s.Range().Width() > 0; more; {
		var worked time.Duration
		if p := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
			began := time.Now()
			more = p.Sweep(&sweep)
			_, sent = s.term.Replica.State.Outbox()
			worked = time.Since(began)
			return nil
		}); p != nil {
			return p
		}
		s.sleep(2 * worked)
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	if !s.until(func() bool {
		s.do(func(*partition.Partition) { delivered, _ = s.term.Replica.State.Outbox() })
		return delivered >= sent || ctx.Err() != nil
	}) {
		return s.unavailable()
	}
	if delivered < sent {
		return problem.New(problem.Unavailable, "unavailable", "its mail for other partitions has not been delivered")
	}
	return s.Barrier(ctx)
}

// Checkpoint writes a checkpoint that holds all that is committed. The journal is trimmed to it a beat later.
func (s *Session) Checkpoint() (none entry.Checkpoint, _ *problem.Problem) {
	if !s.until(s.term.Replica.HasShed) {
		return none, s.unavailable()
	}
	var err error
	select {
	case done := <-s.forced:
		err = <-done
	case <-s.running.Done():
	}
	switch {
	case s.running.Err() != nil:
		return none, s.unavailable()
	case err != nil:
		return none, problem.New(problem.Unavailable, "unavailable", "its checkpoint failed: %v", err)
	}
	return s.term.Replica.Progress().Checkpoint, nil
}

// awaitBeat is the checkpoint loop's rest, in which it writes those that are asked for.
func (s *Session) awaitBeat() (running bool) {
	for {
		done := make(chan error, 1)
		select {
		case <-s.running.Done():
			return false
		case <-time.After(replica.Beat):
			return true
		case s.forced <- done:
		}
		err := s.term.Replica.RoomForCopy()
		if err == nil {
			err = s.writeCheckpoint()
		}
		if errors.As(err, new(state.Failure)) {
			s.Fail(err)
		}
		done <- err
	}
}
