package memhost_test

import (
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// A puppet does as a line of words says, and stores the line as its event.
type (
	Do          struct{ Line string }
	Did         Do
	ChildFailed struct {
		actor.ChildFailed
		Directive string
	}
	Answered struct{ actor.Answer[struct{}] }
	Fetched  struct{ actor.Answer[actor.JSON] }
	Ended    struct{ actor.Ended }
	Puppet   struct{ Last string }
)

var directives = map[string]actor.Directive{"restart": actor.Restart, "resume": actor.Resume, "stop": actor.Stop, "escalate": actor.Escalate}

// words takes a line apart.
type words struct{ rest string }

func (w *words) next() (word string) {
	word, w.rest, _ = strings.Cut(w.rest, " ")
	return word
}

func (w *words) duration() time.Duration {
	d, err := time.ParseDuration(w.next())
	if err != nil {
		panic(err)
	}
	return d
}

func (w *words) actor() actor.Address { return actor.At("puppet", w.next()) }

func (p Puppet) do(ctx *actor.Context, c Do) actor.Decision {
	d, w := actor.Emit(Did(c)), &words{c.Line}
	switch w.next() {
	case "fail": // fail N: on the first N attempts.
		if ctx.Attempt() < int(w.next()[0]-'0') {
			panic("on purpose")
		}
	case "after": // after WORD EXPIRY: stashed until the last event is WORD.
		if w.next() != p.Last {
			return actor.Stash(w.duration())
		}
	case "timer":
		name, delay := w.next(), w.duration()
		return d.StartTimer(name, delay, Do{w.rest})
	case "every":
		name, interval := w.next(), w.duration()
		return d.StartRepeatingTimer(name, interval, interval, Do{w.rest})
	case "cancel":
		return d.CancelTimer(w.next())
	case "ask":
		to, timeout := w.actor(), w.duration()
		return d.AskWithin(to, timeout, Do{w.rest}, Answered{})
	case "publish": // publish KEY DELAY WORDS; with the word "botch", the turn then fails on a bad fetch.
		key, delay := w.next(), w.duration()
		if d = d.PublishAfter("news", key, delay, w.rest); w.rest == "botch" {
			return d.Fetch("bank", actor.Get("/.."), Fetched{})
		}
	case "fetch":
		timeout := w.duration()
		return d.FetchWithin("bank", timeout, actor.Get(w.rest), Fetched{})
	case "spawn":
		return d.Spawn(w.actor(), nil, ChildFailed{Directive: w.next()})
	case "watch":
		return d.Watch(w.actor(), Ended{})
	case "stop":
		return d.Stop()
	}
	return d
}

var puppet = actor.Define("puppet",
	actor.DecideWith(Puppet.do),
	actor.Decide(func(_ Puppet, c ChildFailed) actor.Decision {
		return actor.Emit(Did{"chose " + c.Directive + " for " + c.Child.ID()}).Direct(c.Child, directives[c.Directive])
	}),
	actor.Decide(func(_ Puppet, c Answered) actor.Decision {
		if c.OK() {
			return actor.Emit(Did{"got the reply of " + c.From.ID()})
		}
		return actor.Emit(Did{"got " + c.Code + " from " + c.From.ID()})
	}),
	actor.Decide(func(_ Puppet, c Fetched) actor.Decision {
		if c.OK() {
			return actor.Emit(Did{"fetched " + string(c.Reply) + " from " + c.From.Type()})
		}
		return actor.Emit(Did{"got " + c.Code + ": " + c.Detail})
	}),
	actor.Decide(func(_ Puppet, c Ended) actor.Decision { return actor.Emit(Did{"saw " + c.Actor.ID() + " end"}) }),
	actor.Apply(func(_ Puppet, e Did) Puppet { return Puppet{e.Line} }),
)
