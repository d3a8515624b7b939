package pool

import (
	"errors"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/internal/yield"
)

const (
	// A batch is as many jobs as the last took this long for, up to maxBatch:
	// enough to share the cost of a call, too few to keep each other waiting.
	batchTime = time.Millisecond
	maxBatch  = 64
	// An unused instance and its residents are kept for idleTime, and a type's
	// first for longer, since losing that one costs the next caller a compilation.
	idleTime      = 10 * time.Second
	firstIdleTime = 15 * time.Minute
	// An instance that has grown past this is not worth keeping that long.
	maxIdleMemory = 8 << 20
	// A lane with work keeps its seat for much longer than it takes to start an instance, which it may lose while it waits for the next.
	seatTime = 300 * time.Millisecond
)

type laneKind uint8

const (
	sharedLane laneKind = iota
	soloLane
	snapshotLane
)

type waiting struct {
	job   *turn.Job
	since int64 // In beats.
}

// A lane is a queue and, while it has work, a goroutine with an instance.
// The pool's lock guards it.
type lane struct {
	pool *Pool
	kind laneKind
	wake nudge.Chan
	rest rest // Guarded by the budget while it lasts.

	queue    []waiting
	running  int
	began    int64     // The beat at which the running batch began.
	alive    bool      // Its goroutine.
	warm     bool      // Its instance.
	seatedAt time.Time // Zero unless it has one of a small machine's seats.
	lodging
}

func (p *Pool) newLane(kind laneKind) *lane {
	return &lane{pool: p, kind: kind, wake: nudge.New()}
}

func (l *lane) load() int { return len(l.queue) + l.running }

func (l *lane) push(job *turn.Job) {
	l.queue = append(l.queue, waiting{job, l.pool.beat})
	switch {
	case !l.alive:
		l.alive = true
		l.pool.lanes.Go(l.work)
	case l.load() == 1:
		l.wake.Send()
	}
}

func (l *lane) work() {
	p := l.pool
	g := &guest{kind: l.kind}
	runner := &turn.Runner{Guest: g, History: p.History}
	p.addUsers(1)
	defer p.addUsers(-1)
	defer g.close()
	idle := time.NewTimer(idleTime)
	defer idle.Stop()

	var batch []*turn.Job
	pacer := yield.Pacer{Meekness: 3}
	for size := 1; ; {
		if batch = l.take(batch[:0], size, g, runner, idle); len(batch) == 0 {
			return
		}
		began := time.Now()
		err := l.run(g, runner, batch)
		if l.kind == sharedLane {
			size = min(max(int(batchTime*time.Duration(len(batch))/(time.Since(began)+1)), 1), 2*size, maxBatch)
		}
		death, died := errors.AsType[*turn.Death](err)
		if err != nil && !died {
			p.Fail(err)
			batch = batch[:0]
		}
		if err != nil || l.kind == soloLane {
			g.close()
		}
		backlog := !slices.ContainsFunc(batch, func(job *turn.Job) bool { return !job.Backlog })
		if done := l.sort(g, batch, death); len(done) > 0 {
			p.Done(done)
		}
		if clear(batch); backlog {
			pacer.Step()
		}
	}
}

// take waits for a batch. It returns none when the lane should end.
func (l *lane) take(batch []*turn.Job, size int, g *guest, runner *turn.Runner, idle *time.Timer) []*turn.Job {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !l.seatedAt.IsZero() && (len(l.queue) == 0 || time.Since(l.seatedAt) > seatTime) {
		l.seatedAt = time.Time{}
		<-seats()
	}
	for seated := !l.seatedAt.IsZero(); !seated; seated = l.takeSeat(g) {
		if !l.await(g, idle) {
			l.alive = false
			return nil
		}
	}
	l.running, l.began = min(size, len(l.queue)), p.beat
	for _, w := range l.queue[:l.running] {
		batch = append(batch, w.job)
	}
	l.queue = slices.Delete(l.queue, 0, l.running)

	if l.kind != sharedLane {
		batch[0].Handle, batch[0].Warm = 0, false
		return batch
	}
	g.hungry = p.hungry
	p.admit(l, batch)
	for _, handle := range l.vacated {
		runner.Drop(handle)
	}
	l.free, l.vacated = append(l.free, l.vacated...), l.vacated[:0]
	return batch
}

// await reports whether work came, letting go of the pool's lock meanwhile and of the instance if none does.
func (l *lane) await(g *guest, idle *time.Timer) bool {
	p := l.pool
	for len(l.queue) == 0 {
		first, wait := l.kind == sharedLane && l == p.shared[0], idleTime
		if first && (g.instance == nil || g.memorySize <= maxIdleMemory) {
			wait = firstIdleTime
		}
		timedOut, dismissed := false, p.closing
		if !dismissed {
			idle.Reset(wait)
			dismissed = l.restUntil(g, func() {
				select {
				case <-l.wake:
				case <-idle.C:
					timedOut = true
				}
			})
		}
		if (timedOut || dismissed) && len(l.queue) == 0 {
			p.evictAll(l)
			g.close()
			if l.warm = false; p.closing || dismissed || !first || wait == firstIdleTime {
				return false
			}
		}
	}
	return true
}

// takeSeat waits for one on a small machine, letting go of the pool's lock, and meanwhile counts as idle. It returns
// false, with no seat, if the lane has lost its work by then.
func (l *lane) takeSeat(g *guest) bool {
	if seats() == nil {
		return true
	}
	select {
	case seats() <- struct{}{}:
		l.seatedAt = time.Now()
		return true
	default:
	}
	p := l.pool
	for seated := false; !seated; {
		dismissed := l.restUntil(g, func() {
			select {
			case seats() <- struct{}{}:
				seated = true
			case <-l.wake:
			}
		})
		if dismissed && !seated {
			p.evictAll(l)
			g.close()
			g.module, l.warm = nil, false
			p.mu.Unlock()
			p.addUsers(-1)
			seats() <- struct{}{}
			p.addUsers(1)
			p.mu.Lock()
			seated = true
		}
	}
	if len(l.queue) == 0 {
		<-seats()
		return false
	}
	l.seatedAt = time.Now()
	return true
}

// restUntil lets go of the pool's lock while it waits, and reports whether the budget wants the lane's memory.
func (l *lane) restUntil(g *guest, wait func()) (dismissed bool) {
	p := l.pool
	if l.rest = (rest{lane: l, module: g.module}); g.instance != nil {
		l.rest.memory = g.instance.MemorySize()
	}
	p.mu.Unlock()
	defer p.mu.Lock()
	p.Budget.begin(&l.rest)
	wait()
	return p.Budget.end(&l.rest)
}

func (l *lane) run(g *guest, runner *turn.Runner, batch []*turn.Job) error {
	p := l.pool
	if g.settings = &batch[0].Type.Settings; g.instance != nil && g.memoryLimit != memoryLimit(g.settings) {
		return &turn.Death{} // Its limit was changed, which takes a new one.
	}
	if g.instance == nil {
		module, err := p.compiled()
		if err != nil {
			return err
		}
		g.start(module)
		p.mu.Lock()
		l.warm, l.began = true, p.beat
		p.mu.Unlock()
	}
	err := runner.Run(batch)
	p.Counters.Fuel.Add(g.takeBurnt())
	return err
}

// sort returns the jobs that are done, and queues the others again.
func (l *lane) sort(g *guest, batch []*turn.Job, death *turn.Death) (done []*turn.Job) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if g.instance == nil {
		p.evictAll(l)
		l.warm = false
	} else if size := g.instance.MemorySize(); size > g.memorySize {
		g.memorySize = size
		l.grew(size, g.memoryLimit)
	}
	l.running = 0
	var again []waiting
	done = batch[:0]
	for _, job := range batch {
		if l.kind == sharedLane && g.instance != nil {
			p.keep(job)
		}
		switch {
		case p.closing:
			job.Outcome = turn.Outcome{}
			done = append(done, job)
		case death != nil && job != death.Culprit:
			again = append(again, waiting{job, p.beat})
		case l.kind == sharedLane && job.Suspect:
			p.isolate(job)
		default:
			if l.kind == soloLane && job.Problem == nil {
				p.setHungry(job, false)
			}
			done = append(done, job)
		}
	}
	if again != nil {
		l.queue = append(again, l.queue...)
	}
	return done
}
