package partition

import (
	"cmp"
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
)

// askMillis is how long an actor's ask waits, unless the behaviour says otherwise.
const askMillis = 30_000

// The names of an actor's pending messages start with what they are.
const (
	timerPrefix = "t"
	watchPrefix = "w"
	askPrefix   = "a"
)

// mintFor appends the ids of the messages that an effect makes, in the order
// that [causer.effect] uses them.
func (p *Partition) mintFor(ids []entry.ID, self abi.Address, e *abi.Effect) []entry.ID {
	switch e.Kind {
	case abi.EffectTell:
		return append(ids, p.IDs.Mint(e.To))
	case abi.EffectAsk:
		return append(ids, p.IDs.Mint(e.To), p.IDs.Mint(self))
	case abi.EffectPublish:
		return append(ids, p.IDs.Mint(topicOf(e)))
	case abi.EffectFetch:
		answer := p.IDs.Mint(self)
		return append(ids, p.IDs.Mint(fetcher(e, answer)), answer)
	case abi.EffectStartTimer, abi.EffectWatch:
		return append(ids, p.IDs.Mint(self))
	}
	return ids
}

// causer carries out the effects of one turn.
type causer struct {
	p     *Partition
	job   *turn.Job
	ids   []entry.ID
	cause *entry.ID
}

func (c *causer) effect(e *abi.Effect) {
	p, self := c.p, c.job.Actor
	switch e.Kind {
	case abi.EffectTell:
		c.tell(c.message(e.To, e.Name, e.Data), e.Delay)
	case abi.EffectPublish:
		c.tell(c.message(topicOf(e), Publish, e.Data), e.Delay)
	case abi.EffectAsk:
		c.ask(e)
	case abi.EffectFetch:
		e.To = fetcher(e, c.ids[1])
		c.ask(e)
	case abi.EffectStartTimer:
		c.startTimer(e)
	case abi.EffectCancelTimer:
		p.forgetNamed(self, timerPrefix+e.Key)
	case abi.EffectReply:
		p.reply(self, e)
	case abi.EffectSpawn:
		p.spawn(e.To, &entry.Parent{Actor: self, Command: e.Then, Body: e.ThenData})
	case abi.EffectDirect:
		p.send(signal{Kind: entry.SignalDirect, From: self, To: e.To, Directive: e.Directive})
	case abi.EffectWatch:
		notice := c.notice(e, entry.Awaiting, 0)
		notice.Name = watchPrefix + e.To.String()
		p.forgetNamed(self, notice.Name)
		p.accept(notice)
		p.send(signal{Kind: entry.SignalWatch, From: self, To: e.To, Held: notice.ID})
	case abi.EffectUnwatch:
		p.forgetNamed(self, watchPrefix+e.To.String())
		p.send(signal{Kind: entry.SignalUnwatch, From: self, To: e.To})
	}
}

func topicOf(e *abi.Effect) abi.Address { return abi.Address{Type: entry.Topics + e.Name, ID: e.Key} }

func (c *causer) tell(m *entry.Message, delay int64) {
	if delay > 0 {
		m.Place, m.Due = entry.Scheduled, c.after(delay)
	}
	c.p.sendMail(m)
}

// after counts from the time that the guest was given.
func (c *causer) after(delay int64) int64 { return max(c.job.Time+delay, c.p.now) }

func (c *causer) message(to abi.Address, command string, body []byte) *entry.Message {
	if c.cause == nil {
		c.cause = new(c.job.Message.ID)
	}
	m := &entry.Message{
		ID: c.ids[0], To: to, Command: command, Body: body, Time: c.p.now,
		Sender: c.job.Actor, Cause: c.cause, Trace: c.p.cause, Progress: entry.Progress{Place: entry.Queued},
	}
	c.ids = c.ids[1:]
	return m
}

// notice is the Then command that the actor holds until there is news of e.To.
func (c *causer) notice(e *abi.Effect, place entry.Place, due int64) *entry.Message {
	m := c.message(c.job.Actor, e.Then, e.ThenData)
	m.Sender, m.Place, m.Due, m.CheckedBy = e.To, place, due, c.job.Type.Version
	return m
}

// ask schedules the time-out as a message, which an answer in time rewrites
// and releases. Being one message, only one of the two can be delivered.
func (c *causer) ask(e *abi.Effect) {
	wait := cmp.Or(max(e.Delay, 0), askMillis)
	question := c.message(e.To, e.Name, e.Data)
	answer := c.notice(e, entry.Scheduled, c.after(wait))
	answer.Notice = &abi.Notice{
		Kind: abi.NoticeAnswer, Code: "timeout", Detail: fmt.Sprintf("%s did not answer %q within %d ms", e.To, e.Name, wait),
	}
	answer.Name = askPrefix + string(answer.ID[8:]) // Only so that the actor's open asks can be listed.
	question.Asked, question.ReplyTo = true, new(answer.ID)
	if e.Kind == abi.EffectFetch {
		question.Expires = answer.Due
		answer.Notice.Detail = fmt.Sprintf("the endpoint %s did not answer %.200q within %d ms", e.Key, e.Name, wait)
	}
	c.p.accept(answer)
	c.p.sendMail(question)
}

func (c *causer) startTimer(e *abi.Effect) {
	m := c.message(c.job.Actor, e.Name, e.Data)
	m.Name, m.CheckedBy = timerPrefix+e.Key, c.job.Type.Version
	m.Timer = &entry.Timer{At: c.job.Time + max(e.Delay, 0), Every: e.Every, Cron: e.Cron, Zone: e.Zone}
	if e.Cron != "" {
		m.Timer.At = schedule.Next(m.Timer, c.job.Time)
	}
	m.Place, m.Due = entry.Scheduled, max(m.Timer.At, c.p.now)
	c.p.forgetNamed(m.To, m.Name)
	c.p.accept(m)
}

// forgetNamed removes a timer or a watch, even from the mailbox if it is already due.
func (p *Partition) forgetNamed(actor abi.Address, name string) {
	if m := p.state.Named(p.state.Actor(actor), name); m != nil {
		p.emit(&entry.Forget{ID: m.ID})
	}
}

// reply answers a deferred message. One that was answered or given up is left as it is.
func (p *Partition) reply(self abi.Address, e *abi.Effect) {
	id, _ := entry.ParseID(e.Key)
	switch m := p.state.Message(id); {
	case m == nil || m.Place != entry.Deferred || m.To != self:
	case e.Code == "":
		p.conclude(&m.Message, entry.Done, entry.Outcome{Status: problem.OK, Reply: e.Data})
	default:
		// No dead letter even for a tell: its turn took effect, so it must not be redriven.
		p.conclude(&m.Message, entry.Rejected, entry.Outcome{Status: problem.Rejected, Code: e.Code, Detail: e.Detail})
	}
}
