package engine

import (
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/record"
)

// maxSpare is the largest buffer that is kept for the next commit.
const maxSpare = 4 << 20

// commit is the partition's, with what may be shown once it is durable.
type commit struct {
	partition.Commit
	catalog    *catalog.Catalog
	progress   replica.Progress
	turns      []endedTurn
	checkpoint bool // It is alone in its record, where a restore looks first.
}

// take needs the session's lock.
func (s *Session) take(c *commit, seal bool) {
	c.Commit = s.partition.TakeCommit(c.Commit, seal)
	c.catalog, c.progress = s.partition.Catalog(), s.term.Replica.Measure()
	c.turns, s.turns = s.turns, c.turns[:0]
	s.room.Broadcast()
}

// due does not let news wait for a fuller commit while anybody listens.
func (s *Session) due(p *partition.Partition) bool {
	return p.CommitDue() || p.Stirring() && s.listeners.count.Load() > 0
}

// commitLoop is the only way out of the partition.
func (s *Session) commitLoop() {
	defer close(s.ended)
	defer close(s.generations)
	var c commit
	for last := false; !last; {
		select {
		case <-s.running.Done():
		case <-s.commitDue:
		}
		s.gather() // An append costs as much as several commands.
		var due []*commit
		s.mu.Lock()
		if last = s.err != nil; s.stopping() {
			s.take(&c, true)
			due = append(due, &c)
		}
		s.doLocked(func(p *partition.Partition) {
			if s.due(p) || s.sealSoon || s.checkpoint != nil {
				s.take(&c, s.sealSoon)
				due, s.sealSoon = append(due, &c), false
			}
			if s.checkpoint != nil {
				p.Note(s.checkpoint)
				due, s.checkpoint = append(due, &commit{checkpoint: true}), nil
				s.take(due[1], false)
			}
		})
		s.mu.Unlock()
		for _, c := range due {
			if err := s.store(c); err != nil {
				s.Fail(err)
				return
			}
		}
	}
}

func (s *Session) append(c *commit) (record.Mark, error) {
	switch {
	case c.checkpoint:
		return s.term.Log.AppendCheckpoint(s.appending, c.Entries)
	case len(c.Entries) == 0 && len(c.Tickets) > 0: // Or a deposed owner would answer from what it remembers.
		return s.term.Log.Barrier(s.appending)
	}
	return s.term.Log.Append(s.appending, c.Entries)
}

func (s *Session) store(c *commit) error {
	began := time.Now()
	mark, err := s.append(c)
	if err != nil {
		return err
	}
	s.count(c, time.Since(began))
	if size := int64(len(c.Entries)); s.engine.committed.Add(size)%growthStep < size {
		s.engine.Grown.Send()
	}
	r := s.term.Replica
	changed := s.catalog.Swap(c.catalog) != c.catalog || r.Progress().Configured != c.progress.Configured || c.checkpoint
	c.progress.Closed = false // Not before the disk has all of it, for the halves to copy.
	if r.Publish(c.progress, mark); changed {
		s.term.Changed()
		s.configured.Send()
	}
	s.release(&c.Commit)
	if c.Generation != nil {
		s.generations <- generation{c.Generation, mark}
		c.Generation = nil
	}
	if cap(c.Entries) > maxSpare {
		c.Entries = nil
	}
	return nil
}

func (s *Session) release(c *partition.Commit) {
	s.durable.Store(c.Position)
	s.listeners.wake(c.Stirred)
	for _, span := range c.Spans {
		s.engine.Tracer.Export(span)
	}
	for _, actor := range c.Erased {
		s.Logs().Forget(actor)
	}
	for _, t := range c.Tickets {
		t.Release()
	}
	if s.sent.Swap(c.Sent) != c.Sent {
		s.Posted.Send()
	}
	for _, m := range c.DeadLetters {
		s.engine.warn("a message is a dead letter", "message_id", m.ID.String(), "actor", m.To.String(), "command", m.Command, "code", m.Code)
	}
	for _, check := range c.CheckBacks {
		s.checkBack(check)
	}
	for _, f := range c.Fetches {
		s.fetch(f)
	}
}
