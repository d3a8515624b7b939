package main

import (
	crypto "crypto/rand"
	rand1 "math/rand"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	// Draw stores a Drawn.
	Draw struct{}
	// Drawn holds nothing. Its applier appends {"time_ms":T,"random":R}, read from
	// the language's own clock and generator. R may be a number or a text.
	Drawn struct{}
)

func (p Probe) draw(Draw) actor.Decision { return actor.Emit(Drawn{}).Reply(Count{len(p.Log) + 1}) }

func (p Probe) drawn(Drawn) Probe {
	now := strconv.FormatInt(time.Now().UnixMilli(), 10)
	random := crypto.Text() + strconv.Itoa(rand.Int()) + strconv.Itoa(rand1.Int())
	p.Log = append(p.Log, actor.JSON(`{"time_ms":`+now+`,"random":"`+random+`"}`))
	return p
}
