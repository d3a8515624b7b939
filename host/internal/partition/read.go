package partition

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/turn"
)

// Read asks for an actor's state, or for a query's result. It runs between two
// turns, ahead of any mail, so it works while the actor is stuck or stopped.
type Read struct {
	Ticket
	Actor abi.Address
	Query string // Empty for the state.
	Args  []byte
	Seq   uint64 // Part of the answer.
}

// Read takes a read of an actor whose type is deployed.
func (p *Partition) Read(r *Read) {
	if a := p.state.Actor(r.Actor); r.Query == "" && (a == nil || a.Seq == 0) {
		p.answer(&r.Ticket, nil, noEvents(r.Actor))
	} else if act := p.active[r.Actor]; act != nil {
		act.reads = append(act.reads, r)
	} else {
		p.startRead(r, nil)
	}
}

func noEvents(actor abi.Address) *problem.Problem {
	return problem.New(problem.NotFound, "unknown_actor", "%s has stored no events yet; send it a command first", actor)
}

// AbandonRead answers a read whose caller will wait no longer.
func (p *Partition) AbandonRead(r *Read) {
	if r.answered {
		return
	}
	act := p.active[r.Actor]
	act.reads = slices.DeleteFunc(act.reads, func(waiting *Read) bool { return waiting == r })
	p.answer(&r.Ticket, nil, problem.New(problem.Unknown, "timeout", "%s was too busy to be read in time; try again", r.Actor))
}

func (p *Partition) startRead(r *Read, waiting []*Read) {
	kind := abi.OpQuery
	if r.Query == "" {
		kind = abi.OpState
	}
	p.active[r.Actor] = &activity{read: r, reads: waiting}
	job := p.newJob(kind, p.catalog.Types[r.Actor.Type], r.Actor, p.state.Actor(r.Actor))
	job.Query, job.Args = r.Query, r.Args
}

func (p *Partition) finishRead(act *activity, job *turn.Job) {
	switch r := act.read; {
	case r.answered:
	case p.outdated(job):
		act.reads = slices.Insert(act.reads, 0, r)
	default:
		r.Seq = job.Past.Seq
		p.answer(&r.Ticket, job.Result.Data, job.Problem)
	}
}
