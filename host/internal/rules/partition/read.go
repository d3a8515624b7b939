package partition

import (
	"slices"
	"sort"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/state"
)

// Read asks for an actor's state, or for a query's result. It runs between two
// turns, ahead of any mail, so it works while the actor is stuck or stopped.
type Read struct {
	Ticket
	Actor abi.Address
	Query string // Empty for the state.
	Args  []byte
	Seq   uint64 // Part of the answer.
	Past
}

// Past asks for the state as it was: after a number of events, or else at a time.
type Past struct {
	Events *uint64
	Time   *int64
}

// Read takes a read of an actor whose type is deployed.
func (p *Partition) Read(r *Read) {
	if a := p.state.Actor(r.Actor); r.Query == "" && (a == nil || a.Seq == 0) {
		p.answer(&r.Ticket, nil, noEvents(r.Actor))
	} else if refusal := p.goBack(r, a); refusal != nil {
		p.answer(&r.Ticket, nil, refusal)
	} else if act := p.active[r.Actor]; act != nil {
		act.reads = append(act.reads, r)
	} else {
		p.startRead(r, nil)
	}
}

// goBack turns a read's time into a number of events, and checks that.
func (p *Partition) goBack(r *Read, a *state.Actor) *problem.Problem {
	if r.Time == nil && r.Events == nil {
		return nil
	}
	first := p.state.FirstKept(a)
	if r.Time != nil {
		r.Events = new(first - 1 + uint64(sort.Search(int(a.Seq+1-first), func(n int) (later bool) {
			p.state.Events(a.Incarnation, first+uint64(n), first+uint64(n), func(e *state.Event) bool {
				later = e.Time > *r.Time
				return false
			})
			return later
		})))
	}
	switch {
	case first > 1 && (*r.Events < a.Snapshot.Seq || r.Time != nil && *r.Events < first):
		return problem.New(problem.NotFound, turn.CodeTrimmed,
			"keep_events has trimmed the history of %s, so its earliest state is its snapshot, after %d events", r.Actor, a.Snapshot.Seq)
	case *r.Events == 0:
		return problem.New(problem.NotFound, "unknown_actor", "%s had stored no events by then; its /events say when it began", r.Actor)
	case *r.Events > a.Seq:
		return problem.New(problem.NotFound, "unknown_seq", "%s has only %d events", r.Actor, a.Seq)
	}
	return nil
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
	p.enqueue(r.Actor.Type, p.active[r.Actor], &r.Ticket)
	job := p.newJob(kind, p.codeOf(r.Actor), r.Actor, p.state.Actor(r.Actor))
	if job.Query, job.Args = r.Query, r.Args; r.Events != nil {
		job.Past.Seq = min(job.Past.Seq, *r.Events)
	}
}

func (p *Partition) finishRead(act *activity, job *turn.Job) {
	switch r := act.read; {
	case r.answered:
	case p.outdated(job) || p.orphaned(job):
		act.reads = slices.Insert(act.reads, 0, r)
	default:
		r.Seq = job.Past.Seq
		p.answer(&r.Ticket, job.Result.Data, job.Problem)
	}
}
