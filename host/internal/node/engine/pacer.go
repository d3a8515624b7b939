package engine

import (
	"sync"
	"time"
)

// A delivery costs as much as hundreds of entries, so while many sinks are busy each makes fewer and larger
// ones. One that is not full takes up to deliveryGap of the host's time: less if it is small, as when little happens.
const (
	deliveryGap = time.Millisecond
	entryGap    = deliveryGap / 20
	longestGap  = 100 * deliveryGap
)

type pacer struct {
	mu   sync.Mutex
	free time.Time
}

// wait returns how long a courier that has just delivered must rest.
func (p *pacer) wait(entries int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	wait := min(max(p.free.Sub(now), 0), longestGap)
	p.free = now.Add(wait + min(time.Duration(entries)*entryGap, deliveryGap))
	return wait
}
