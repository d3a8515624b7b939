package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestByDefaultAFailedTellIsRetriedSixteenTimesFromASecondToTwoHours(t *testing.T) {
	parallel(t)
	settings := shared.get(t, "/v1/types/counter").has(`{"on_failure":"restart"}`)
	ladder := decode[struct {
		Steps []string `json:"retry_after"`
	}](settings).Steps
	equal(t, "steps", len(ladder), 16)
	equal(t, "the ends", []string{ladder[0], ladder[15]}, []string{"1s", "2h"})
}

func TestRestartClimbsTheLadderInOrderAndThenGivesUp(t *testing.T) {
	parallel(t)
	a := ownType(t, probe, `{"on_failure":"restart","retry_after":["100ms","200ms","50ms"]}`).fresh()
	start := time.Now()
	a.tell("crash_until", flaky(3, "on the last step"))
	hopeless := a.tell("crash_until", flaky(4, "one step too many"))
	a.tell("append", value("told"))
	a.ask("append", value("asked")).replies(count(3))
	a.logs("on the last step", "told", "asked")
	notBefore(t, a.events()[0].Time, start.Add(350*time.Millisecond))
	notBefore(t, a.events()[1].Time, start.Add(700*time.Millisecond))
	dead := hopeless.is("dead")
	equal(t, "the cause", dead.Error.Code, "panic")
	equal(t, "attempts", dead.Attempts, 4)
}

func TestARetryWaitsThroughAKillButNotThroughADeploy(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	a := h.typeOf(t, probe).fresh()
	a.set(`{"retry_after":["1h"]}`)
	failed := a.tell("crash_until", flaky(1, "fixed"))
	a.tell("append", value("behind"))
	before := failed.reaches(`{"status":"queued","attempts":1}`)
	h.crash(t)
	a.ask("append", value("impatient"), param("timeout", "300ms")).fails(504)
	equal(t, "the failed message", failed.is("queued"), before)
	a.deploy(probe.rebuilt)
	a.logs("fixed", "behind", "impatient")
}

func TestResumeMakesADeadLetterAtOnce(t *testing.T) {
	parallel(t)
	a := ownType(t, probe, `{"on_failure":"resume"}`).fresh()
	failed := a.tell("crash_until", flaky(1, "never retried"))
	a.ask("append", value("next")).replies(count(1))
	equal(t, "the cause", failed.is("dead").Error.Code, "panic")
}

func TestStopKeepsTheFailedMessageFirstAndStopsTheChildren(t *testing.T) {
	parallel(t)
	parent := ownType(t, probe, `{"on_failure":"stop"}`).fresh()
	child := parent.spawn()
	failed := parent.tell("crash_until", flaky(1, "failed"))
	parent.tell("append", value("behind"))
	child.reaches("/mailbox", `{"status":"stopped"}`)
	child.tell("append", value("kept"))
	parent.ask("append", value("refused")).fails(409)
	child.ask("append", value("refused")).fails(409)
	parent.get("/mailbox").has(toJSON(object{"status": "stopped", "depth": 2, "head": object{"message_id": failed.id}}))
	failed.is("queued")
	parent.resume()
	parent.logs("failed", "behind")
	child.logs("kept")
}

func TestAnOperatorCanResumeOrSkipWhateverIsStuck(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h","1h"]}`)
	// Escalating with no parent is stopping.
	for mode, status := range map[string]string{"restart": "retrying", "stop": "stopped", "escalate": "stopped"} {
		k.set(toJSON(object{"on_failure": mode}))
		a := k.fresh()
		failed := a.tell("crash", `{}`)
		a.tell("append", value("behind"))
		a.reaches("/mailbox", toJSON(object{"status": status, "depth": 2, "head": object{"attempts": 1}}))
		a.resume()
		a.reaches("/mailbox", toJSON(object{"status": status, "depth": 2, "head": object{"attempts": 2}}))
		a.skip()
		a.logs("behind")
		equal(t, "the cause under "+mode, failed.is("dead").Error.Code, "panic")
	}
}

func TestAFailedAskIsOverWhateverTheMode(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{}`)
	for _, mode := range []string{"restart", "resume", "stop", "escalate"} {
		k.set(toJSON(object{"on_failure": mode}))
		a := k.fresh()
		a.ask("crash", `{}`).failsAs(500, "panic")
		a.ask("append", value(1)).replies(count(1))
	}
	equal(t, "dead letters", len(k.deadLetters()), 0)
}

func TestBadSettingsChangeNothing(t *testing.T) {
	parallel(t)
	path := "/v1/types/" + ownType(t, counter, `{}`).name
	before := shared.get(t, path).is(200).body
	for patch, cause := range map[string]string{
		`{"max_mailbox":5,"on_failure":"panic"}`:             "on_failure",
		`{"on_failure":"stop","retry_after":["1s","later"]}`: "later",
		`{"retry_after":["-1s"]}`:                            "-1s",
		`{"retry_after":"1s"}`:                               "retry_after",
		`{"on_failure":"stop","retry":["1s"]}`:               "retry",
		`{"max_mailbox":0}`:                                  "max_mailbox",
		`[]`:                                                 "object",
	} {
		shared.do(t, "PATCH", path, patch).fails(400, cause)
	}
	shared.get(t, path).replies(before)
}

func TestFailuresAndDeadLettersAreLogged(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	k.set(`{"on_failure":"resume"}`)
	m := k.actor("noisy").tell("crash", `{}`)
	m.becomes("dead")
	for _, line := range []string{`"a behaviour failed" actor=probe/noisy code=panic`, `"a message is a dead letter" message_id=` + m.id} {
		eventually(t, func() error { return unless(strings.Contains(h.output.String(), line), "the log lacks %s", line) })
	}
}

func TestAnActorCannotSpawnItsAncestor(t *testing.T) {
	parallel(t)
	k := shared.typeOf(t, probe)
	top, middle, bottom := k.fresh(), k.fresh(), k.fresh()
	for _, pair := range [][2]actor{{top, middle}, {middle, bottom}, {bottom, top}} {
		pair[0].ask("spawn", toJSON(object{"id": pair[1].id})).is(200)
	}
	bottom.logs(object{"child_failed": top.id})
	if strings.Contains(top.get("/mailbox").String(), "parent") {
		t.Error("the top actor has a parent")
	}
}

func TestAnActorThatEscalatedRefusesAsks(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"on_failure":"escalate"}`)
	parent, child := k.fresh(), k.fresh()
	parent.ask("spawn", toJSON(object{"id": child.id})).is(200)
	child.tell("crash", `{}`)
	parent.logs(object{"child_failed": child.id})
	child.ask("append", value(1)).failsAs(409, "stopped")
}

func TestWhyNamesAnOwedReplyAndAnUnknownActor(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	mentions(t, a.get("/mailbox").String(), "nothing is stored")
	a.tell("hold", `{}`).reaches(`{"waiting":"reply"}`)
	mentions(t, a.get("/mailbox").String(), "put off its reply to 1 message")
}
