package engine

import (
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
)

// tickLoop is the partition's clock.
func (s *Session) tickLoop() {
	// The wall clock can jump while a timer sleeps.
	const longestSleep = time.Second
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-s.running.Done():
			return
		case <-timer.C:
		case <-s.tickDue:
		}
		var next int64
		s.mu.Lock()
		s.awaitRoom()
		s.doLocked(func(p *partition.Partition) {
			p.Tick()
			next = p.NextTick()
			s.tickAt = next
		})
		s.mu.Unlock()
		timer.Reset(min(time.UnixMilli(next).Sub(s.engine.Now()), longestSleep))
	}
}
