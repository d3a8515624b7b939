package inmem

import (
	"errors"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
)

// Guest is one native instance of a behaviour. A result with no status means that it died.
type Guest func(*abi.Op) abi.Result

// Run implements [turn.Guest].
func (g Guest) Run(calls []turn.Call, results []abi.Result) ([]abi.Result, *problem.Problem) {
	for i := range calls {
		res := g(&calls[i].Op)
		if res.Status == 0 {
			return results, problem.New(problem.Failed, "trap", "the instance died")
		}
		results = append(results, res)
	}
	return results, nil
}

// Pool runs the jobs of one version of a type, in an instance that keeps its actors' states.
type Pool struct {
	newGuest  func() Guest
	history   history
	shared    *turn.Runner
	residents map[abi.Address]*resident
}

type resident struct {
	handle           uint32
	loaded           bool
	incarnation, seq uint64
}

// NewPool returns a pool whose actors are the owner's.
func (o *Owner) NewPool(newGuest func() Guest) *Pool {
	p := &Pool{newGuest: newGuest, history: history{o.State}}
	p.Lose()
	return p
}

func (p *Pool) fresh() *turn.Runner { return &turn.Runner{Guest: p.newGuest(), History: p.history} }

// Lose replaces the instance with one that holds no state.
func (p *Pool) Lose() { p.shared, p.residents = p.fresh(), map[abi.Address]*resident{} }

// Evict drops an actor's state, if the instance holds it.
func (p *Pool) Evict(actor abi.Address) {
	if r := p.residents[actor]; r != nil {
		r.loaded = false
		p.shared.Drop(r.handle)
	}
}

// Run gives each job its outcome.
func (p *Pool) Run(jobs []*turn.Job) {
	var batch []*turn.Job
	for _, job := range jobs {
		if job.Kind == abi.OpSnapshot { // It is folded afresh, never copied from a live state.
			p.runAlone(job)
		} else {
			batch = append(batch, job)
		}
	}
	for {
		for _, job := range batch {
			p.admit(job)
		}
		death, died := errors.AsType[*turn.Death](p.shared.Run(batch)) // This history never fails.
		if !died {
			break
		}
		p.Lose()
		if i := slices.Index(batch, death.Culprit); i >= 0 {
			p.runAlone(batch[i])
			batch = slices.Delete(batch, i, i+1)
		}
	}
	for _, job := range batch {
		r := p.residents[job.Actor]
		r.loaded, r.incarnation, r.seq = job.Kept, job.Past.Incarnation, job.Past.Seq+job.Events
	}
}

func (p *Pool) admit(job *turn.Job) {
	r := p.residents[job.Actor]
	if r == nil {
		r = &resident{handle: uint32(len(p.residents))}
		p.residents[job.Actor] = r
	}
	job.Handle = r.handle
	job.Warm = r.loaded && r.seq == job.Past.Seq && (r.seq == 0 || r.incarnation == job.Past.Incarnation)
}

func (p *Pool) runAlone(job *turn.Job) {
	job.Handle, job.Warm = 0, false
	_ = p.fresh().Run([]*turn.Job{job}) // A death is now the job's own failure, or leaves it to run again.
}
