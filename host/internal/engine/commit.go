package engine

import (
	"errors"
	"runtime"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
)

// maxSpare is the largest buffer that is kept for the next commit.
const maxSpare = 4 << 20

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
		var types *catalog.Catalog
		s.do(func(p *partition.Partition) {
			if p.CommitDue() || s.sealSoon {
				c, s.sealSoon = p.TakeCommit(c, s.sealSoon), false
				types, s.committed = p.Catalog(), s.committed+int64(len(c.Entries))
				s.room.Broadcast()
			}
		})
		if types == nil {
			continue
		}
		mark, err := s.log.Append(c.Entries)
		if err != nil {
			s.fail(err)
			return
		}
		s.catalog.Store(types)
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
		s.admitted.Add(-t.Weight)
		t.Release()
	}
	for _, m := range c.DeadLetters {
		s.warn("a message is a dead letter", "message_id", m.ID.String(), "actor", m.To.String(), "command", m.Command, "code", m.Code)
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
