// Package world tests several actors together, over time, with no daemon and no Wasm:
//
//	w := world.New(t, order)
//	w.Ask("order/1", Create{"ada", tea}).Replied(Reply{"created"})
//	w.Advance(30*time.Minute).Query("order/1", "status", Reply{"cancelled"})
//
// Mail, timers, retries and supervision follow the host's own code. Each call
// returns once the actors have done all that they can without time passing, and
// fails the test if they never would. Values are compared as JSON.
//
// A behaviour in another package main cannot be imported. Define a stand-in of
// the same type name in the test, or leave it out: its mail then waits, and
// asks to it time out.
package world

import (
	"os"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
	"github.com/wasmactor/wasmactor/host/memhost"
)

// World is one host, and a clock that moves only when told to.
type World struct {
	t    testing.TB
	host *memhost.Host
	sent []*Outcome
}

// New starts a host with these behaviours, at 2030-01-01 00:00 UTC.
func New(t testing.TB, behaviours ...*actor.Behaviour) *World {
	t.Helper()
	w := &World{t: t, host: memhost.New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	for _, b := range behaviours {
		w.Deploy(b)
	}
	t.Cleanup(w.finish)
	return w
}

// Deploy adds a type, or replaces its code.
func (w *World) Deploy(b *actor.Behaviour) *World {
	w.t.Helper()
	return w.DeployAs(b.Name(), b)
}

// DeployAs is Deploy under another type name.
func (w *World) DeployAs(typeName string, b *actor.Behaviour) *World {
	w.t.Helper()
	return w.must("deploying "+typeName, w.host.Deploy(typeName, func() memhost.Guest {
		g := b.NewGuest()
		g.Log = func(_ abi.LogLevel, line string) { w.t.Log(typeName + ": " + line) }
		return g.Do
	}))
}

// Set changes a type's settings as an operator would, as in `{"on_failure":"stop"}`.
func (w *World) Set(typeName string, settings actor.JSON) *World {
	w.t.Helper()
	return w.must("the settings of "+typeName, w.host.Configure(typeName, []byte(settings)))
}

// Import gives an actor the history in a file of `wasmactord export`, and returns its address.
func (w *World) Import(path string) actor.Address {
	w.t.Helper()
	file, err := os.Open(path)
	w.must("importing", err)
	defer file.Close()
	a, err := w.host.Import(file)
	w.must("importing "+path, err)
	return actor.At(a.Type, a.ID)
}

// Now returns the time that actors see.
func (w *World) Now() time.Time { return w.host.Now() }

// Advance lets time pass. Timers, time-outs and retries happen on the way, each at its own time.
func (w *World) Advance(d time.Duration) *World {
	w.t.Helper()
	return w.must("advancing "+d.String(), w.host.Advance(d))
}

// Restart crashes the host, so that every state is rebuilt from what was stored.
func (w *World) Restart() *World {
	w.t.Helper()
	return w.RestartAfter(0)
}

// RestartAfter is Restart, with the host down for a while.
func (w *World) RestartAfter(downtime time.Duration) *World {
	w.t.Helper()
	return w.must("restarting", w.host.Restart(downtime))
}

// Resume lets a stopped or retrying actor try its mail again, now.
func (w *World) Resume(a actor.Address) *World {
	w.t.Helper()
	return w.must("resuming "+string(a), w.host.Resume(w.address(a)))
}

// Skip makes an actor's first message a dead letter, and lets the actor go on.
func (w *World) Skip(a actor.Address) *World {
	w.t.Helper()
	return w.must("skipping at "+string(a), w.host.Skip(w.address(a)))
}

// Redrive queues a dead letter again.
func (w *World) Redrive(letter Message) *World {
	w.t.Helper()
	return w.must("redriving "+letter.Command, w.host.Redrive(letter.MessageID))
}

func (w *World) must(what string, err error) *World {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%s: %v", what, err)
	}
	return w
}

func (w *World) address(a actor.Address) abi.Address {
	w.t.Helper()
	if !a.Valid() {
		w.t.Fatalf(`%q is not an address; use "type/id", with an id of 1 to 512 bytes`, a)
	}
	return abi.Address{Type: a.Type(), ID: a.ID()}
}

func (w *World) json(v any) []byte {
	w.t.Helper()
	data, err := codec.Marshal(v)
	w.must("encoding the test's value", err)
	return data
}

func (w *World) message(v any) (name string, data []byte) {
	w.t.Helper()
	name, data, err := codec.Message(v)
	w.must("encoding the test's message", err)
	return name, data
}

// finish reports the refusals that the test overlooked and, if it failed, what often explains that.
func (w *World) finish() {
	w.t.Helper()
	for _, o := range w.sent {
		if o.refused() && !o.claimed {
			w.t.Errorf("%s\nif that is meant, expect it with Rejected", o)
		}
	}
	if w.t.Failed() {
		const mostShown = 10
		letters := w.DeadLetters()
		for _, m := range letters[:min(len(letters), mostShown)] {
			w.t.Logf("dead letter: %s/%s %s %s: %s: %s", m.Type, m.ID, m.Command, m.Body, m.Error.Code, m.Error.Detail)
		}
	}
}
