package partition

import (
	"cmp"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Request is a message from outside. A tell's ticket is answered when it is
// accepted, and an ask's when it has its outcome.
type Request struct {
	Ticket
	Message entry.Message
	// Delay, in milliseconds, or At schedules a tell.
	Delay, At int64
	// Refusal is the answer, unless the request repeats one that was accepted
	// before a deploy made it invalid.
	Refusal *problem.Problem
	// Resent marks a request that an earlier owner may have accepted. It gets
	// the outcome that is stored under its id, whatever that is.
	Resent bool
	// Next is the same caller's next request to the same actor. It is held until
	// this one is accepted and, if an ask, has had its turn; so if this one
	// must be sent again, Next has not overtaken it.
	Next *Request

	// Claim is for a keyed message to a topic. If that is another partition's, the sender has made it there.
	Claim *Claim

	// ReplyRoom, unless it is nil, is the bytes that are left for its caller's large replies.
	// One that does not fit is not handed out, and Left says how to claim it.
	ReplyRoom *int
	Left      *LeftReply

	stalled int64 // Its share of Partition.stalled.
	outside bool  // It waits at its type's door.
}

// Callers that are likely to wait long may together weigh only so much, so that
// stuck actors cannot use up the host's room for everybody else's requests.
const (
	MaxStalled  = 64 << 20
	deepMailbox = 16 << 10
)

// Submit takes a request and those that follow it.
func (p *Partition) Submit(r *Request) {
	if r.Resent {
		p.refuseOvertaken(r)
	}
	if !p.keepsOut(r) {
		p.submit(r)
		p.settle()
	}
}

func (p *Partition) submit(r *Request) {
	m := &r.Message
	if r.Claim != nil && r.Refusal == nil && p.Range.Has(r.Claim.ID.Slot()) {
		r.Refusal = p.Claim(r.Claim)
	}
	first := p.earlier(r)
	if first != nil && (r.Resent || !freesItsKey(first)) {
		p.repeat(r, first)
		return
	}
	if refusal := p.refusal(r); refusal != nil {
		p.respond(r, nil, refusal)
		return
	}
	if a := p.state.Actor(m.To); m.Asked && a != nil && (a.Mailbox.Count > deepMailbox || p.failedHead(m.To) != nil) && !p.stall(r) {
		return
	}
	if first != nil { // Not before now, so that a refusal leaves it to be looked up.
		p.emit(&entry.Forget{ID: first.ID})
	}
	p.admitTrace(&m.Trace)
	due := r.At
	if r.Delay > 0 {
		due = p.now + r.Delay + 1 // The clock has lost the part of a millisecond that has passed.
	}
	switch m.Time = p.now; {
	case m.Hold != nil:
		m.Place, m.Due, m.Hold.NotBefore = entry.Prepared, p.now+m.Hold.Every, due
	case due > p.now:
		m.Place, m.Due = entry.Scheduled, due
	default:
		m.Place = entry.Queued
	}
	if m.Asked {
		p.callers[m.ID] = append(p.callers[m.ID], r)
	} else {
		p.respond(r, nil, nil)
	}
	p.accept(m)
}

// earlier returns the message that r repeats, if that is still known.
func (p *Partition) earlier(r *Request) *state.Message {
	m := &r.Message
	if m.Key == "" {
		if r.Resent {
			return p.state.Message(m.ID)
		}
		return nil
	}
	first := p.state.Keyed(m.To, m.ID)
	if first != nil && p.expired(first) {
		p.emit(&entry.Forget{ID: first.ID})
		return nil
	}
	return first
}

func freesItsKey(m *state.Message) bool { return m.Place.Over() && m.Outcome.Status == problem.Failed }

func (p *Partition) repeat(r *Request, first *state.Message) {
	m := &r.Message
	switch {
	case first.Fingerprint != m.Fingerprint || first.Command != m.Command:
		p.respond(r, nil, problem.New(problem.Conflict, "key_reused",
			"the idempotency key %q was used for another request to %s (a %q); repeat that request exactly, or use a new key",
			m.Key, m.To, first.Command))
	case !m.Asked:
		p.respond(r, nil, nil)
	case first.Place.Answered():
		p.respond(r, first.Outcome.Reply, problemOf(&first.Message))
	case p.stall(r):
		p.callers[m.ID] = append(p.callers[m.ID], r)
		if first.Place != entry.Queued {
			p.proceed(r)
		}
	}
}

// stall makes room for an ask that will wait long, with those held behind it, or else refuses it.
func (p *Partition) stall(r *Request) bool {
	var weight int64
	for held := r; held != nil; held = held.Next {
		weight += held.Weight
	}
	if p.stalled+weight > cmp.Or(p.Stalled, MaxStalled) {
		p.respond(r, nil, p.unlessKept(r, problem.New(problem.Overloaded, "overloaded",
			"too many callers already wait for actors that are stuck or far behind, as %s is; try again later, or tell instead of asking", r.Message.To)))
		return false
	}
	r.stalled, p.stalled = weight, p.stalled+weight
	return true
}

func (p *Partition) refusal(r *Request) *problem.Problem {
	if r.Refusal != nil {
		return r.Refusal
	}
	to := r.Message.To
	a, t := p.state.Actor(to), p.catalog.Types[to.Type]
	switch {
	case a == nil:
		return nil
	case r.Message.Asked && a.Life != entry.Running:
		return stoppedProblem(to, a)
	case t != nil && a.Mailbox.Count >= t.Settings.MaxMailbox:
		return problem.New(problem.Overloaded, "mailbox_full",
			"%s has %d messages waiting, which is its type's max_mailbox; try again later, and see its /mailbox for why", to, a.Mailbox.Count)
	}
	return nil
}

// Abandon answers an ask whose caller will wait no longer. Its message stays where it is.
func (p *Partition) Abandon(r *Request) {
	if p.enter(r); r.answered {
		return
	}
	id := r.Message.ID
	if p.callers[id] = slices.DeleteFunc(p.callers[id], func(c *Request) bool { return c == r }); len(p.callers[id]) == 0 {
		delete(p.callers, id)
	}
	p.respond(r, nil, unanswered(r))
}

func unanswered(r *Request) *problem.Problem {
	late := problem.New(problem.Unknown, "timeout",
		"%s has not answered in time; the message is kept, so repeat it with the same idempotency key or look up its message_id", r.Message.To)
	late.MessageID = r.Message.ID.String()
	return late
}

func (p *Partition) respond(r *Request, reply []byte, failure *problem.Problem) {
	p.answer(&r.Ticket, r.carry(reply), failure)
	p.stalled -= r.stalled
	if !failure.Unsettled() {
		p.proceed(r)
		return
	}
	for next := r.Next; next != nil; next = next.Next {
		p.answer(&next.Ticket, nil, p.unlessKept(next, NotAfter(failure)))
	}
}

// NotAfter refuses a request because an earlier one to its actor may have to be sent again.
func NotAfter(earlier *problem.Problem) *problem.Problem {
	status := earlier.Status
	if status == problem.Unknown {
		status = problem.Unavailable // This one is known not to be accepted.
	}
	return &problem.Problem{Status: status, Code: "earlier_line_unsettled",
		Detail: "not accepted, to keep the order: an earlier line for this actor got " + earlier.Code + "; send both again"}
}

func (p *Partition) proceed(r *Request) {
	if r.Next != nil {
		p.ready, r.Next = append(p.ready, r.Next), nil
	}
}

// problemOf is how a caller hears of a message's outcome, or nil for a reply.
func problemOf(m *entry.Message) *problem.Problem {
	if m.Outcome.Status == problem.OK {
		return nil
	}
	return &problem.Problem{Status: int(m.Outcome.Status), Code: m.Outcome.Code, Detail: m.Outcome.Detail, MessageID: m.ID.String()}
}
