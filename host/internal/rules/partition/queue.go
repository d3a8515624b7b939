package partition

// A type is overloaded when callers' jobs keep queueing for its instances: at
// standingLooks looks in a row, there are more than it finishes in queueMillis.
// An actor has one job at most, so its own mailbox is no part of that queue.
const (
	queueMillis   = 1000
	lookMillis    = 500
	standingLooks = 4
	// So many callers may always wait, however slow the behaviour or the machine.
	fewCallers = 256
	// So many commands of a batch count as one caller.
	linesPerCaller = 64
)

// queue counts a type's jobs that callers wait for, and the asks at its door. It is looked at only when
// a job ends, so a pause of any length is one look.
type queue struct {
	jobs  int
	lines int // The same, each counting its caller's share of linesPerCaller.

	lookedAt      int64
	joined, ended int // Since then.
	room          int // The jobs that would end in queueMillis.
	standing      int // Looks in a row that found too many.
	full          bool
}

// beyond reports whether the queue is longer than 1/part of its limit.
func (q *queue) beyond(part int) bool {
	return q.jobs*part > q.room && q.lines*part > fewCallers*linesPerCaller
}

func (q *queue) overloaded() bool { return q.standing >= standingLooks }

func (q *queue) look(now int64) {
	q.room = int(int64(q.ended) * queueMillis / (now - q.lookedAt))
	switch draining := 2*q.joined < q.ended; {
	case q.overloaded():
	case q.beyond(1) && !draining:
		q.standing++
	default:
		q.standing = 0
	}
	q.lookedAt, q.joined, q.ended = now, 0, 0
}

func (q *queue) add(jobs, lines int) {
	q.jobs, q.lines, q.joined = q.jobs+jobs, q.lines+lines, q.joined+jobs
}

func (t *Ticket) lines() int { return max(linesPerCaller/t.Together, 1) }

// enqueue counts a job that t waits for.
func (p *Partition) enqueue(typ string, act *activity, t *Ticket) {
	if t.Together == 0 {
		return
	}
	l := p.load(typ)
	if act.lines = t.lines(); act.read == nil { // Reads pass the door by, so a flood of them would keep it shut.
		l.door.turn(p.now)
		l.door.inside++
		act.period = l.door.period
	}
	l.queue.add(1, act.lines)
	p.announce(typ, &l.queue)
}

func (p *Partition) dequeue(typ string, l *load, act *activity) {
	if act.read == nil && act.period == l.door.period {
		l.door.inside--
	}
	q := &l.queue
	q.jobs, q.lines, q.ended = q.jobs-1, q.lines-act.lines, q.ended+1
	if p.now >= q.lookedAt+lookMillis {
		q.look(p.now)
	}
	if !q.beyond(2) { // Refusals hold it at the limit, so the flood has passed.
		q.standing = 0
	}
	p.announce(typ, q)
}

func (p *Partition) announce(typ string, q *queue) {
	if full := q.overloaded() && q.beyond(1); full != q.full && p.Full != nil {
		q.full = full
		p.Full(typ, full)
	}
}
