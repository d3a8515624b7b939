package engine

import (
	"errors"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// maxUnwritten is how many generations may wait for Pebble before commits wait too.
	maxUnwritten = 2
	// Each beat ends a generation. Pebble is flushed when a beat passes with no
	// change, or after flushBeats; that bounds what a start after a crash replays.
	beat       = time.Second
	flushBeats = 5
	// burst is how many bytes of entries make it worth giving memory back when they end.
	burst = 2 << 20
	// restBeats is when that is done again: JetStream keeps its buffers for ten seconds.
	restBeats = 12
	// flushPatience is how long a shutdown waits for a flush that only speeds the next start.
	flushPatience = 10 * time.Second
)

// generation is committed changes, with the journal's end after them.
type generation struct {
	*state.Generation
	mark record.Mark
}

// upkeep is what writeLoop remembers from beat to beat.
type upkeep struct {
	unflushed int   // Beats since the oldest write that is not flushed, plus one.
	committed int64 // At the last beat.
	rested    int64 // The same, when memory was last given back.
	calm      int   // Beats in a row with little to do.
}

// writeLoop carries committed generations to Pebble.
func (s *session) writeLoop() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	var u upkeep
	var err error
	for {
		select {
		case g, open := <-s.generations:
			if !open {
				return
			}
			if err == nil { // Or the disk would have a gap.
				err, u.unflushed = s.write(g), max(u.unflushed, 1)
			}
		case <-ticker.C:
			if err == nil {
				err = errors.Join(s.keepUp(&u), s.disk.Damage())
			}
		}
		if err != nil {
			s.fail(err)
		}
	}
}

func (s *session) keepUp(u *upkeep) (err error) {
	before := u.committed
	s.do(func(*partition.Partition) {
		s.disk.Refresh()
		s.sealSoon, u.committed = s.state.Changed(), s.committed
	})
	nudge(s.commitDue)
	if u.unflushed > 0 {
		if u.unflushed++; u.committed == before || u.unflushed > flushBeats {
			_, err = s.disk.Flush()
			u.unflushed = 0
		}
	}
	if u.calm++; u.committed-before > burst/100 {
		u.calm = 0
	}
	if u.committed-u.rested > burst && (u.calm == 3 || u.calm == restBeats) {
		s.disk.DropCache()
		runtime.GC() // Pooled buffers survive one collection.
		debug.FreeOSMemory()
	}
	if u.calm == restBeats {
		u.rested = u.committed
	}
	return err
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
