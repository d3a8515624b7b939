package partition

import (
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// A type has a bounded load of turns out, so a backlog spread over millions of
// actors stays on disk. An actor that wakes starts at once while the load is
// under half; otherwise a sweep over the actors with mail reaches it in turn.
const (
	maxLoad = 2048
	// loadUnit is the size of body that counts as one more turn.
	loadUnit = 32 << 10
	// sweepStep is how many actors a sweep looks at in one go, and sweepPause
	// how many turns must end before the next.
	sweepStep  = 4096
	sweepPause = 256
	// backlogMillis is how long mail that no caller waits for must have been queued to count as a backlog.
	backlogMillis = 2000
)

// activity exists while an actor has a job out.
type activity struct {
	read   *Read // That the job is for, if it is not a turn.
	reads  []*Read
	load   int   // Its share of its type's.
	lines  int   // Its share of its type's queue, if a caller waits for it.
	period int64 // Of its type's door, in that case.
	began  int64 // As in a span, if the turn gets one.
}

type load struct {
	out       int
	ended     int // Turns since the last sweep.
	sweptAt   int64
	missed    bool // An actor may be waiting before the cursor.
	sweeping  bool
	cursor    string
	scores    map[uint32]*Score // By version.
	snapshots map[string]bool   // The actors that have one under way.
	shy       map[string]bool   // Some whose last one failed.
	shyUntil  int64
	review    review
	queue     queue
	door      door
}

func (l *load) behind() bool { return l.missed || l.sweeping }

func (p *Partition) load(typ string) *load {
	l := p.loads[typ]
	if l == nil {
		l = &load{snapshots: map[string]bool{}, shy: map[string]bool{}, scores: map[uint32]*Score{}}
		p.loads[typ] = l
	}
	return l
}

func loadOf(m *entry.Message) int { return 1 + m.Size()/loadUnit }

// TakeJobs returns the jobs to run, valid until the next call of any method.
// Each must come back to [Partition.Finish], with its outcome.
func (p *Partition) TakeJobs() []*turn.Job {
	jobs := p.jobs
	p.jobs = p.jobs[:0]
	return jobs
}

// wake starts the actor's next turn, if it can have one.
func (p *Partition) wake(address abi.Address) { p.start(address, maxLoad/2) }

func (p *Partition) start(address abi.Address, limit int) {
	t := p.codeOf(address)
	if t == nil && !strings.HasPrefix(address.Type, entry.Endpoints) || p.active[address] != nil {
		return
	}
	a := p.state.Actor(address)
	if a == nil || a.Life != entry.Running {
		return
	}
	head := p.state.Head(a)
	if head == nil || head.Due != 0 && (t == nil || head.Module == t.Version) {
		return
	} else if t == nil {
		p.startFetch(address, head, limit)
		return
	}
	act := new(activity)
	// Callers are bounded already, and however many they are must leave room for the other mail.
	switch l, callers := p.load(address.Type), p.callers[head.ID]; {
	case callers != nil:
		p.enqueue(address.Type, act, &callers[0].Ticket)
	case l.out >= limit:
		l.missed = true
		return
	default:
		act.load = loadOf(&head.Message)
		l.out += act.load
	}
	if p.Tracer.Records(head.Trace) {
		act.began = p.Tracer.Now()
	}
	p.active[address] = act
	job := p.newJob(abi.OpDecide, t, address, a)
	job.Message, job.Backlog = &head.Message, act.load > 0 && p.now-head.Moved > backlogMillis
}

func (p *Partition) newJob(kind abi.OpKind, t *catalog.Type, address abi.Address, a *state.Actor) *turn.Job {
	job := p.jobFor(kind, t, address, a)
	p.jobs = append(p.jobs, job)
	return job
}

func (p *Partition) jobFor(kind abi.OpKind, t *catalog.Type, address abi.Address, a *state.Actor) *turn.Job {
	job := &turn.Job{Kind: kind, Type: t, Actor: address, Time: p.now, Seed: p.Rand.Uint64()}
	if a != nil {
		job.Past = turn.Past{Incarnation: a.Incarnation, Seq: a.Seq, Weight: a.Weight, LoadCost: a.Weight}
		if _, loads := t.Loads(a.Snapshot.Format); loads {
			job.Past.LoadCost = a.Snapshot.Size + a.Weight - a.Snapshot.Weight
		}
		if a.Parent != nil {
			job.Parent = a.Parent.Actor
		}
	}
	return job
}

// Finish takes a job back.
func (p *Partition) Finish(job *turn.Job) {
	if job.Kind == abi.OpSnapshot {
		p.finishSnapshot(job)
		return
	}
	act, l := p.active[job.Actor], p.load(job.Actor.Type)
	if act.lines > 0 {
		p.dequeue(job.Actor.Type, l, act)
	}
	if act.read != nil {
		p.finishRead(act, job)
	} else {
		l.out -= act.load
		l.ended++
		p.finishTurn(job)
		p.cause = nil
	}
	p.considerSnapshot(job)
	p.settle()

	// Reads and turns alternate, so that neither can starve the other.
	reads := act.reads
	delete(p.active, job.Actor)
	if act.read != nil || len(reads) == 0 {
		p.wake(job.Actor)
	}
	if next := p.active[job.Actor]; next != nil {
		next.reads = reads
	} else if len(reads) > 0 {
		p.startRead(reads[0], reads[1:])
	}
	p.letIn(l)
	if l.behind() && (l.out == 0 || l.out <= maxLoad/2 && l.ended >= sweepPause) {
		p.catchUp(job.Actor.Type)
	}
}

// catchUp takes the next step of a sweep over a type's actors that have mail.
func (p *Partition) catchUp(typ string) {
	l := p.load(typ)
	if !l.sweeping {
		l.sweeping, l.missed, l.cursor = true, false, ""
	}
	l.ended, l.sweptAt = 0, p.now
	step, reachedEnd := p.newStep(sweepStep), true
	p.state.Busy(typ, l.cursor, func(id string) bool {
		if !step.take() || l.out >= maxLoad {
			l.cursor, reachedEnd = id, false
			return false
		}
		p.start(abi.Address{Type: typ, ID: id}, maxLoad)
		return true
	})
	l.sweeping = !reachedEnd
	if l.behind() && l.out == 0 {
		p.alarms.add(p.now) // No turn will end and take the next step.
	}
}
