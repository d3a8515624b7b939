package e2e

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAMailboxSaysWhatItWaitsForAndWhatToDo(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h"]}`)
	k.Fresh().Explains("idle", "empty")

	a, callee, watched := k.Fresh(), k.Fresh(), k.Fresh()
	a.Remind("wake up", time.Hour, 1)
	a.Ask("call", ToJSON(With(callee.Mail("hold", `{}`), "timeout_ms", 3_600_000))).Is(200)
	a.Ask("watch", ToJSON(Object{"type": k.Name, "id": watched.ID})).Is(200)
	a.Tell("stash_until", `{"count":1,"value":1}`)
	a.Explains("idle", "wake up", callee.ID, watched.ID, "stashed")

	a.Tell("crash", `{}`)
	a.Explains("retrying", `"crash"`, "asked to crash", "Deploy", "skip")

	k.Set(`{"on_failure":"escalate"}`)
	parent := k.Actor("the parent")
	child := k.Actor("the child")
	parent.Ask("spawn", `{"id":"the child"}`).Is(200)
	child.Tell("crash", `{}`)
	child.Explains("stopped", "the parent", "asked to crash")
}

func TestMailToATypeThatIsNotDeployedIsKept(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	later := h.Type(t, "later").Actor("a")
	h.TypeOf(t, probe).Fresh().Send(later.Mail("append", Value(1)), later.Mail("unknown", `{}`), later.Mail("append", Value(2)))
	later.Ask("append", Value("from outside"), Async).Fails(404, "later")
	h.Crash(t)
	later.Explains("undeployed", "3 messages", "Deploy")
	later.Deploy(probe.Wasm)
	later.Logs(1, 2)
	Equal(t, "dead letters", len(later.DeadLetters()), 1)
}

func TestAFullMailboxRefusesOutsidersButNotActors(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"max_mailbox":3,"retry_after":["1h"]}`)
	a := k.Fresh()
	a.Tell("crash_until", Flaky(1, 0))
	first := a.Tell("append", Value(1), Key("accepted"))
	a.Tell("append", Value(2))
	for _, refused := range []Response{a.Ask("append", Value(4), Async, Key("refused")), a.Ask("append", Value("asked"))} {
		if refused.Fails(429, "max_mailbox"); refused.Header.Get("Retry-After") == "" {
			t.Errorf("%s\nwant Retry-After", refused)
		}
	}
	Equal(t, "a repeat's message", a.Tell("append", Value(1), Key("accepted")).ID, first.ID)
	k.Fresh().Send(a.Mail("append", Value(3)))
	a.Reaches("/mailbox", `{"status":"retrying","depth":4}`)
	a.Resume()
	a.Logs(0, 1, 2, 3)
	a.Tell("append", Value(4), Key("refused"))
	a.Logs(0, 1, 2, 3, 4)
}

func TestAnEndlessRelayStarvesNobody(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe, counter)
	k := h.TypeOf(t, probe)
	relay, bystander, other := k.Actor("relay"), k.Fresh(), h.TypeOf(t, counter).Fresh()
	for _, partner := range []string{"relay", "b", "c", "d"} {
		relay.Tell("relay", ToJSON(Object{"to": partner, "hops": int64(1) << 62}))
	}
	for i := range 20 {
		relay.Ask("append", Value(i)).Replies(Count(i + 1))
		bystander.Ask("append", Value(i)).Replies(Count(i + 1))
		other.Ask("add", `{"by":1}`).Replies(Value(i + 1))
	}
	bystander.Remind("t", 10*time.Millisecond, 20)
	bystander.Logs(Numbers(21)...)
	relay.Reaches("/mailbox", `{"status":"busy"}`)
	h.Terminate(t)
}
