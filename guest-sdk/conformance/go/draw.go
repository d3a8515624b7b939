package main

import (
	"crypto/rand"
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

// Of Go's generators only crypto/rand follows the seed; math/rand is seeded once for an instance.
func (p Probe) drawn(Drawn) Probe {
	now := strconv.FormatInt(time.Now().UnixMilli(), 10)
	p.Log = append(p.Log, actor.JSON(`{"time_ms":`+now+`,"random":"`+rand.Text()+`"}`))
	return p
}
