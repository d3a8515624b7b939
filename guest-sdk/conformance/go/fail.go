package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	// Crash panics.
	Crash struct{}
	// CrashUntil panics until the message has failed Attempt times, and then appends the value.
	CrashUntil struct {
		Attempt int
		Value   actor.JSON
	}
	// Spin loops for ever.
	Spin struct{}
	// Hog allocates for ever.
	Hog struct{}
	// Recurse recurses for ever.
	Recurse struct{}
)

func (Probe) crash(Crash) actor.Decision { panic("the probe was asked to crash") }

func (p Probe) crashUntil(ctx *actor.Context, c CrashUntil) actor.Decision {
	if ctx.Attempt() < c.Attempt {
		panic("the probe was asked to crash on this attempt")
	}
	return p.append(Append{c.Value})
}

func (Probe) spin(Spin) actor.Decision {
	for n := 0; ; n++ {
		_ = n
	}
}

func (p Probe) hog(Hog) actor.Decision {
	var kept [][]byte
	for len(kept) < 1<<30 {
		kept = append(kept, make([]byte, 4<<20))
	}
	return p.accept()
}

func (Probe) recurse(Recurse) actor.Decision { return actor.Reply(Count{descend(0)}) }

func descend(depth int) int {
	if depth < 0 {
		return 0
	}
	return descend(depth+1) + 1
}
