package pool

import (
	"slices"
	"time"
)

const (
	beatLength = 10 * time.Millisecond
	// stallBeats is how long a lane may spend on one batch before its queue goes elsewhere.
	stallBeats = 5
	// A job moves once it has waited longer than loading its actor elsewhere would take.
	moveBeats      = 2
	loadCostOfBeat = 100 << 10
)

func (p *Pool) stalled(l *lane) bool { return l.running > 0 && l.warm && p.beat-l.began >= stallBeats }

func leastLoaded(lanes []*lane) *lane {
	return slices.MinFunc(lanes, func(a, b *lane) int { return a.load() - b.load() })
}

// place picks the lane for an actor that has none. There is one for each core
// that is needed, and up to as many again to stand in for stalled ones.
func (p *Pool) place() *lane {
	var best *lane
	moving := 0
	for _, l := range p.shared {
		if moving < p.cores && !p.stalled(l) {
			if moving++; best == nil || l.load() < best.load() {
				best = l
			}
		}
	}
	if (best == nil || best.load() > 0 && moving < p.cores) && len(p.shared) < 2*p.cores {
		best = p.newLane(sharedLane)
		p.shared = append(p.shared, best)
	}
	if best == nil {
		return leastLoaded(p.shared)
	}
	return best
}

func (p *Pool) balanceSoon() {
	switch {
	case p.balancing:
	case p.balancer == nil:
		p.balancer = time.AfterFunc(beatLength, p.balance)
	default:
		p.balancer.Reset(beatLength)
	}
	p.balancing = true
}

// balance moves jobs that have waited to lanes with less to do, so that a slow
// turn holds up no neighbour, and actors that came one by one use all the cores.
func (p *Pool) balance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.beat++
	p.balancing = false
	if p.closing {
		return
	}
	for _, l := range p.shared {
		if len(l.queue) > 0 {
			p.relieve(l)
			p.balanceSoon()
		}
	}
}

func (p *Pool) relieve(from *lane) {
	stalled, to := p.stalled(from), p.place()
	if to == from || p.stalled(to) || !stalled && to.load() > 0 {
		return
	}
	from.queue = slices.DeleteFunc(from.queue, func(w waiting) bool {
		move := p.beat-w.since >= moveBeats+int64(w.job.Past.LoadCost/loadCostOfBeat) &&
			(stalled || 2*to.load() < from.load())
		if move {
			to.push(w.job)
		}
		return move
	})
}
