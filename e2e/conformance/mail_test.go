package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func sendsArriveInOrder(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	sender, left, right, sum := k.Fresh(), k.Fresh(), k.Fresh(), shared.TypeOf(t, counter).Fresh()
	for turn := range 5 {
		var mail []Object
		for i := range 40 {
			n := Value(turn*40 + i)
			mail = append(mail, left.Mail("append", n), right.Mail("append", n), sum.Mail("add", `{"by":1}`))
		}
		sender.Send(mail...)
	}
	left.Logs(Numbers(200)...)
	right.Logs(Numbers(200)...)
	sum.Ask("add", `{"by":0}`).Replies(`{"value":200}`)
}

func aDelayedSendIsNotEarly(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	receiver, due := k.Fresh(), time.Now().Add(300*time.Millisecond)
	k.Fresh().Send(With(receiver.Mail("append", Value("late")), "delay_ms", 300), receiver.Mail("append", Value("prompt")))
	receiver.Logs("prompt", "late")
	NotBefore(t, receiver.Events()[1].Time, due)
}

func aMisfitSendIsADeadLetter(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	receiver := k.Fresh()
	k.Fresh().Send(receiver.Mail("append", `{"valeu":1}`), receiver.Mail("apend", `{}`), receiver.Mail("reject", `{}`), receiver.Mail("append", Value(1)))
	receiver.Logs(1)
	dead := k.DeadLetters(Param("id", receiver.ID))
	Equal(t, "dead letters", len(dead), 3)
	Mentions(t, dead[0].Error.Detail, "vale")
	Mentions(t, dead[1].Error.Detail, "apend")
	Equal(t, "the rejection's code", dead[2].Error.Code, "probe_rejected")
}

func tooManyEffectsFailTheWholeTurn(t *testing.T, m *Module) {
	const most = 10_000
	k := shared.TypeOf(t, m)
	sender, receiver := k.Fresh(), shared.TypeOf(t, counter).Fresh()
	mail := slices.Repeat([]Object{receiver.Mail("add", `{"by":1}`)}, most+1)
	sender.Ask("send", ToJSON(Object{"to": mail})).Fails(500, fmt.Sprint(most))
	receiver.Ask("add", `{"by":0}`).Replies(`{"value":0}`)
	sender.Send(mail[:most]...)
	receiver.Ask("add", `{"by":0}`, Param("timeout", Patience.String())).Replies(Value(most))
}

func aCallHearsEveryOutcome(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	callee, stopped := k.Fresh(), k.Fresh()
	stopped.Ask("stop", `{}`).Is(200)
	for _, tc := range []struct{ call, want Object }{
		{callee.Mail("append", Value(1)), Object{"reply": Object{"count": 1}}},
		{shared.TypeOf(t, counter).Fresh().Mail("add", `{"by":9223372036854775807}`), Object{"reply": Object{"value": int64(1<<63 - 1)}}},
		{callee.Mail("reject", `{}`), Object{"error": "probe_rejected"}},
		{callee.Mail("crash", `{}`), Object{"error": "panic"}},
		{callee.Mail("append", `{}`), Object{"error": "invalid_body"}},
		{callee.Mail("dance", `{}`), Object{"error": "unknown_command"}},
		{stopped.Mail("append", Value(1)), Object{"error": "stopped"}},
	} {
		caller := k.Fresh()
		caller.Ask("call", ToJSON(tc.call)).Replies(Count(0))
		caller.Logs(tc.want)
	}
	callee.Logs(1)
	Equal(t, "dead letters of asks that were answered", len(k.DeadLetters(Param("id", callee.ID))), 0)
}

func ringsAndSelfCallsFinish(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	self := k.Fresh()
	self.Ask("call", ToJSON(self.Mail("append", Value("inner")))).Is(200)
	self.Logs("inner", Object{"reply": Object{"count": 1}})

	a, b, c := k.Fresh(), k.Fresh(), k.Fresh()
	a.Ask("call", ToJSON(b.Mail("call", ToJSON(c.Mail("call", ToJSON(a.Mail("echo", Value("round")))))))).Is(200)
	a.Logs(Object{"reply": Object{"count": 0}})
	b.Logs(Object{"reply": Object{"count": 0}})
	c.Logs(Object{"reply": "round"})
}

func aReplyAfterTheTimeOutIsDropped(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	caller, callee, due := k.Fresh(), k.Fresh(), time.Now().Add(200*time.Millisecond)
	caller.Ask("call", ToJSON(With(callee.Mail("hold", `{}`), "timeout_ms", 200))).Is(200)
	caller.Logs(Object{"error": "timeout"})
	NotBefore(t, caller.Events()[0].Time, due)
	callee.Ask("release", Value("late")).Is(200)
	callee.Send(caller.Mail("append", Value("after the reply")))
	caller.Logs(Object{"error": "timeout"}, "after the reply")
}

func aDeferredReplyReachesEveryCaller(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	holder, caller := k.Fresh(), k.Fresh()
	waiting := holder.AskLater("hold", `{}`, Param("timeout", Patience.String()))
	caller.Ask("call", ToJSON(holder.Mail("hold", `{}`))).Is(200)
	told := holder.Tell("hold", `{}`)
	holder.Reaches("", `{"seq":3}`)
	holder.Append("other mail goes on")
	caller.Logs()

	holder.Ask("release", Value("free")).Is(200)
	waiting().Replies(`"free"`)
	caller.Logs(Object{"reply": "free"})
	told.Reaches(`{"status":"done","reply":"free"}`)
}

func aStashWaitsForTheNextEvent(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Tell("stash_until", `{"count":2,"value":"first stashed"}`)
	second := a.Tell("stash_until", `{"count":2,"value":"second stashed"}`)
	a.Append(1)
	a.Reaches("/mailbox", `{"depth":0,"stashed":2}`)
	second.Is("queued")
	a.Send(a.Mail("append", Value(2)), a.Mail("append", Value("later mail")))
	a.Logs(1, 2, "first stashed", "second stashed", "later mail")
}

func aStashExpires(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	dead := a.Tell("stash_until", `{"count":1,"value":"stale","expiry_ms":100}`).Becomes("dead")
	Mentions(t, dead.Error.Detail, "expired")
	a.Append(1)
	a.Ask("append", Value(2)).Replies(Count(2))
}

func privateCommandsCannotBeForged(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	a := k.Fresh()
	for _, command := range []string{"answered", "ended", "child_failed", "check_back"} {
		a.Ask(command, `{}`).Fails(403, command)
		a.Ask(command, `{}`, Async).Fails(403, command)
		shared.Batch(t, Lines(a.Mail(command, `{}`)))[0].Is(403)
	}
	// Not even an actor can pass for the host's news of another.
	k.Fresh().Send(a.Mail("answered", `{}`), a.Mail("ended", `{}`), a.Mail("child_failed", `{}`), a.Mail("append", Value("honest")))
	a.Logs("honest")
}

func anActorDecidesAPreparedTellsFate(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	receiver := k.Fresh()
	prepared := func(verdict, every string) Message {
		t.Helper()
		checker := k.Actor(Unique("checker/with/slashes"))
		checker.Append(verdict)
		return receiver.Tell("append", Value(verdict), Prepare,
			Param("check", "actor:"+k.Name+"/"+checker.ID+"/check_back"), Param("check_after", every))
	}
	cancelled, undecided := prepared("cancel", "1s"), prepared("no idea", "10ms")
	prepared("commit", "1s").Becomes("done")
	cancelled.Becomes("cancelled")
	Equal(t, "the cause", undecided.Becomes("dead").Error.Code, "undecided")
	receiver.Logs("commit")
}
