package partition

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// maxCheckBacks is how often the sender of an undecided message is asked.
	maxCheckBacks = 15
	// An endpoint has at most maxChecking questions open. Further ones are put
	// off for up to checkPause milliseconds, and do not count.
	maxChecking = 128
	checkPause  = 2000
)

// CheckBackBody is the question that the sender of a prepared message is asked.
func CheckBackBody(m *entry.Message) []byte {
	// It cannot fail: each part was checked when the message came.
	body, _ := json.Marshal(struct {
		MessageID string         `json:"message_id"`
		Type      string         `json:"type"`
		ID        string         `json:"id"`
		Command   string         `json:"command"`
		Body      jsontext.Value `json:"body"`
		Key       string         `json:"idempotency_key"`
	}{m.ID.String(), m.To.Type, m.To.ID, m.Command, m.Body, m.Key}, jsontext.PreserveRawStrings(true))
	return body
}

func (p *Partition) checkBack(m *entry.Message) {
	if m.Attempts == maxCheckBacks {
		p.conclude(m, entry.Dead, conflict("undecided",
			"it was prepared, and neither committed nor cancelled in %d checks; redrive it to commit it", maxCheckBacks))
		return
	}
	if p.checking[m.Hold.Endpoint] == maxChecking {
		p.move(m, relocate(m, entry.Prepared, p.now+1+p.Rand.Int64N(min(m.Hold.Every, checkPause))))
		return
	}
	to := relocate(m, entry.Prepared, p.now+m.Hold.Every)
	to.Attempts++
	p.move(m, to)
	if _, ok := p.catalog.Endpoints[m.Hold.Endpoint]; ok {
		p.checking[m.Hold.Endpoint]++
		p.open.CheckBacks = append(p.open.CheckBacks, CheckBack{Message: m.ID, Endpoint: m.Hold.Endpoint, Body: CheckBackBody(m), Trace: m.Trace})
	} else if checker := m.Hold.Actor; !checker.IsZero() {
		p.sendMail(&entry.Message{
			ID: p.IDs.Mint(checker), To: checker, Command: m.Hold.Command, Body: CheckBackBody(m), Time: p.now,
			Sender: m.To, Cause: new(m.ID), ReplyTo: new(m.ID), Trace: m.Trace, Progress: entry.Progress{Place: entry.Queued, Asked: true},
		})
	}
}

// Decide takes an endpoint's answer to a [CheckBack], or nil if it gave none.
func (p *Partition) Decide(check CheckBack, answer []byte) {
	if p.checking[check.Endpoint]--; p.checking[check.Endpoint] <= 0 {
		delete(p.checking, check.Endpoint)
	}
	p.verdict(check.Message, answer)
	p.settle()
}

// verdict acts on {"decision":"commit"} or {"decision":"cancel"}. Anything else means "ask again".
func (p *Partition) verdict(id entry.ID, answer []byte) {
	var said struct {
		Decision string `json:"decision"`
	}
	m := p.state.Message(id)
	if m == nil || m.Place != entry.Prepared || json.Unmarshal(answer, &said) != nil {
		return
	}
	switch said.Decision {
	case "commit":
		p.release(&m.Message)
	case "cancel":
		p.cancel(&m.Message)
	}
}

// CommitPrepared releases a prepared message. Doing so again changes nothing.
func (p *Partition) CommitPrepared(id entry.ID) *problem.Problem {
	m, missing := p.find(id)
	switch {
	case missing != nil:
		return missing
	case m.Hold == nil:
		return problem.New(problem.Conflict, "not_prepared", "message %s was not sent with prepare=true, so it needs no commit", id)
	case m.Place == entry.Prepared:
		p.release(&m.Message)
	case m.Place == entry.Cancelled, m.Outcome.Code == "undecided":
		return problem.New(problem.Conflict, "not_prepared", "message %s can no longer be committed: %s", id, m.Outcome.Detail)
	}
	return nil
}

func (p *Partition) release(m *entry.Message) {
	to := entry.Move{Progress: entry.Progress{Place: entry.Queued}}
	if m.Hold.NotBefore > p.now {
		to.Place, to.Due = entry.Scheduled, m.Hold.NotBefore
	}
	p.move(m, to)
}
