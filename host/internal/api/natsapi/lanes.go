package natsapi

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/machine"
)

const (
	// maxHeld bounds the weight of the requests that have no answer yet.
	maxHeld = 128 << 20
	// maxUnheard is the part of that for tells with no reply subject. Their senders cannot be told 429, so they are slowed.
	maxUnheard = maxHeld / 4
	// Tells to one actor enter in groups of up to this size.
	groupTells = 1024
	groupBytes = 4 << 20
	// An ask that takes this long is looked up, to let the actor's next message go.
	firstLookUp = 10 * time.Millisecond
	lastLookUp  = time.Second
)

// lanes hands each actor its requests in the order in which they came. Actors do not wait for each other.
type lanes struct {
	requests context.Context
	service  service.Service
	log      *slog.Logger
	warnings *rate.Limiter
	working  sync.WaitGroup
	unheard  atomic.Int64

	mu       sync.Mutex
	waiting  map[abi.Address][]*request // An actor is here while a goroutine works for it.
	held     int64
	draining bool
}

func newLanes(requests context.Context, host service.Service, log *slog.Logger) *lanes {
	return &lanes{requests: requests, service: host, log: log, warnings: rate.NewLimiter(5, 5), waiting: map[abi.Address][]*request{}}
}

// take never waits for room, so that a busy host answers 429 and does not drop requests.
func (l *lanes) take(caller *access.Caller, m *nats.Msg) {
	if m.Reply != "" && !natssink.IsInbox(m.Reply) { // Or a client could make the host publish on a sink's subject.
		l.warn(m, "its reply subject does not start with _INBOX")
		return
	}
	r, p := parse(m)
	if p = cmp.Or(l.service.Holds(l.requests, caller), p); p == nil {
		p = l.admit(caller, r)
	}
	if p != nil {
		l.refuse(m, p)
	}
}

func (l *lanes) admit(caller *access.Caller, r *request) *problem.Problem {
	if p := l.service.Admit(caller, &r.Command); p != nil {
		return p
	}
	if p := caller.Enter(); p != nil {
		return p
	}
	r.caller = caller
	p := l.queue(r)
	if p != nil {
		caller.Leave()
	}
	return p
}

func (l *lanes) queue(r *request) *problem.Problem {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.draining:
		return problem.New(problem.Unavailable, "unavailable", "the host is shutting down; nothing was accepted, so send it again")
	case l.held+r.weight() > machine.Scale[int64](maxHeld):
		return problem.New(problem.Overloaded, "overloaded", "too many requests over NATS are waiting; nothing was accepted, so try again shortly")
	}
	earlier, busy := l.waiting[r.To]
	l.waiting[r.To], l.held = append(earlier, r), l.held+r.weight()
	if l.unheard.Add(r.unheard()); !busy {
		l.working.Go(func() { l.work(r.To) })
	}
	return nil
}

func (l *lanes) work(actor abi.Address) {
	for group := l.next(actor); group != nil; group = l.next(actor) {
		if group[0].Tell {
			l.send(group, engine.DefaultTimeout)
		} else {
			l.ask(group[0])
		}
	}
}

// next returns a run of tells, or one ask: a group is answered as a whole, and an ask may take long.
func (l *lanes) next(actor abi.Address) []*request {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := l.waiting[actor]
	if len(waiting) == 0 {
		delete(l.waiting, actor)
		return nil
	}
	n := 1
	for size := 0; waiting[0].Tell && n < min(len(waiting), groupTells) && waiting[n].Tell && size < groupBytes; n++ {
		size += len(waiting[n].Body)
	}
	group := append([]*request(nil), waiting[:n]...)
	clear(waiting[:n])
	l.waiting[actor] = waiting[n:]
	return group
}

// ask returns once r is answered or has its place in the mailbox, since its answer may depend on the actor's next message.
func (l *lanes) ask(r *request) {
	id, answered := r.Identify(l.service.Engine.IDs).MessageID(), make(chan struct{})
	l.working.Go(func() {
		defer close(answered)
		l.send([]*request{r}, r.timeout)
	})
	for pause := firstLookUp; ; pause = min(2*pause, lastLookUp) {
		select {
		case <-answered:
			return
		case <-time.After(pause):
		}
		if !l.followed(r.To) {
			pause = min(pause, 2*firstLookUp)
		} else if m, missing := l.service.Message(l.requests, id); missing == nil && m.Error == nil {
			return // One with an error is an earlier try under the same key.
		}
	}
}

func (l *lanes) followed(actor abi.Address) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting[actor]) > 0
}

func (l *lanes) send(group []*request, timeout time.Duration) {
	commands := make([]*intake.Command, len(group))
	for i, r := range group {
		commands[i] = &r.Command
	}
	var freed int64
	group, answers := l.withThoseBehind(group, l.service.NewBatch(nil, timeout).Send(l.requests, commands))
	for i, answer := range answers {
		r := group[i]
		l.unheard.Add(-r.unheard())
		r.caller.Leave()
		if freed += r.weight(); answer.Problem != nil {
			l.refuse(r.message, answer.Problem)
		} else if r.message.Reply != "" {
			_ = r.message.RespondMsg(replyTo(r, answer)) // A client that hears nothing asks again.
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held -= freed
}

func (l *lanes) refuse(m *nats.Msg, p *problem.Problem) {
	if m.Reply == "" {
		l.warn(m, p.Detail)
	} else {
		_ = m.RespondMsg(refusal(p))
	}
}

func (l *lanes) warn(m *nats.Msg, cause string) {
	if l.warnings.Allow() {
		l.log.Warn("a NATS client's message was refused, and it cannot be told", "subject", m.Subject, "cause", cause)
	}
}

// drain refuses new requests, and waits for the others' answers.
func (l *lanes) drain() {
	l.mu.Lock()
	l.draining = true
	l.mu.Unlock()
	l.working.Wait()
}
