package engine

import (
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// maxUnwritten is how many generations may wait for Pebble before commits wait too.
const maxUnwritten = 2

// generation is committed changes, with the journal's end after them.
type generation struct {
	*state.Generation
	mark record.Mark
}

// writeLoop carries committed generations to Pebble.
func (s *Session) writeLoop() {
	ticker := time.NewTicker(replica.Beat)
	defer ticker.Stop()
	var err error
	for {
		select {
		case g, open := <-s.generations:
			if !open {
				return
			}
			if err == nil { // Or the disk would have a gap.
				err = s.write(g)
			}
		case <-ticker.C:
			if s.endGeneration(); err == nil {
				err = s.term.Replica.Keep()
			}
		}
		if err != nil {
			s.Fail(err)
		}
	}
}

func (s *Session) endGeneration() {
	s.do(func(*partition.Partition) {
		s.term.Replica.Disk.Refresh()
		if s.sealSoon = s.term.Replica.State.Changed(); s.sealSoon {
			s.commitDue.Send()
		}
	})
}

func (s *Session) write(g generation) error {
	if err := s.term.Replica.Write(g.Generation, g.mark); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.term.Replica.Written()
	return nil
}
