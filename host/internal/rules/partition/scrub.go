package partition

import (
	"maps"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// minStale is how many of a feed's items must be gone before it is blanked unasked. Half of all must be too, so a walk pays for itself.
const minStale = 4096

// blanking is a walk through a feed that blanks the items which are gone, or are the other half's after a split.
type blanking struct {
	feed           string
	at, end, marks uint64
	leading        bool // All before at are blank.
}

func (p *Partition) newBlanking(name string) *blanking {
	f, _ := p.state.Feed(name)
	b := &blanking{feed: name, end: p.state.Unmixed(&f)}
	if !strings.HasPrefix(name, entry.Topics) {
		b.marks, b.leading = p.state.Stale(name).Marked, true
	}
	return b
}

func (p *Partition) blank(b *blanking) (more bool) {
	before, _ := p.state.Feed(b.feed)
	e, blanks := &entry.Blank{Feed: b.feed}, before.First
	if b.at = max(b.at, before.First); b.at < b.end {
		b.at, _ = p.scan(b.feed, b.at, everything, func(offset uint64, item *state.Item) bool {
			if offset == b.end {
				return false
			}
			gone := !p.has(b.feed, item)
			if gone && item.Only != entry.Nobody {
				e.Add(offset)
			}
			if b.leading = b.leading && gone; b.leading {
				blanks = offset + 1
			}
			return true
		})
	}
	if more = b.at < b.end; !more {
		e.Cleared = b.marks
	}
	if len(e.Runs) > 0 || !more && (before.First > 0 || b.marks > 0) {
		p.emit(e)
	}
	f, _ := p.state.Feed(b.feed)
	p.topicBytes -= before.Added - f.Added
	if blanks = min(blanks, p.floor(b.feed, &f)); blanks > f.First {
		p.emit(&entry.Trim{Feed: b.feed, Before: blanks})
	}
	return more
}

// findStale starts a walk of a feed that is worth one, unless another is under way.
func (p *Partition) findStale() {
	for _, typ := range slices.Sorted(maps.Keys(p.catalog.Types)) {
		f, _ := p.state.Feed(typ)
		if t := p.state.Stale(typ); p.chores.blanking == nil && t.Marked-t.Cleared >= max(minStale, (f.End-f.First)/2) {
			p.chores.blanking = p.newBlanking(typ)
		}
	}
}

// blankFeeds takes a step, and reports whether another is needed.
func (p *Partition) blankFeeds() (more bool) {
	c := &p.chores
	if c.blanking != nil && !p.blank(c.blanking) {
		c.blanking = nil
	}
	return c.blanking != nil
}

// Scrubbing is one run of [Partition.Scrub], which starts from the zero value.
type Scrubbing struct {
	// Waiting says that the last step had to wait for other partitions, so the next need not hurry.
	Waiting bool

	stage    int
	types    []string // Yet to be reviewed.
	review   review
	bucket   uint64
	from     string // The topic or feed to go on with.
	blanking *blanking
	sent     uint64
}

// scrubStages are in order: each may leave work for later ones. Each takes a step, and reports whether another is needed.
var scrubStages = []func(*Partition, *Scrubbing) (more bool){
	func(p *Partition, s *Scrubbing) bool {
		s.types = p.retaining()
		p.fillFeeds() // Until then a feed names the actor that it has come to.
		return len(p.chores.filling) > 0
	},
	(*Partition).scrubActors,
	func(p *Partition, _ *Scrubbing) bool { return p.sweepGraves() },
	(*Partition).scrubMessages,
	func(p *Partition, _ *Scrubbing) bool { return p.expireTallies() },
	func(p *Partition, s *Scrubbing) bool { return p.trimTopics(&s.from) || s.from != "" },
	(*Partition).scrubFeeds,
	func(p *Partition, s *Scrubbing) bool {
		_, s.sent = p.state.Outbox()
		return false
	},
	func(p *Partition, s *Scrubbing) bool {
		p.clearOutbox()
		delivered, _ := p.state.Outbox()
		s.Waiting = !p.HasDelivered(s.sent)
		return delivered < s.sent
	},
}

// Scrub takes a step, and reports whether another is needed. After the last, the partition's own rows hold nothing of
// what was erased or had expired before the first. Those of a split's other half are for [state.Shed] to remove.
func (p *Partition) Scrub(s *Scrubbing) (more bool) {
	if !p.hasFeeds() || s.stage == len(scrubStages) {
		return false
	}
	if !scrubStages[s.stage](p, s) {
		s.stage++
	}
	return s.stage < len(scrubStages)
}

func (p *Partition) scrubActors(s *Scrubbing) (more bool) {
	if len(s.types) == 0 {
		return false
	}
	r := &s.review
	if len(r.due) == 0 {
		p.survey(s.types[0], r)
	}
	if !p.enforce(s.types[0], r) {
		if r.due = nil; r.from == "" { // What a reader has yet to take has not expired.
			s.types = s.types[1:]
		}
	}
	return true
}

func (p *Partition) scrubMessages(s *Scrubbing) (more bool) {
	b := p.state.OldestBucket(s.bucket)
	if b == nil {
		return false
	}
	s.bucket = b.Number + 1
	return p.expireBucket(b)
}

func (p *Partition) scrubFeeds(s *Scrubbing) (more bool) {
	if s.blanking == nil {
		step := p.newStep(topicStep)
		p.state.Feeds("", s.from, func(name string, f *state.Feed) bool {
			if s.from, more = name+"\x00", true; f.First < f.End && (f.First > 0 || p.state.Unmixed(f) > 0) {
				s.blanking = p.newBlanking(name)
			}
			return s.blanking == nil && step.take()
		})
	}
	if s.blanking == nil {
		return more
	}
	if !p.blank(s.blanking) {
		s.blanking = nil
	}
	return true
}
