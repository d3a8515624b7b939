package partition

import (
	"cmp"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// maxStash bounds an actor's stash, all of which is offered again after each event.
	maxStash      = 10_000
	maxStashBytes = 32 << 20
	// deferMillis is how long a reply may be owed, unless the behaviour says otherwise.
	deferMillis = 24 * 60 * 60 * 1000
)

// outdated reports whether a job must run again: it came back with no outcome,
// or a deploy has replaced the code that ran it.
func (p *Partition) outdated(job *turn.Job) bool {
	return job.Problem == nil && job.Result.Status == 0 || p.codeOf(job.Actor).Version != job.Type.Version
}

func (p *Partition) finishTurn(job *turn.Job) {
	a := p.state.Actor(job.Actor)
	head := p.state.Head(a)
	// While the guest ran, the message may have been cancelled or the actor
	// stopped. Then the turn never happened.
	if head == nil || head.ID != job.Message.ID || head.Time != job.Message.Time || head.Fingerprint != job.Message.Fingerprint ||
		a.Life != entry.Running || a.Incarnation != job.Past.Incarnation || a.Seq != job.Past.Seq || p.outdated(job) {
		return
	}
	m := &p.scratch.handled
	*m = head.Message
	m.Module = job.Type.Version
	if !p.catalog.Feeds && slices.ContainsFunc(job.Result.Effects, func(e abi.Effect) bool { return e.Kind >= abi.EffectPublish }) {
		job.Problem = problem.New(problem.Failed, turn.CodeInvalidEffect, "%s", p.catalog.NeedFeeds().Detail)
	}
	p.load(job.Actor.Type).score(job)
	if m.Trace != nil {
		m.Trace = p.traceTurn(m, job)
		p.cause = m.Trace
	}
	switch failure := job.Problem; {
	case failure == nil && job.Result.Status == abi.StatusStashed:
		p.stash(a, m, job.Result.Expiry)
	case failure == nil:
		p.carryOut(a, m, job)
	case failure.Status == problem.Failed && !m.Asked:
		p.supervise(m, outcomeOf(failure))
	default:
		p.refuse(m, outcomeOf(failure))
	}
}

// carryOut stores a decision: its events, the end of its message, then its other effects in order.
func (p *Partition) carryOut(a *state.Actor, m *entry.Message, job *turn.Job) {
	effects := job.Result.Effects
	var deferred int64
	m.Caused = nil
	for i := range effects {
		switch e := &effects[i]; e.Kind {
		case abi.EffectEmit:
			p.scratch.event = entry.Event{
				Actor: m.To, Incarnation: a.Incarnation, Seq: a.Seq + 1, Module: m.Module, Time: job.Time, Name: e.Name, Data: e.Data, Trace: m.Trace,
			}
			p.emit(&p.scratch.event)
		case abi.EffectDeferReply:
			deferred = cmp.Or(max(e.Delay, 0), deferMillis)
		default:
			m.Caused = p.mintFor(m.Caused, m.To, e)
		}
	}
	if deferred > 0 {
		to := relocate(m, entry.Deferred, p.now+deferred)
		to.Outcome, to.Trace = entry.Outcome{}, m.Trace
		p.setAside(m, to)
	} else {
		p.conclude(m, entry.Done, entry.Outcome{Status: problem.OK, Reply: job.Result.Data})
	}
	if job.Events > 0 {
		p.stir(m.To)
		p.grown(m.To.Type)
		p.unstash(a)
	}
	cause := causer{p: p, job: job, ids: m.Caused}
	for i := range effects {
		cause.effect(&effects[i])
	}
	if slices.ContainsFunc(effects, func(e abi.Effect) bool { return e.Kind == abi.EffectStop }) {
		p.end(m.To)
	}
}

func (p *Partition) stash(a *state.Actor, m *entry.Message, expiry int64) {
	if a.Stash.Count >= maxStash || a.Stash.Bytes+uint64(len(m.Body)) > maxStashBytes {
		p.conclude(m, entry.Dead, conflict("stash_full", "%s stashed it, but a stash holds at most %d messages and %d MiB",
			m.To, maxStash, maxStashBytes>>20))
		return
	}
	m.Expires = cmp.Or(m.Expires, p.now+expiry)
	m.Attempts, m.Outcome = 0, entry.Outcome{}
	p.setAside(m, relocate(m, entry.Stashed, max(m.Expires, p.now)))
}

// unstash puts the stash back before the other mail, in its order.
func (p *Partition) unstash(a *state.Actor) {
	for _, m := range slices.Backward(p.state.Stashed(a)) {
		to := relocate(&m.Message, entry.Queued, 0)
		to.Front = true
		p.move(&m.Message, to)
	}
}
