// Command inflater makes replies, events, mail and states of exactly the size that it is told.
package main

import (
	"strings"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	// Size is that of a whole JSON object: its bytes, or else its depth.
	Size struct {
		Bytes, Depth int `json:",omitempty"`
	}
	Reply Size
	Tell  Size
	Emit  struct {
		Size
		Count int
	}
	Grow     struct{ Bytes int }
	Grown    Grow
	Filled   struct{ Value actor.JSON }
	Take     Filled
	Inflater struct{ Value string }
)

func (s Size) filled() Filled {
	if s.Depth > 0 {
		return Filled{actor.JSON(strings.Repeat("[", s.Depth-1) + strings.Repeat("]", s.Depth-1))}
	}
	return Filled{actor.JSON(`"` + padding(s.Bytes) + `"`)}
}

func padding(bytes int) string { return strings.Repeat("x", max(0, bytes-len(`{"value":""}`))) }

func (Inflater) reply(c Reply) actor.Decision { return actor.Reply(Size(c).filled()) }

func (Inflater) tell(ctx *actor.Context, c Tell) actor.Decision {
	return actor.Reply(Size(c)).Tell(ctx.Self(), Take(Size(c).filled()))
}

func (Inflater) take(c Take) actor.Decision { return actor.Emit(Filled(c)) }

func (Inflater) emit(c Emit) actor.Decision {
	d, event := actor.Reply(c.Size), c.filled()
	for range c.Count {
		d = d.Emit(event)
	}
	return d
}

func (Inflater) grow(c Grow) actor.Decision { return actor.Emit(Grown(c)) }

func (Inflater) grown(e Grown) Inflater   { return Inflater{padding(e.Bytes)} }
func (i Inflater) filled(Filled) Inflater { return i }

var inflater = actor.Define("inflater", actor.Decide(Inflater.reply), actor.DecideWith(Inflater.tell), actor.Decide(Inflater.take),
	actor.Decide(Inflater.emit), actor.Decide(Inflater.grow), actor.Apply(Inflater.grown), actor.Apply(Inflater.filled))

func init() { actor.Export(inflater) }
func main() {}
