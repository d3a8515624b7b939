package e2e

import (
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestByDefaultAFailedTellIsRetriedSixteenTimesFromASecondToTwoHours(t *testing.T) {
	Parallel(t)
	settings := shared.Get(t, "/v1/types/counter").Has(`{"on_failure":"restart"}`)
	ladder := Decode[struct {
		Steps []string `json:"retry_after"`
	}](settings).Steps
	Equal(t, "steps", len(ladder), 16)
	Equal(t, "the ends", []string{ladder[0], ladder[15]}, []string{"1s", "2h"})
}

func TestRestartClimbsTheLadderInOrderAndThenGivesUp(t *testing.T) {
	Parallel(t)
	a := ownType(t, probe, `{"on_failure":"restart","retry_after":["100ms","200ms","50ms"]}`).Fresh()
	start := time.Now()
	a.Tell("crash_until", Flaky(3, "on the last step"))
	hopeless := a.Tell("crash_until", Flaky(4, "one step too many"))
	a.Tell("append", Value("told"))
	a.Ask("append", Value("asked")).Replies(Count(3))
	a.Logs("on the last step", "told", "asked")
	NotBefore(t, a.Events()[0].Time, start.Add(350*time.Millisecond))
	NotBefore(t, a.Events()[1].Time, start.Add(700*time.Millisecond))
	dead := hopeless.Is("dead")
	Equal(t, "the cause", dead.Error.Code, "panic")
	Equal(t, "attempts", dead.Attempts, 4)
}

func TestARetryWaitsThroughAKillButNotThroughADeploy(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	a := h.TypeOf(t, probe).Fresh()
	a.Set(`{"retry_after":["1h"]}`)
	failed := a.Tell("crash_until", Flaky(1, "fixed"))
	a.Tell("append", Value("behind"))
	before := failed.Reaches(`{"status":"queued","attempts":1}`)
	h.Crash(t)
	a.Ask("append", Value("impatient"), Param("timeout", "300ms")).Fails(504)
	Equal(t, "the failed message", failed.Is("queued"), before)
	a.Deploy(probe.Rebuilt)
	a.Logs("fixed", "behind", "impatient")
}

func TestResumeMakesADeadLetterAtOnce(t *testing.T) {
	Parallel(t)
	a := ownType(t, probe, `{"on_failure":"resume"}`).Fresh()
	failed := a.Tell("crash_until", Flaky(1, "never retried"))
	a.Ask("append", Value("next")).Replies(Count(1))
	Equal(t, "the cause", failed.Is("dead").Error.Code, "panic")
}

func TestStopKeepsTheFailedMessageFirstAndStopsTheChildren(t *testing.T) {
	Parallel(t)
	parent := ownType(t, probe, `{"on_failure":"stop"}`).Fresh()
	child := parent.Spawn()
	failed := parent.Tell("crash_until", Flaky(1, "failed"))
	parent.Tell("append", Value("behind"))
	child.Reaches("/mailbox", `{"status":"stopped"}`)
	child.Tell("append", Value("kept"))
	parent.Ask("append", Value("refused")).Fails(409)
	child.Ask("append", Value("refused")).Fails(409)
	parent.Get("/mailbox").Has(ToJSON(Object{"status": "stopped", "depth": 2, "head": Object{"message_id": failed.ID}}))
	failed.Is("queued")
	parent.Resume()
	parent.Logs("failed", "behind")
	child.Logs("kept")
}

func TestAnOperatorCanResumeOrSkipWhateverIsStuck(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h","1h"]}`)
	// Escalating with no parent is stopping.
	for mode, status := range map[string]string{"restart": "retrying", "stop": "stopped", "escalate": "stopped"} {
		k.Set(ToJSON(Object{"on_failure": mode}))
		a := k.Fresh()
		failed := a.Tell("crash", `{}`)
		a.Tell("append", Value("behind"))
		a.Reaches("/mailbox", ToJSON(Object{"status": status, "depth": 2, "head": Object{"attempts": 1}}))
		a.Resume()
		a.Reaches("/mailbox", ToJSON(Object{"status": status, "depth": 2, "head": Object{"attempts": 2}}))
		a.Skip()
		a.Logs("behind")
		Equal(t, "the cause under "+mode, failed.Is("dead").Error.Code, "panic")
	}
}

func TestAFailedAskIsOverWhateverTheMode(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{}`)
	for _, mode := range []string{"restart", "resume", "stop", "escalate"} {
		k.Set(ToJSON(Object{"on_failure": mode}))
		a := k.Fresh()
		a.Ask("crash", `{}`).FailsAs(500, "panic")
		a.Ask("append", Value(1)).Replies(Count(1))
	}
	Equal(t, "dead letters", len(k.DeadLetters()), 0)
}

func TestBadSettingsChangeNothing(t *testing.T) {
	Parallel(t)
	path := "/v1/types/" + ownType(t, counter, `{}`).Name
	before := shared.Get(t, path).Is(200).Body
	for patch, cause := range map[string]string{
		`{"max_mailbox":5,"on_failure":"panic"}`:             "on_failure",
		`{"on_failure":"stop","retry_after":["1s","later"]}`: "later",
		`{"retry_after":["-1s"]}`:                            "-1s",
		`{"retry_after":"1s"}`:                               "retry_after",
		`{"on_failure":"stop","retry":["1s"]}`:               "retry",
		`{"max_mailbox":0}`:                                  "max_mailbox",
		`[]`:                                                 "object",
	} {
		shared.Do(t, "PATCH", path, patch).Fails(400, cause)
	}
	shared.Get(t, path).Replies(before)
}

func TestFailuresAndDeadLettersAreLogged(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	k.Set(`{"on_failure":"resume"}`)
	m := k.Actor("noisy").Tell("crash", `{}`)
	m.Becomes("dead")
	for _, line := range []string{`"a behaviour failed" actor=probe/noisy code=panic`, `"a message is a dead letter" message_id=` + m.ID} {
		Eventually(t, func() error { return Unless(strings.Contains(h.Output.String(), line), "the log lacks %s", line) })
	}
}

func TestAnActorCannotSpawnItsAncestor(t *testing.T) {
	Parallel(t)
	k := shared.TypeOf(t, probe)
	top, middle, bottom := k.Fresh(), k.Fresh(), k.Fresh()
	for _, pair := range [][2]Actor{{top, middle}, {middle, bottom}, {bottom, top}} {
		pair[0].Ask("spawn", ToJSON(Object{"id": pair[1].ID})).Is(200)
	}
	bottom.Logs(Object{"child_failed": top.ID})
	if strings.Contains(top.Get("/mailbox").String(), "parent") {
		t.Error("the top actor has a parent")
	}
}

func TestAnActorThatEscalatedRefusesAsks(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"on_failure":"escalate"}`)
	parent, child := k.Fresh(), k.Fresh()
	parent.Ask("spawn", ToJSON(Object{"id": child.ID})).Is(200)
	child.Tell("crash", `{}`)
	parent.Logs(Object{"child_failed": child.ID})
	child.Ask("append", Value(1)).FailsAs(409, "stopped")
}

func TestWhyNamesAnOwedReplyAndAnUnknownActor(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	Mentions(t, a.Get("/mailbox").String(), "nothing is stored")
	a.Tell("hold", `{}`).Reaches(`{"waiting":"reply"}`)
	Mentions(t, a.Get("/mailbox").String(), "put off its reply to 1 message")
}
