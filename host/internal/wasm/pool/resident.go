package pool

import (
	"container/list"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
)

// These bound the states in one instance, all of which a guest's garbage collector must trace.
// Only actors that come back take it past the first, so a stream of new ones keeps it small.
const (
	usualResidents = 4096
	maxResidents   = 16384
)

// A resident is an actor whose state an instance holds. An actor is resident in
// one lane at most, so a turn that was run but never stored leaves no twin
// behind: its sequence number is ahead, and the state is loaded again.
type resident struct {
	actor            abi.Address
	lane             *lane
	handle           uint32
	loaded           bool
	incarnation, seq uint64
	weight           uint64
	recency          *list.Element
}

// lodging is a lane's residents. The pool's lock guards it.
type lodging struct {
	byRecency list.List // Of *resident, the latest first.
	weight    uint64
	maxWeight uint64   // Zero until the instance's memory shows that there must be one.
	vacated   []uint32 // Handles whose states the guest still holds.
	free      []uint32
	handles   uint32
}

// admit gives each job of a batch its handle, passivating the least recently used to make room.
func (p *Pool) admit(l *lane, batch []*turn.Job) {
	for i, job := range batch {
		r := p.residents[job.Actor]
		if r != nil && r.lane != l {
			p.evict(r)
			r = nil
		}
		if r == nil {
			full := maxResidents
			if job.Past.Seq == 0 {
				full = max(usualResidents, l.byRecency.Len())
			}
			for n := l.byRecency.Len(); n > i && (n >= full || l.maxWeight > 0 && l.weight > l.maxWeight); n-- {
				p.evict(l.byRecency.Back().Value.(*resident))
			}
			r = &resident{actor: job.Actor, lane: l, handle: l.handle()}
			r.recency = l.byRecency.PushFront(r)
			p.residents[job.Actor] = r
			p.Counters.Activations.Add(1)
		}
		l.byRecency.MoveToFront(r.recency)
		l.weight += job.Past.LoadCost - r.weight
		r.weight = job.Past.LoadCost
		job.Handle = r.handle
		job.Warm = r.loaded && r.seq == job.Past.Seq && (r.seq == 0 || r.incarnation == job.Past.Incarnation)
	}
}

func (g *lodging) handle() (h uint32) {
	for _, from := range []*[]uint32{&g.vacated, &g.free} {
		if n := len(*from); n > 0 {
			h, *from = (*from)[n-1], (*from)[:n-1]
			return h
		}
	}
	g.handles++
	return g.handles - 1
}

// keep notes what a finished job left in its handle.
func (p *Pool) keep(job *turn.Job) {
	if r := p.residents[job.Actor]; job.Kept {
		r.loaded, r.incarnation, r.seq = true, job.Past.Incarnation, job.Past.Seq+job.Events
	} else {
		p.evict(r)
	}
}

func (p *Pool) evict(r *resident) {
	p.Counters.Passivations.Add(1)
	delete(p.residents, r.actor)
	r.lane.byRecency.Remove(r.recency)
	r.lane.weight -= r.weight
	r.lane.vacated = append(r.lane.vacated, r.handle)
}

// evictAll forgets the residents of an instance that is gone.
func (p *Pool) evictAll(l *lane) {
	for e := l.byRecency.Front(); e != nil; e = e.Next() {
		delete(p.residents, e.Value.(*resident).actor)
	}
	p.Counters.Passivations.Add(uint64(l.byRecency.Len()))
	l.lodging = lodging{}
}

// grew is told when an instance's memory has grown. Past a quarter of the
// limit, it holds fewer residents from then on, leaving room for their turns.
func (g *lodging) grew(size, limit int64) {
	if size > limit/4 {
		g.maxWeight = max(g.weight*3/4, uint64(limit/32))
	}
}
