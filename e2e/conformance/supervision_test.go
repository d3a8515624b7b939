package conformance

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func aStoppedActorKeepsItsMail(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Append("history")
	a.Remind("cancelled by the stop", time.Hour, 1)
	a.Ask("stop", `{}`).Is(200)
	a.Ask("append", Value("refused")).Fails(409, "stopped")
	kept := a.Tell("append", Value("kept"))
	a.Get("/mailbox").Has(`{"status":"stopped","depth":1}`)
	kept.Is("queued")
	a.Logs("history")
	Equal(t, "timers", len(a.Timers()), 0)
	a.Resume()
	a.Logs("history", "kept")
}

func watchersHearOfAnEndOnce(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	subject, twice, gone, late := k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh()
	target, ended := ToJSON(Object{"type": k.Name, "id": subject.ID}), Object{"ended": subject.ID}
	twice.Ask("watch", target).Is(200)
	twice.Ask("watch", target).Is(200)
	gone.Ask("watch", target).Is(200)
	gone.Ask("unwatch", target).Is(200)
	subject.Ask("stop", `{}`).Is(200)
	late.Ask("watch", target).Is(200)
	late.Logs(ended)
	twice.Logs(ended)
	twice.Ask("append", Value(1)).Replies(Count(2))
	gone.Ask("append", Value(1)).Replies(Count(1))
}

func childrenStopWithTheirParent(t *testing.T, m *Module) {
	parent := shared.TypeOf(t, m).Fresh()
	child := parent.Spawn()
	grandchild := child.Spawn()
	child.Reaches("/mailbox", ToJSON(Object{"parent": Object{"id": parent.ID}}))
	parent.Ask("stop", `{}`).Is(200)
	grandchild.Reaches("/mailbox", `{"status":"stopped"}`)
	child.Ask("append", Value(1)).Fails(409)
	grandchild.Tell("append", Value("kept"))
	parent.Resume()
	grandchild.Logs("kept")
}

func aParentChoosesForAFailedChild(t *testing.T, m *Module) {
	k := shared.OwnType(t, m, `{"on_failure":"escalate","retry_after":["10ms"]}`)
	// fail leaves a child waiting on its parent, with one failed message and one behind it.
	fail := func(parent Actor, directive string) (Actor, Message) {
		t.Helper()
		child := parent.Spawn()
		failed := child.Tell("crash_until", Flaky(1, "failed"))
		child.Tell("append", Value("next"))
		parent.Logs(Object{"child_failed": child.ID})
		child.Get("/mailbox").Has(`{"status":"stopped","depth":2}`)
		parent.Ask("direct", ToJSON(Object{"id": child.ID, "directive": directive})).Is(200)
		return child, failed
	}

	child, _ := fail(k.Fresh(), "restart")
	child.Logs("failed", "next")

	child, failed := fail(k.Fresh(), "resume")
	child.Logs("next")
	Equal(t, "the cause", failed.Is("dead").Error.Code, "panic")

	child, _ = fail(k.Fresh(), "stop")
	child.Ask("append", Value("refused")).Fails(409)
	child.Get("/mailbox").Has(`{"status":"stopped","depth":2}`)

	grandparent := k.Fresh()
	parent := grandparent.Spawn()
	child, _ = fail(parent, "escalate")
	grandparent.Logs(Object{"child_failed": parent.ID})
	k.Fresh().Ask("direct", ToJSON(Object{"id": parent.ID, "directive": "resume"})).Is(200)
	parent.Get("/mailbox").Has(`{"status":"stopped"}`) // A stranger has no say.
	grandparent.Ask("direct", ToJSON(Object{"id": parent.ID, "directive": "restart"})).Is(200)
	child.Logs("failed", "next")
}
