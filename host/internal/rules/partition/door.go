package partition

import "cmp"

// An ask that waited long for an instance would be written to the disk and read
// back, and its actor passivated between two turns, so a crowd would slow the
// host down. A type therefore takes in only so many at a time, and the others
// wait at its door, where they have no rows. Jobs stop counting after a period,
// so that slow ones do not keep it shut.
const (
	doorJobs   = 256
	doorMillis = 250
)

type door struct {
	waiting []*Request // Oldest first, with some that have gone in by themselves.
	period  int64
	inside  int // Callers' jobs that began in it and are still out.
}

func (d *door) turn(now int64) {
	if period := now / doorMillis; period != d.period {
		d.period, d.inside = period, 0
	}
}

func (d *door) nextPeriodAt() int64 { return (d.period + 1) * doorMillis }

func (p *Partition) isOpen(d *door) bool {
	d.turn(p.now)
	return d.inside < cmp.Or(p.Door, doorJobs)
}

// keepsOut reports whether it has made r wait.
func (p *Partition) keepsOut(r *Request) bool {
	typ := r.Message.To.Type
	l := p.loads[typ]
	if l == nil || !r.Message.Asked || r.Resent || r.Together == 0 || p.isOpen(&l.door) && len(l.door.waiting) == 0 {
		return false
	}
	r.outside, l.door.waiting = true, append(l.door.waiting, r)
	l.queue.add(1, r.lines())
	p.announce(typ, &l.queue)
	p.alarms.add(l.door.nextPeriodAt())
	return true
}

// letIn submits the asks that there is room for.
func (p *Partition) letIn(l *load) {
	d := &l.door
	for len(d.waiting) > 0 && p.isOpen(d) {
		r := d.waiting[0]
		d.waiting[0], d.waiting = nil, d.waiting[1:]
		p.enter(r)
	}
	if len(d.waiting) > 0 {
		p.alarms.add(d.nextPeriodAt())
	}
}

// enter submits r if it is still at the door.
func (p *Partition) enter(r *Request) {
	if !r.outside {
		return
	}
	typ := r.Message.To.Type
	q := &p.load(typ).queue
	r.outside = false
	q.add(-1, -r.lines())
	p.submit(r)
	p.settle()
	p.announce(typ, q)
}
