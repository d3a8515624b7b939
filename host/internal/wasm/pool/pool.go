// Package pool runs one version of a type's jobs on a few Wasm instances.
//
// An instance is too heavy to give each actor one, so each keeps the decoded
// states of the actors that it ran last. That is only a cache: any instance can
// be lost at any time, and its actors are loaded again from their history.
package pool

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

// Config is what a pool needs. The pool holds no lock while it calls any of it.
type Config struct {
	// Borrow is called when a job needs the module, which the pool gives back once it is idle.
	Borrow   func() (_ *sandbox.Module, giveBack func(), _ error)
	History  turn.History
	Counters *metrics.Type
	Budget   *Budget // Nil for a pool that is closed once its work is done.
	// Done takes back jobs that have their outcomes. It must not keep the slice.
	Done func([]*turn.Job)
	// Fail reports an error that is the host's. Some jobs then never come back.
	Fail func(error)
}

// Pool is safe for concurrent use.
type Pool struct {
	Config
	cores int

	moduleMu sync.Mutex
	module   *sandbox.Module
	giveBack func()
	users    int // The lanes that are alive.

	mu     sync.Mutex
	shared []*lane
	// In these each job gets a fresh instance, so its failure is its own. Those that
	// ran out of fuel take long, and have lanes apart.
	solo, slow []*lane
	hungry     map[string]bool // Handlers that ran out of fuel last time. Replaced, never changed.
	snapshots  *lane
	residents  map[abi.Address]*resident
	closing    bool
	lanes      sync.WaitGroup

	balancer  *time.Timer
	balancing bool
	beat      int64 // Counts the balancer's rounds; the pool's only clock.
}

// New returns a pool that starts no instance until it has work.
func New(cfg Config) *Pool {
	p := &Pool{Config: cfg, cores: runtime.GOMAXPROCS(0), residents: map[abi.Address]*resident{}}
	p.snapshots = p.newLane(snapshotLane)
	// Half the cores, so that guests which spin cannot take them all.
	for range max(1, p.cores/2) {
		p.solo, p.slow = append(p.solo, p.newLane(soloLane)), append(p.slow, p.newLane(soloLane))
	}
	return p
}

// Submit queues a job. An actor may have one at a time, besides a snapshot.
func (p *Pool) Submit(job *turn.Job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if job.Kind == abi.OpSnapshot {
		p.snapshots.push(job)
		return
	}
	var l *lane
	if r := p.residents[job.Actor]; r != nil {
		l = r.lane
	} else {
		l = p.place()
	}
	if l.push(job); l.load() > 1 {
		p.balanceSoon()
	}
}

// Close hands back the jobs that have not started, with no outcome, waits for the others and frees everything.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closing = true
	var unrun []*turn.Job
	for _, l := range slices.Concat(p.shared, p.solo, p.slow, []*lane{p.snapshots}) {
		for _, w := range l.queue {
			w.job.Outcome = turn.Outcome{}
			unrun = append(unrun, w.job)
		}
		l.queue = nil
		l.wake.Send()
	}
	p.mu.Unlock()
	p.Done(unrun)
	p.lanes.Wait()
	p.addUsers(0)
}

func (p *Pool) compiled() (_ *sandbox.Module, err error) {
	p.moduleMu.Lock()
	defer p.moduleMu.Unlock()
	if p.module == nil {
		p.module, p.giveBack, err = p.Borrow()
	}
	return p.module, err
}

// addUsers frees the module when it has none: its code is several times the size of its file.
func (p *Pool) addUsers(n int) {
	p.moduleMu.Lock()
	defer p.moduleMu.Unlock()
	if p.users += n; p.users == 0 && p.module != nil {
		p.giveBack()
		p.module = nil
	}
}
