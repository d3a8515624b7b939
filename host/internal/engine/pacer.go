package engine

import (
	"sync"
	"time"
)

// deliveryGap is the host's time for each delivery that is not full. One costs as much
// as hundreds of entries, so while many sinks are busy each makes fewer and larger ones.
const (
	deliveryGap = time.Millisecond
	longestGap  = 100 * deliveryGap
)

type pacer struct {
	mu   sync.Mutex
	free time.Time
}

// wait returns how long a courier that has just delivered must rest.
func (p *pacer) wait() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	wait := min(max(p.free.Sub(now), 0), longestGap)
	p.free = now.Add(wait + deliveryGap)
	return wait
}
