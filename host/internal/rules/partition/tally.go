package partition

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// The names of tallies start with what they are.
const (
	batchTally  = "b" // A part of a batch has been published.
	claimTally  = "c" // The fingerprint of the request under a topic's idempotency key.
	streamTally = "s" // One more than the number of a source's last record.
)

const tallyStep = 1024

func (p *Partition) tally(name string) uint64 {
	t := p.state.Tally(name)
	if t.Time != 0 && t.Time+p.Retention <= p.now {
		return 0
	}
	return t.Number
}

func (p *Partition) expireTallies() (more bool) {
	var due []string
	p.state.ExpiringTallies(p.chores.tallies, func(time int64, name string) bool {
		if p.chores.tallies = time; time+p.Retention > p.now {
			return false
		}
		due = append(due, name)
		return len(due) < tallyStep
	})
	for _, name := range due {
		p.emit(&entry.Tally{Name: name})
	}
	return len(due) == tallyStep
}

// Claim binds an idempotency key of a topic to one request. The topic's messages
// are spread by their own keys, so this is kept apart: in the partition of its ID.
type Claim struct {
	ID          entry.ID
	Key         string
	Fingerprint uint64
}

// Claim refuses a key that was used for another request.
func (p *Partition) Claim(c *Claim) *problem.Problem {
	name, number := claimTally+string(c.ID[:]), c.Fingerprint|1
	switch p.tally(name) {
	case 0:
		p.emit(&entry.Tally{Name: name, Number: number, Expires: true})
	case number:
	default:
		return problem.New(problem.Conflict, "key_reused",
			"the idempotency key %q was used for another request to this topic; repeat that request exactly, or use a new key", c.Key)
	}
	return nil
}

// Arrival is a source's record as a message: to be queued, or a dead letter.
type Arrival struct {
	Number  uint64
	Message entry.Message
}

// Ingest takes all of a stream's records for this range, in order, from a point before which it has had all.
func (p *Partition) Ingest(stream string, arrivals []Arrival) {
	name := streamTally + stream
	had := p.tally(name)
	next := had
	for i := range arrivals {
		if a := &arrivals[i]; a.Number >= next {
			a.Message.Time, next = p.now, a.Number+1
			p.admitTrace(&a.Message.Trace)
			p.accept(&a.Message)
		}
	}
	if next != had {
		p.emit(&entry.Tally{Name: name, Number: next})
	}
}

// HasRoom reports whether so many more messages for a type could all have their turns at once.
func (p *Partition) HasRoom(typ string, messages int) bool {
	l := p.loads[typ]
	return l == nil || !l.behind() && l.out+messages <= maxLoad/2
}
