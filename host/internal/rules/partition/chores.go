package partition

import "math"

// Chores are the background work on feeds and on retention. Each takes a bounded step, and asks for the next.

const (
	// choreRoom is the size of the open commit at which chores wait for it to be taken.
	choreRoom = 2 << 20
	// upkeepPause is the time between two steps of retention, while none has more to do.
	upkeepPause = 1000
)

type chores struct {
	next, upkeep int64
	filling      map[string]bool      // The types whose feeds lack older events.
	forwarding   map[*subscriber]bool // The actor sinks that may be behind.
	topic        string               // Where the sweep over topics goes on.
	tallies      int64                // None that expires is older.
	graves       uint64               // None is of an earlier incarnation.
	pace         pace
	blanking     *blanking
}

const noGraves = math.MaxUint64

func (c *chores) add(due int64) { c.next = min(c.next, due) }

// hasFeeds is false for the control journal, and while a host of the cluster could not read them.
func (p *Partition) hasFeeds() bool { return p.catalog.Feeds && p.Range.Width() > 0 }

func (p *Partition) doChores() {
	c := &p.chores
	switch {
	case p.now < c.next:
		return
	case !p.hasFeeds():
		c.next = math.MaxInt64
		return
	case p.entries.Len() > choreRoom:
		c.next = p.now + 1
		return
	}
	c.next = math.MaxInt64
	p.fillFeeds()
	p.forward()
	p.removeGently()
	if p.now >= c.upkeep {
		p.findStale()
		if c.upkeep = p.now + upkeepPause; p.trimTopics(&c.topic) || p.expireTallies() {
			c.upkeep = p.now + 1
		}
	}
	c.add(c.upkeep)
}

// Removing rows has no hurry, so after each step it rests some times as long as that took, up to a limit.
const restFactor, longestRest = 3, 500

// pace learns how long a step took from the time of the next tick, which it asks for at once.
type pace struct{ began, until int64 }

func (p *Partition) removeGently() {
	c := &p.chores
	if c.pace.began != 0 {
		c.pace = pace{until: p.now + min(restFactor*(p.now-c.pace.began), longestRest) + 1}
	}
	if p.now < c.pace.until {
		c.add(c.pace.until)
		return
	}
	position := p.state.Position()
	p.reviewTypes()
	if more := p.sweepGraves() || p.blankFeeds(); more || p.state.Position() != position {
		c.pace.began = p.now
		c.add(p.now)
	}
}
