package main

import (
	"cmp"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	// Remind starts a timer that appends the value: after AfterMs and then each EveryMs, or by Cron.
	Remind struct {
		Name       string
		AfterMs    int64  `json:",omitempty"`
		EveryMs    int64  `json:",omitempty"`
		Cron, Zone string `json:",omitempty"`
		Value      actor.JSON
	}
	// Forget cancels a timer.
	Forget struct{ Name string }
	// StashUntil is stashed until the log has Count entries, and then appends the value.
	StashUntil struct {
		Count    int
		Value    actor.JSON
		ExpiryMs int64 `json:",omitempty"` // An hour if left out.
	}
	// Hold leaves its caller waiting for a Release.
	Hold struct{}
	// Held is the event of a Hold.
	Held struct{ MessageID string }
	// Release answers every Hold so far with the value.
	Release struct{ Value actor.JSON }
	// Released is the event of a Release.
	Released struct{}
)

func (p Probe) remind(c Remind) actor.Decision {
	switch {
	case c.Cron != "":
		return p.accept().StartCronTimer(c.Name, c.Cron, c.Zone, Append{c.Value})
	case c.EveryMs != 0:
		return p.accept().StartRepeatingTimer(c.Name, ms(c.AfterMs), ms(c.EveryMs), Append{c.Value})
	}
	return p.accept().StartTimer(c.Name, ms(c.AfterMs), Append{c.Value})
}

func (p Probe) forget(c Forget) actor.Decision { return p.accept().CancelTimer(c.Name) }

func (p Probe) stashUntil(c StashUntil) actor.Decision {
	if len(p.Log) < c.Count {
		return actor.Stash(cmp.Or(ms(c.ExpiryMs), time.Hour))
	}
	return p.append(Append{c.Value})
}

func (Probe) hold(ctx *actor.Context, _ Hold) actor.Decision {
	return actor.Emit(Held{ctx.MessageID()}).DeferReply(0)
}

func (p Probe) release(c Release) actor.Decision {
	d := p.accept().Emit(Released{})
	for _, id := range p.held {
		d = d.ReplyTo(id, c.Value)
	}
	return d
}

func (p Probe) onHeld(e Held) Probe {
	p.held = append(p.held, e.MessageID)
	return p
}

func (p Probe) released(Released) Probe {
	p.held = nil
	return p
}
