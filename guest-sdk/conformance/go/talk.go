package main

import (
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	// Message is a command for any actor.
	Message struct {
		Type, ID, Command string
		Body              actor.JSON
	}
	// Delivery is a message, and how long to hold it back.
	Delivery struct {
		Message
		DelayMs int64 `json:",omitempty"`
	}
	// Send tells each message, in order.
	Send struct{ To []Delivery }
	// Relay bounces between this actor and To until no hops are left, storing nothing.
	Relay struct {
		To   string
		Hops int64
	}
	// Call asks, and appends {"reply":R} or {"error":CODE} when that comes.
	Call struct {
		Message
		TimeoutMs int64 `json:",omitempty"`
	}
	// Answered is the end of a Call or a Fetch.
	Answered struct{ actor.Answer[actor.JSON] }
)

func (p Probe) send(c Send) actor.Decision {
	d := p.accept()
	for _, m := range c.To {
		d = d.TellAfter(actor.At(m.Type, m.ID), ms(m.DelayMs), actor.Named(m.Command, m.Body))
	}
	return d
}

func (p Probe) relay(ctx *actor.Context, c Relay) actor.Decision {
	if c.Hops <= 0 {
		return p.accept()
	}
	return p.accept().Tell(sibling(ctx, c.To), Relay{To: ctx.Self().ID(), Hops: c.Hops - 1})
}

func (p Probe) call(c Call) actor.Decision {
	return p.accept().AskWithin(actor.At(c.Type, c.ID), ms(c.TimeoutMs), actor.Named(c.Command, c.Body), Answered{})
}

func (p Probe) answered(c Answered) actor.Decision {
	if !c.OK() {
		return p.record(struct{ Error string }{c.Code})
	}
	return p.record(struct{ Reply actor.JSON }{c.Reply})
}

// checkBack gives the verdict that the log ends in, "commit" or "cancel", and otherwise does not know.
func (p Probe) checkBack(c actor.CheckBack) actor.Decision {
	if n := len(p.Log); n > 0 {
		switch p.Log[n-1] {
		case `"commit"`:
			return actor.Reply(c.Commit())
		case `"cancel"`:
			return actor.Reply(c.Cancel())
		}
	}
	return actor.Reply(c.Unknown())
}

// sibling is an actor of the type that this one is deployed as.
func sibling(ctx *actor.Context, id string) actor.Address { return actor.At(ctx.Self().Type(), id) }

// ms saturates, so that a wait of centuries does not wrap round to none.
func ms(n int64) time.Duration {
	const most = int64(1<<63-1) / int64(time.Millisecond)
	return time.Duration(max(-most, min(n, most))) * time.Millisecond
}
