package e2e

import (
	"testing"
	"time"
)

// explains expects a mailbox to reach a status, and to say why in words.
func (a actor) explains(status string, words ...string) {
	a.t.Helper()
	a.reaches("/mailbox", toJSON(object{"status": status}))
	why := decode[struct{ Explanation, Advice string }](a.get("/mailbox"))
	mentions(a.t, why.Explanation+" "+why.Advice, words...)
}

func TestAMailboxSaysWhatItWaitsForAndWhatToDo(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h"]}`)
	k.fresh().explains("idle", "empty")

	a, callee, watched := k.fresh(), k.fresh(), k.fresh()
	a.remind("wake up", time.Hour, 1)
	a.ask("call", toJSON(with(callee.mail("hold", `{}`), "timeout_ms", 3_600_000))).is(200)
	a.ask("watch", toJSON(object{"type": k.name, "id": watched.id})).is(200)
	a.tell("stash_until", `{"count":1,"value":1}`)
	a.explains("idle", "wake up", callee.id, watched.id, "stashed")

	a.tell("crash", `{}`)
	a.explains("retrying", `"crash"`, "asked to crash", "Deploy", "skip")

	k.set(`{"on_failure":"escalate"}`)
	parent := k.actor("the parent")
	child := k.actor("the child")
	parent.ask("spawn", `{"id":"the child"}`).is(200)
	child.tell("crash", `{}`)
	child.explains("stopped", "the parent", "asked to crash")
}

func TestMailToATypeThatIsNotDeployedIsKept(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	later := actorType{t, h, "later"}.actor("a")
	h.typeOf(t, probe).fresh().send(later.mail("append", value(1)), later.mail("unknown", `{}`), later.mail("append", value(2)))
	later.ask("append", value("from outside"), async).fails(404, "later")
	h.crash(t)
	later.explains("undeployed", "3 messages", "Deploy")
	later.deploy(probe.wasm)
	later.logs(1, 2)
	equal(t, "dead letters", len(later.deadLetters()), 1)
}

func TestAFullMailboxRefusesOutsidersButNotActors(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"max_mailbox":3,"retry_after":["1h"]}`)
	a := k.fresh()
	a.tell("crash_until", flaky(1, 0))
	first := a.tell("append", value(1), key("accepted"))
	a.tell("append", value(2))
	for _, refused := range []response{a.ask("append", value(4), async, key("refused")), a.ask("append", value("asked"))} {
		if refused.fails(429, "max_mailbox"); refused.header.Get("Retry-After") == "" {
			t.Errorf("%s\nwant Retry-After", refused)
		}
	}
	equal(t, "a repeat's message", a.tell("append", value(1), key("accepted")).id, first.id)
	k.fresh().send(a.mail("append", value(3)))
	a.reaches("/mailbox", `{"status":"retrying","depth":4}`)
	a.resume()
	a.logs(0, 1, 2, 3)
	a.tell("append", value(4), key("refused"))
	a.logs(0, 1, 2, 3, 4)
}

func TestAnEndlessRelayStarvesNobody(t *testing.T) {
	parallel(t)
	h := startHost(t, probe, counter)
	k := h.typeOf(t, probe)
	relay, bystander, other := k.actor("relay"), k.fresh(), h.typeOf(t, counter).fresh()
	for _, partner := range []string{"relay", "b", "c", "d"} {
		relay.tell("relay", toJSON(object{"to": partner, "hops": int64(1) << 62}))
	}
	for i := range 20 {
		relay.ask("append", value(i)).replies(count(i + 1))
		bystander.ask("append", value(i)).replies(count(i + 1))
		other.ask("add", `{"by":1}`).replies(value(i + 1))
	}
	bystander.remind("t", 10*time.Millisecond, 20)
	bystander.logs(numbers(21)...)
	relay.reaches("/mailbox", `{"status":"busy"}`)
	h.terminate(t)
}
