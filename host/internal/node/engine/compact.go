package engine

import (
	"context"
	"errors"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Scrub returns once the partition's rows hold nothing that was erased or had expired when it
// was called, and the other partitions have all that it had for them.
func (s *Session) Scrub(ctx context.Context) *problem.Problem {
	var run partition.Scrubbing
	for more, movedAt := true, time.Now(); more; {
		var worked time.Duration
		// Each step waits for its commit, or they could outrun the journal.
		if p := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
			began := time.Now()
			more = p.Scrub(&run)
			worked = time.Since(began)
			return nil
		}); p != nil {
			return p
		}
		switch {
		case ctx.Err() != nil:
			return problem.From(ctx.Err())
		case !run.Waiting:
			s.sleep(restFactor * worked)
			movedAt = time.Now()
		case time.Since(movedAt) > DefaultTimeout:
			return problem.New(problem.Unavailable, "unavailable", "other partitions do not take its mail")
		default:
			s.sleep(replica.Beat / 100)
		}
	}
	return nil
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
			err = s.writeCheckpoint(true)
		}
		if errors.As(err, new(state.Failure)) {
			s.Fail(err)
		}
		done <- err
	}
}
