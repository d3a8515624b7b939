package mesh

import (
	"context"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// replyGrace is how long a reply may take beyond its op's time.
const replyGrace = 4 * time.Second

var handlers = map[string]func(context.Context, *engine.Session, []byte) (any, *problem.Problem){}

// call names one term of one owner, so that it cannot take effect behind a try at a later one.
type call struct {
	_         struct{} `cbor:",toarray"`
	Number    uint64
	From      string
	Partition int
	Epoch     uint64
	Op        string
	Timeout   time.Duration
	Question  cbor.RawMessage
}

type reply struct {
	_       struct{} `cbor:",toarray"`
	Number  uint64
	Fate    fate
	Problem *problem.Problem
	Answer  cbor.RawMessage
}

// call sends work to another host. If impatient, it stops waiting once there is a later owner.
func (m *Mesh) call(ctx context.Context, route *Route, slot entry.Slot, c *call, question, answer any, impatient bool) (*problem.Problem, fate) {
	c.Number, c.From, c.Partition, c.Epoch = m.calls.Add(1), m.name, route.ID, route.Epoch
	replies := make(chan *reply, 1)
	m.mu.Lock()
	m.pending[c.Number] = replies
	m.mu.Unlock()
	defer m.claimReply(c.Number)

	var err error
	if c.Question, err = encoding.Marshal(question); err == nil {
		err = m.publish(callSubject(route.Owner), c)
	}
	if err != nil {
		return problem.From(err), answered
	}
	late := time.NewTimer(c.Timeout + replyGrace)
	defer late.Stop()
	for t := m.table.Load(); !t.cutOff(route, slot, impatient); t = m.table.Load() {
		select {
		case <-t.changed:
			continue
		case r := <-replies:
			if r.Fate != answered || r.Problem != nil || m.decode(r.Answer, answer) {
				return r.Problem, r.Fate
			}
		case <-late.C:
		case <-ctx.Done():
		}
		return problem.OutcomeUnknown(), answered
	}
	return nil, lost
}

// cutOff reports whether a reply by that route is no longer worth waiting for.
func (t *table) cutOff(route *Route, slot entry.Slot, impatient bool) bool {
	now := t.routes.At(slot)
	if link, inTouch := t.links[route.Owner]; now == nil || !inTouch || link != route.link {
		return true
	}
	return impatient && now.Owner != "" && (now.ID != route.ID || now.Epoch > route.Epoch)
}

func (m *Mesh) claimReply(number uint64) chan *reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	replies := m.pending[number]
	delete(m.pending, number)
	return replies
}

func (m *Mesh) replied(data []byte) {
	if r := new(reply); m.decode(data, r) {
		if replies := m.claimReply(r.Number); replies != nil {
			replies <- r
		}
	}
}

func (m *Mesh) answer(data []byte) {
	var c call
	if !m.decode(data, &c) {
		return
	}
	r := reply{Number: c.Number, Fate: refused}
	if s, handle := m.session(&c), handlers[c.Op]; handle == nil {
		r.Fate, r.Problem = answered, problem.New(problem.Unavailable, "unavailable", "the host %s runs a release that cannot do this; upgrade it", m.name)
	} else if s != nil {
		var answer any
		answer, r.Problem = handle(context.Background(), s, c.Question)
		r.Fate = fateOf(s, r.Problem)
		r.Answer, _ = encoding.Marshal(answer) // Answers hold only numbers, text and bytes.
	}
	if err := m.publish(replySubject(c.From), &r); err != nil {
		r.Answer, r.Problem = nil, problem.New(problem.Unknown, "outcome_unknown", "the answer could not be passed on from the host %s: %v", m.name, err)
		_ = m.publish(replySubject(c.From), &r) // The caller gives up in time.
	}
}

func (m *Mesh) session(c *call) *engine.Session {
	for _, r := range m.table.Load().routes {
		if r.ID == c.Partition && r.Epoch == c.Epoch {
			return r.session
		}
	}
	return nil
}
