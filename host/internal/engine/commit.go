package engine

import (
	"errors"
	"runtime"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// maxUnwritten is how many generations may wait for Pebble before commits wait too.
	maxUnwritten = 2
	// saveEvery bounds how much of the journal a quiet host replays after a crash.
	saveEvery = 2 * time.Second
	// flushPatience is how long a shutdown waits for a flush that only speeds the next start.
	flushPatience = 10 * time.Second
	// maxSpare is the largest buffer that is kept for the next commit.
	maxSpare = 4 << 20
)

// generation is committed changes, with the journal's end after them.
type generation struct {
	*state.Generation
	mark record.Mark
}

// commitLoop is the only way out of the partition.
func (s *session) commitLoop() {
	defer close(s.generations)
	var c partition.Commit
	for {
		select {
		case <-s.halted:
			return
		case <-s.commitDue:
		}
		// An append costs as much as several commands, so let those that are
		// ready to run join this one. With none, this returns at once.
		runtime.Gosched()
		taken := false
		s.do(func(p *partition.Partition) {
			if taken = p.CommitDue() || s.sealSoon; taken {
				c, s.sealSoon = p.TakeCommit(c, s.sealSoon), false
				s.room.Broadcast()
			}
		})
		if !taken {
			continue
		}
		mark, err := s.log.Append(c.Entries)
		if err != nil {
			s.fail(err)
			return
		}
		s.release(&c)
		if c.Generation != nil {
			s.generations <- generation{c.Generation, mark}
			c.Generation = nil
		}
		if cap(c.Entries) > maxSpare {
			c.Entries = nil
		}
	}
}

func (s *session) release(c *partition.Commit) {
	for _, t := range c.Tickets {
		t.Release()
	}
	for _, check := range c.CheckBacks {
		s.checkBack(check)
	}
}

// fail halts the session with an error that outranks a shutdown under way, which must then save nothing.
func (s *session) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.haltLocked(err); errors.Is(s.err, errClosed) {
		s.unsaved = err
	}
}

// writeLoop carries committed generations to Pebble.
func (s *session) writeLoop() {
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	var err error
	for unflushed, quiet := false, false; ; {
		select {
		case g, open := <-s.generations:
			if !open {
				return
			}
			if err == nil { // Or the disk would have a gap.
				err, unflushed = s.write(g), true
			}
		case <-ticker.C:
			s.do(func(*partition.Partition) {
				s.disk.Refresh()
				quiet = !s.state.Changed()
				s.sealSoon = !quiet
			})
			nudge(s.commitDue)
			// Under load Pebble flushes by itself, in larger and cheaper pieces.
			if err == nil && unflushed && quiet {
				_, err = s.disk.Flush()
				unflushed = false
			}
		}
		if err != nil {
			s.fail(err)
		}
	}
}

func (s *session) write(g generation) error {
	if err := s.disk.Write(g.Generation, g.mark); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disk.Refresh()
	s.state.Written()
	return nil
}

// saveAll stores the last commit and the whole state, once nothing else is running.
func (s *session) saveAll() error {
	if s.unsaved != nil {
		return s.unsaved
	}
	c := s.partition.TakeCommit(partition.Commit{}, true)
	mark, err := s.log.Append(c.Entries)
	if err == nil && c.Generation != nil {
		err = s.write(generation{c.Generation, mark})
	}
	if err != nil {
		return err
	}
	flushed, err := s.disk.Flush()
	if err == nil {
		select {
		case <-flushed:
		case <-time.After(flushPatience):
		}
	}
	return err
}
