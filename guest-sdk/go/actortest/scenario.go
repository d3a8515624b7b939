// Package actortest tests one actor natively, as given, when, then:
//
//	actortest.Given(t, counter, Added{By: 2}).
//		When(Add{By: 3}).
//		Then(Added{By: 3}).Replied(Counter{Value: 5})
//
// Every value goes through the encoding that it would in Wasm, and values are
// compared as JSON. Unasked, a scenario also fails if a decider or query changes
// the state, if the state does not survive a snapshot, or if a command is not
// accepted and the test does not say that it expects so.
package actortest

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// Two copies of the actor get the same events. Only the second is ever
// restored from a snapshot, so they differ once a snapshot loses something.
const (
	live uint32 = iota
	restored
)

// Scenario is one actor, and the context of the commands that it gets next.
type Scenario struct {
	t         testing.TB
	guest     *actor.Guest
	context   abi.Context
	now       time.Time
	seed      uint64
	commands  int
	snapshot  []byte // Of the live copy, after its last event.
	logs      []string
	unclaimed *Outcome // A refusal that the test has not expected yet.
}

// Given starts an actor that has stored these events. Until changed, its id is
// "test", it is 2030-01-01 00:00 UTC, and commands come from a caller outside
// who waits for the reply, with the message ids "m1", "m2" and so on.
//
// An event may be an earlier build's: a value that an [actor.Upcast] takes, or [actor.Named].
func Given(t testing.TB, b *actor.Behaviour, events ...any) *Scenario {
	t.Helper()
	return start(t, b).from(abi.Op{Kind: abi.OpLoad}, events)
}

// GivenState is [Given] for an actor that has a snapshot, and these events after
// it. The state may be an earlier build's: a value that an [actor.Migrate] takes.
func GivenState(t testing.TB, b *actor.Behaviour, state any, events ...any) *Scenario {
	t.Helper()
	s := start(t, b)
	load, err := s.guest.LoadOp(state)
	if err != nil {
		t.Fatalf("cannot start from a %T: %v", state, err)
	}
	return s.from(load, events)
}

func start(t testing.TB, b *actor.Behaviour) *Scenario {
	t.Helper()
	s := &Scenario{
		t: t, guest: b.NewGuest(), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		context: abi.Context{Self: abi.Address{Type: b.Name(), ID: "test"}, Waiting: true},
	}
	s.guest.Log = func(_ abi.LogLevel, line string) {
		s.logs = append(s.logs, line)
		t.Log(line)
	}
	s.must("the definition", abi.Op{Kind: abi.OpDescribe})
	t.Cleanup(func() {
		t.Helper()
		s.checkClaimed()
	})
	return s
}

func (s *Scenario) from(load abi.Op, events []any) *Scenario {
	s.t.Helper()
	for _, load.Handle = range []uint32{live, restored} {
		s.must("the initial state", load)
	}
	s.checkSnapshots("at the start")
	for _, event := range events {
		op, err := s.guest.ApplyOp(event)
		if err != nil {
			s.t.Fatalf("cannot encode the test's event: %v", err)
		}
		s.apply(op.Name, op.Data)
	}
	return s
}

// As sets the actor's own address.
func (s *Scenario) As(self actor.Address) *Scenario {
	s.context.Self = address(self)
	return s
}

// From sets the actor that sends the next commands; "" is a caller outside.
func (s *Scenario) From(sender actor.Address) *Scenario {
	s.context.Sender = address(sender)
	return s
}

// ChildOf sets the actor's parent.
func (s *Scenario) ChildOf(parent actor.Address) *Scenario {
	s.context.Parent = address(parent)
	return s
}

// At sets the time.
func (s *Scenario) At(now time.Time) *Scenario {
	s.now = now
	return s
}

// Seed sets the random seed of the next command. It goes up by one with each.
func (s *Scenario) Seed(seed uint64) *Scenario {
	s.seed = seed
	return s
}

// Attempt sets how often the next commands have failed before.
func (s *Scenario) Attempt(failures int) *Scenario {
	s.context.Attempt = uint32(failures)
	return s
}

// Waiting sets whether the next commands are asks, or tells.
func (s *Scenario) Waiting(waiting bool) *Scenario {
	s.context.Waiting = waiting
	return s
}

// When decides a command, and applies its events.
func (s *Scenario) When(command any) *Outcome {
	s.t.Helper()
	return s.decide(command, s.context)
}

// WhenAnswered delivers an ask's callback with the other actor's reply.
func (s *Scenario) WhenAnswered(from actor.Address, then, reply any) *Outcome {
	s.t.Helper()
	return s.notify(from, then, abi.Notice{Kind: abi.NoticeAnswer, Reply: s.json(reply)})
}

// WhenAskFailed delivers an ask's callback with a rejection code, or one such as "timeout".
func (s *Scenario) WhenAskFailed(from actor.Address, then any, code, detail string) *Outcome {
	s.t.Helper()
	return s.notify(from, then, abi.Notice{Kind: abi.NoticeAnswer, Code: code, Detail: detail})
}

// WhenFetched delivers a fetch's callback with the body of a 2xx response.
func (s *Scenario) WhenFetched(endpoint string, then, body any) *Outcome {
	s.t.Helper()
	return s.WhenAnswered(fetcher(endpoint), then, body)
}

// WhenFetchFailed delivers a fetch's callback with a code such as "http_404" or "timeout".
func (s *Scenario) WhenFetchFailed(endpoint string, then any, code, detail string) *Outcome {
	s.t.Helper()
	return s.WhenAskFailed(fetcher(endpoint), then, code, detail)
}

// fetcher is a response's sender. On a host its id is the fetch's.
func fetcher(endpoint string) actor.Address { return actor.Address("endpoint:" + endpoint + "/test") }

// WhenEnded delivers a watch's callback.
func (s *Scenario) WhenEnded(watched actor.Address, then any) *Outcome {
	s.t.Helper()
	return s.notify(watched, then, abi.Notice{Kind: abi.NoticeEnded})
}

// WhenChildFailed delivers a spawn's callback.
func (s *Scenario) WhenChildFailed(child actor.Address, then any, code, detail string) *Outcome {
	s.t.Helper()
	return s.notify(child, then, abi.Notice{Kind: abi.NoticeChildFailed, Code: code, Detail: detail})
}

// State expects the state as callers see it, which leaves out unexported fields.
func (s *Scenario) State(want any) *Scenario {
	s.t.Helper()
	s.same("the state", s.must("the state", abi.Op{Kind: abi.OpState}), s.json(want))
	return s
}

// Query expects the result of a query that has no arguments.
func (s *Scenario) Query(name string, want any) *Scenario {
	s.t.Helper()
	return s.QueryWith(name, struct{}{}, want)
}

// QueryWith expects the result of a query.
func (s *Scenario) QueryWith(name string, arguments, want any) *Scenario {
	s.t.Helper()
	what := "query " + name
	got := s.must(what, abi.Op{Kind: abi.OpQuery, Name: name, Data: s.json(arguments), Context: abi.AppendContext(nil, &s.context)})
	s.checkUnchanged(what)
	s.same(what, got, s.json(want))
	return s
}

func (s *Scenario) notify(about actor.Address, then any, notice abi.Notice) *Outcome {
	s.t.Helper()
	context := s.context
	context.Sender, context.Waiting, context.Notice = address(about), false, notice
	return s.decide(then, context)
}

func (s *Scenario) decide(command any, context abi.Context) *Outcome {
	s.t.Helper()
	s.checkClaimed()
	s.commands++
	s.logs = nil
	context.MessageID = "m" + strconv.Itoa(s.commands)
	name, data := s.message(command)
	o := &Outcome{Scenario: s, command: name + " " + string(data)}
	o.result = s.do(abi.Op{Kind: abi.OpDecide, Name: name, Data: data, Context: abi.AppendContext(nil, &context)})
	o.lines = s.logs
	s.seed++
	s.checkUnchanged("command " + name)
	if o.result.Status != abi.StatusOK {
		s.unclaimed = o
	}
	for _, e := range o.result.Effects {
		if e.Kind == abi.EffectEmit {
			o.events = append(o.events, describe(e))
			s.apply(e.Name, e.Data)
		} else {
			o.effects = append(o.effects, describe(e))
		}
	}
	return o
}

func (s *Scenario) apply(name string, data []byte) {
	s.t.Helper()
	for _, handle := range []uint32{live, restored} {
		s.must("event "+name, abi.Op{Kind: abi.OpApply, Handle: handle, Name: name, Data: data})
	}
	s.context.Seq++
	s.checkSnapshots("after event " + name)
}

func (s *Scenario) checkSnapshots(when string) {
	s.t.Helper()
	what := "a snapshot " + when
	s.snapshot = s.must(what, abi.Op{Kind: abi.OpSnapshot, Handle: live})
	other := s.must(what, abi.Op{Kind: abi.OpSnapshot, Handle: restored})
	if !bytes.Equal(s.snapshot, other) {
		s.t.Fatalf("%s, the state differs from that of a copy restored from snapshots:\n    live: %s\nrestored: %s\n"+
			"an applier must depend on nothing but its arguments (no clock, globals or map order), "+
			"nor on two slices sharing memory", when, s.show(live), s.show(restored))
	}
	s.must(what, abi.Op{Kind: abi.OpLoad, Handle: restored, Data: other})
}

func (s *Scenario) checkUnchanged(what string) {
	s.t.Helper()
	if !bytes.Equal(s.snapshot, s.must(what, abi.Op{Kind: abi.OpSnapshot})) {
		s.t.Fatalf("%s changed the state, which only an applier may do; emit an event instead\nbefore: %s\n after: %s",
			what, s.show(restored), s.show(live))
	}
}

func (s *Scenario) checkClaimed() {
	s.t.Helper()
	if o := s.unclaimed; o != nil {
		o.accepted()
	}
}

func (s *Scenario) show(handle uint32) []byte {
	return s.do(abi.Op{Kind: abi.OpState, Handle: handle}).Data
}

func (s *Scenario) do(op abi.Op) abi.Result {
	op.Time, op.Seed = s.now.UnixMilli(), s.seed
	return s.guest.Do(&op)
}

func (s *Scenario) must(what string, op abi.Op) []byte {
	s.t.Helper()
	res := s.do(op)
	if res.Status != abi.StatusOK {
		s.t.Fatalf("%s %s", what, verdict(res))
	}
	return res.Data
}

func address(a actor.Address) abi.Address { return abi.Address{Type: a.Type(), ID: a.ID()} }
