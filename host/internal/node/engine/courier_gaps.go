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

// deliveryGaps spaces out the deliveries of all a host's couriers.
type deliveryGaps struct {
	mu   sync.Mutex
	free time.Time
}

// after returns how long a courier that has just delivered must rest.
func (g *deliveryGaps) after(entries int) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	wait := min(max(g.free.Sub(now), 0), longestGap)
	g.free = now.Add(wait + min(time.Duration(entries)*entryGap, deliveryGap))
	return wait
}
