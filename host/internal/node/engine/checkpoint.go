package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// checkpointRetry is the pause after a checkpoint that failed.
const checkpointRetry = 10 * time.Second

// checkpointLoop keeps the journal bounded. A checkpoint is written when the tail
// outweighs the last, so its cost for each command does not grow with the data.
func (s *Session) checkpointLoop() {
	r := s.term.Replica
	for s.awaitBeat() {
		last := r.Progress().Checkpoint
		var err error
		switch first, _, bytes := r.Stream.Extent(); {
		case first < last.Mark.Seq: // A beat after the checkpoint, so that standbys have passed that point.
			err = s.trimInSteps(last.Mark.Seq)
		case first > last.Mark.Seq+1 && r.HasShed(): // The journal has lost its start to damage, so only the state has that.
			err = s.writeCheckpoint(false)
		case r.HasShed():
			var due bool
			if due, err = s.checkpointDue(last, bytes); due {
				err = s.writeCheckpoint(false)
			}
		}
		switch {
		case err == nil || s.running.Err() != nil:
		case errors.As(err, new(state.Failure)):
			s.Fail(err)
		default:
			r.Logger.Warn("the journal cannot be trimmed yet, and grows", "cause", err)
			s.sleep(checkpointRetry)
		}
	}
}

// trimInSteps leaves the journal to appends for as long as each step took.
func (s *Session) trimInSteps(keep uint64) error {
	stream := s.term.Replica.Stream
	for {
		began, next := time.Now(), stream.StepTowards(keep)
		err := s.trim(next)
		if first, _, _ := stream.Extent(); err != nil || next == keep || first < next || !s.sleep(time.Since(began)) {
			return err
		}
	}
}

func (s *Session) checkpointDue(last entry.Checkpoint, journalBytes uint64) (bool, error) {
	r := s.term.Replica
	tail, first := journalBytes-min(journalBytes, last.Size), r.Half && last.Of == 0 // Until then a half needs its parent's journal.
	if !first && tail <= max(last.Size/4, s.engine.CheckpointAfter) {
		return false, nil
	}
	// A topic's messages are no smaller in a checkpoint, so one gains nothing while they are most of the journal.
	var kept uint64
	if s.do(func(p *partition.Partition) { kept = p.TopicBytes() }); !first && journalBytes < 2*kept {
		return false, nil
	}
	size := r.Disk.Size()
	if !first {
		size = min(size, journalBytes)
	}
	free, err := disk.Free(r.Dir)
	if err == nil && free < size {
		err = fmt.Errorf("a checkpoint could fill the disk; free %d bytes at least", size-free)
	}
	// On a disk that is filling up it comes early, while it still fits.
	return err == nil && (first || tail > last.Size || free < 3*size), err
}

func (s *Session) sleep(length time.Duration) (running bool) {
	return nudge.Sleep(s.running, length, nil)
}

func (s *Session) writeCheckpoint(tight bool) error {
	r := s.term.Replica
	var position uint64
	store := func(segment *entry.Segment) error {
		return s.Do(s.running, func(p *partition.Partition) *problem.Problem {
			position = p.Note(segment)
			return nil
		}).Err()
	}
	// An empty segment gives the checkpoint a position of its own, at the journal's end.
	if err := store(new(entry.Segment)); err != nil {
		return err
	}
	s.endGeneration()
	if !s.until(func() bool { return r.HasWritten(position) }) {
		return nil
	}
	whole, err := r.Checkpoint(s.running, tight, store)
	if err == nil {
		s.do(func(*partition.Partition) { s.checkpoint = whole })
		s.commitDue.Send()
		s.until(func() bool { return r.Progress().Checkpoint == *whole })
	}
	return err
}

// until reports whether done came true while the session ran.
func (s *Session) until(done func() bool) bool {
	for !done() {
		if !s.sleep(replica.Beat / 50) {
			return false
		}
	}
	return true
}
