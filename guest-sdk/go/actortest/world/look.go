package world

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/canonical"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
	"github.com/wasmactor/wasmactor/host/memhost"
)

type (
	// Message has the fields that the HTTP API shows, such as Type, ID, Command, Body and Error.Code.
	Message = memhost.Message
	// Mailbox has Status, Depth, Stashed, Head and, as `wasmactord why` prints them, Explanation and Advice.
	Mailbox = memhost.Mailbox
	// Timer has Name, Command, Body and Due.
	Timer = memhost.Timer
)

// State expects an actor's state as callers see it.
func (w *World) State(a actor.Address, want any) *World {
	w.t.Helper()
	return w.same("the state of "+string(a), w.read(a, "", struct{}{}), want)
}

// ReadState decodes an actor's state into what pointer points to, for a test that wants only part of it.
func (w *World) ReadState(a actor.Address, pointer any) *World {
	w.t.Helper()
	return w.must("decoding the state of "+string(a), codec.Unmarshal(w.read(a, "", struct{}{}), pointer))
}

// StateAt expects an actor's state after its first seq events.
func (w *World) StateAt(a actor.Address, seq uint64, want any) *World {
	w.t.Helper()
	return w.same("the state of "+string(a)+" after event "+strconv.FormatUint(seq, 10), w.readAt(a, seq), want)
}

// ReadStateAt is ReadState after an actor's first seq events.
func (w *World) ReadStateAt(a actor.Address, seq uint64, pointer any) *World {
	w.t.Helper()
	return w.must("decoding the state of "+string(a), codec.Unmarshal(w.readAt(a, seq), pointer))
}

// Query expects the result of a query that has no arguments.
func (w *World) Query(a actor.Address, name string, want any) *World {
	w.t.Helper()
	return w.QueryWith(a, name, struct{}{}, want)
}

// QueryWith expects the result of a query.
func (w *World) QueryWith(a actor.Address, name string, arguments, want any) *World {
	w.t.Helper()
	return w.same("query "+name+" of "+string(a), w.read(a, name, arguments), want)
}

// Events expects an actor's whole history.
func (w *World) Events(a actor.Address, events ...any) *World {
	w.t.Helper()
	var got, want []string
	for _, e := range w.host.Events(w.address(a)) {
		got = append(got, e.Name+" "+canonical.JSON(e.Data))
	}
	for _, e := range events {
		name, data := w.message(e)
		want = append(want, name+" "+canonical.JSON(data))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("%s has the wrong events\n got: [%s]\nwant: [%s]\n%s", a, strings.Join(got, ", "), strings.Join(want, ", "), w.Mailbox(a).Explanation)
	}
	return w
}

// Mailbox says what an actor waits for, and why.
func (w *World) Mailbox(a actor.Address) Mailbox {
	w.t.Helper()
	return w.host.Mailbox(w.address(a))
}

// Timers returns an actor's pending timers, by name.
func (w *World) Timers(a actor.Address) []Timer {
	w.t.Helper()
	return w.host.Timers(w.address(a))
}

// DeadLetters returns them all, oldest first.
func (w *World) DeadLetters() []Message { return w.host.DeadLetters() }

func (w *World) read(a actor.Address, query string, arguments any) []byte {
	w.t.Helper()
	data, err := w.host.Read(w.address(a), query, w.json(arguments))
	if err != nil {
		w.t.Fatalf("reading %s: %v\n%s", a, err, w.Mailbox(a).Explanation)
	}
	return data
}

func (w *World) readAt(a actor.Address, seq uint64) []byte {
	w.t.Helper()
	data, err := w.host.ReadAt(w.address(a), seq)
	w.must("reading "+string(a), err)
	return data
}

func (w *World) same(what string, got []byte, want any) *World {
	w.t.Helper()
	if got, want := canonical.JSON(got), canonical.JSON(w.json(want)); got != want {
		w.t.Errorf("%s is wrong\n got: %s\nwant: %s", what, got, want)
	}
	return w
}
