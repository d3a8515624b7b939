package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"
)

// TestConformance holds each SDK's probe to the same rules. To add a language, add its probe to probes.
func TestConformance(t *testing.T) {
	parallel(t)
	rules := map[string]func(*testing.T, *module){
		"a failing guest harms nobody":            aFailingGuestHarmsNobody,
		"a rejection changes nothing":             aRejectionChangesNothing,
		"values come back exactly":                valuesComeBackExactly,
		"a body must fit its schema":              aBodyMustFitItsSchema,
		"a snapshot keeps the state":              aSnapshotKeepsTheState,
		"logs name their actor":                   logsNameTheirActor,
		"sends arrive in order":                   sendsArriveInOrder,
		"a delayed send is not early":             aDelayedSendIsNotEarly,
		"a misfit send is a dead letter":          aMisfitSendIsADeadLetter,
		"too many effects fail the whole turn":    tooManyEffectsFailTheWholeTurn,
		"a call hears every outcome":              aCallHearsEveryOutcome,
		"rings and self-calls finish":             ringsAndSelfCallsFinish,
		"a reply after the time-out is dropped":   aReplyAfterTheTimeOutIsDropped,
		"a deferred reply reaches every caller":   aDeferredReplyReachesEveryCaller,
		"a stash waits for the next event":        aStashWaitsForTheNextEvent,
		"a stash expires":                         aStashExpires,
		"private commands cannot be forged":       privateCommandsCannotBeForged,
		"timers fire once and are replaced":       timersFireOnceAndAreReplaced,
		"a repeating timer runs until forgotten":  aRepeatingTimerRunsUntilForgotten,
		"cron follows its zone":                   cronFollowsItsZone,
		"a bad timer fails its turn":              aBadTimerFailsItsTurn,
		"a stopped actor keeps its mail":          aStoppedActorKeepsItsMail,
		"watchers hear of an end once":            watchersHearOfAnEndOnce,
		"children stop with their parent":         childrenStopWithTheirParent,
		"a parent chooses for a failed child":     aParentChoosesForAFailedChild,
		"an actor decides a prepared tell's fate": anActorDecidesAPreparedTellsFate,
	}
	for _, m := range probes {
		for name, rule := range rules {
			t.Run(m.name+"/"+name, func(t *testing.T) {
				parallel(t)
				rule(t, m)
			})
		}
	}
}

func aFailingGuestHarmsNobody(t *testing.T, m *module) {
	k := ownType(t, m, `{}`)
	culprit, neighbour := k.fresh(), k.fresh()
	culprit.append("before")
	calls := 0
	for command, codes := range map[string][]string{
		"crash": {"panic"}, "spin": {"out_of_fuel"}, "hog": {"out_of_memory"},
		"recurse": {"trap", "out_of_memory"}, // Whichever stack the language fills.
	} {
		answer := make(chan response, 1)
		go func() { answer <- culprit.ask(command, `{}`, param("timeout", patience.String())) }()
		for len(answer) == 0 {
			calls++
			neighbour.ask("append", value(calls-1), param("timeout", patience.String())).replies(count(calls))
			time.Sleep(20 * time.Millisecond)
		}
		if p := (<-answer).fails(500); !slices.Contains(codes, p.Code) {
			t.Errorf("%s failed with %+v, want one of %q", command, p, codes)
		}
		culprit.logs("before")
	}
	culprit.ask("append", value("after")).replies(count(2))
	neighbour.logs(numbers(calls)...)
	equal(t, "dead letters of failed asks", len(k.deadLetters()), 0)
}

func aRejectionChangesNothing(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	a.ask("reject", `{}`).failsAs(422, "probe_rejected")
	a.get("").fails(404)
	a.ask("append", value(1)).replies(count(1))
}

var awkwardValues = []string{
	`9223372036854775807`, `-9223372036854775808`, `9007199254740993`, `0`, `1.5`, `null`, `true`, `""`, `[]`, `{}`,
	`"é 漢字 🦀 e\u0301 \ud83e\udd80 \u2028"`, `"\u0000 \n \" \\ </script>"`, `{"ключ":[9223372036854775806,{"":null}]}`,
}

func valuesComeBackExactly(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	a, relayed := k.fresh(), k.fresh()
	var want []any
	for i, v := range awkwardValues {
		body := `{"value":` + v + `}`
		a.ask("echo", body).replies(v)
		a.ask("append", body).replies(count(i + 1))
		a.send(relayed.mail("append", body))
		equal(t, "the event", parse(string(a.events()[i].Data)), parse(body))
		want = append(want, json.RawMessage(v))
	}
	a.logs(want...)
	relayed.logs(want...)
}

func aBodyMustFitItsSchema(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	a.ask("append", `{}`).fails(400, "value")
	a.ask("append", `{"value":1,"extra":2}`).fails(400, "extra")
	a.ask("forget", `{"name":7}`).fails(400, "name")
	a.ask("remind", `{"name":"a","after_ms":9223372036854775808,"value":1}`).fails(400, "after_ms")
	a.get("").fails(404)
}

func aSnapshotKeepsTheState(t *testing.T, m *module) {
	h := startHost(t, m)
	a := h.typeOf(t, m).fresh()
	held := a.tell("hold", `{}`)
	var batch []object
	var want []any
	for i := range 3000 {
		v := json.RawMessage(awkwardValues[i%len(awkwardValues)])
		batch, want = append(batch, a.mail("append", value(v))), append(want, v)
	}
	equal(t, "statuses", statuses(h.batch(t, lines(batch...))), slices.Repeat([]int{200}, len(batch)))
	h.terminate(t)
	h.start(t)
	a.logs(want...)
	a.ask("release", value("remembered")).is(200)
	held.reaches(`{"status":"done","reply":"remembered"}`)
	a.deploy(m.rebuilt)
	a.logs(want...)
}

func logsNameTheirActor(t *testing.T, m *module) {
	a, text := shared.typeOf(t, m).fresh(), unique("greeting")
	a.ask("log", toJSON(object{"text": text})).is(200)
	var line string
	eventually(t, func() error {
		line = regexp.MustCompile(`.*` + text + `\b.*\n`).FindString(shared.output.String())
		return unless(line != "", "the host's log has no %q", text)
	})
	mentions(t, line, a.name+"/"+a.id)
}

func sendsArriveInOrder(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	sender, left, right, sum := k.fresh(), k.fresh(), k.fresh(), shared.typeOf(t, counter).fresh()
	for turn := range 5 {
		var mail []object
		for i := range 40 {
			n := value(turn*40 + i)
			mail = append(mail, left.mail("append", n), right.mail("append", n), sum.mail("add", `{"by":1}`))
		}
		sender.send(mail...)
	}
	left.logs(numbers(200)...)
	right.logs(numbers(200)...)
	sum.ask("add", `{"by":0}`).replies(`{"value":200}`)
}

func aDelayedSendIsNotEarly(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	receiver, due := k.fresh(), time.Now().Add(300*time.Millisecond)
	k.fresh().send(with(receiver.mail("append", value("late")), "delay_ms", 300), receiver.mail("append", value("prompt")))
	receiver.logs("prompt", "late")
	notBefore(t, receiver.events()[1].Time, due)
}

func aMisfitSendIsADeadLetter(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	receiver := k.fresh()
	k.fresh().send(receiver.mail("append", `{"valeu":1}`), receiver.mail("apend", `{}`), receiver.mail("reject", `{}`), receiver.mail("append", value(1)))
	receiver.logs(1)
	dead := k.deadLetters(param("id", receiver.id))
	equal(t, "dead letters", len(dead), 3)
	mentions(t, dead[0].Error.Detail, "vale")
	mentions(t, dead[1].Error.Detail, "apend")
	equal(t, "the rejection's code", dead[2].Error.Code, "probe_rejected")
}

func tooManyEffectsFailTheWholeTurn(t *testing.T, m *module) {
	const most = 10_000
	k := shared.typeOf(t, m)
	sender, receiver := k.fresh(), shared.typeOf(t, counter).fresh()
	mail := slices.Repeat([]object{receiver.mail("add", `{"by":1}`)}, most+1)
	sender.ask("send", toJSON(object{"to": mail})).fails(500, fmt.Sprint(most))
	receiver.ask("add", `{"by":0}`).replies(`{"value":0}`)
	sender.send(mail[:most]...)
	receiver.ask("add", `{"by":0}`, param("timeout", patience.String())).replies(value(most))
}

func aCallHearsEveryOutcome(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	callee, stopped := k.fresh(), k.fresh()
	stopped.ask("stop", `{}`).is(200)
	for _, tc := range []struct{ call, want object }{
		{callee.mail("append", value(1)), object{"reply": object{"count": 1}}},
		{shared.typeOf(t, counter).fresh().mail("add", `{"by":9223372036854775807}`), object{"reply": object{"value": int64(1<<63 - 1)}}},
		{callee.mail("reject", `{}`), object{"error": "probe_rejected"}},
		{callee.mail("crash", `{}`), object{"error": "panic"}},
		{callee.mail("append", `{}`), object{"error": "invalid_body"}},
		{callee.mail("dance", `{}`), object{"error": "unknown_command"}},
		{stopped.mail("append", value(1)), object{"error": "stopped"}},
	} {
		caller := k.fresh()
		caller.ask("call", toJSON(tc.call)).replies(count(0))
		caller.logs(tc.want)
	}
	callee.logs(1)
	equal(t, "dead letters of asks that were answered", len(k.deadLetters(param("id", callee.id))), 0)
}

func ringsAndSelfCallsFinish(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	self := k.fresh()
	self.ask("call", toJSON(self.mail("append", value("inner")))).is(200)
	self.logs("inner", object{"reply": object{"count": 1}})

	a, b, c := k.fresh(), k.fresh(), k.fresh()
	a.ask("call", toJSON(b.mail("call", toJSON(c.mail("call", toJSON(a.mail("echo", value("round")))))))).is(200)
	a.logs(object{"reply": object{"count": 0}})
	b.logs(object{"reply": object{"count": 0}})
	c.logs(object{"reply": "round"})
}

func aReplyAfterTheTimeOutIsDropped(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	caller, callee, due := k.fresh(), k.fresh(), time.Now().Add(200*time.Millisecond)
	caller.ask("call", toJSON(with(callee.mail("hold", `{}`), "timeout_ms", 200))).is(200)
	caller.logs(object{"error": "timeout"})
	notBefore(t, caller.events()[0].Time, due)
	callee.ask("release", value("late")).is(200)
	callee.send(caller.mail("append", value("after the reply")))
	caller.logs(object{"error": "timeout"}, "after the reply")
}

func aDeferredReplyReachesEveryCaller(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	holder, caller := k.fresh(), k.fresh()
	waiting := holder.askLater("hold", `{}`, param("timeout", patience.String()))
	caller.ask("call", toJSON(holder.mail("hold", `{}`))).is(200)
	told := holder.tell("hold", `{}`)
	holder.reaches("", `{"seq":3}`)
	holder.append("other mail goes on")
	caller.logs()

	holder.ask("release", value("free")).is(200)
	waiting().replies(`"free"`)
	caller.logs(object{"reply": "free"})
	told.reaches(`{"status":"done","reply":"free"}`)
}

func aStashWaitsForTheNextEvent(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	a.tell("stash_until", `{"count":2,"value":"first stashed"}`)
	second := a.tell("stash_until", `{"count":2,"value":"second stashed"}`)
	a.append(1)
	a.reaches("/mailbox", `{"depth":0,"stashed":2}`)
	second.is("queued")
	a.send(a.mail("append", value(2)), a.mail("append", value("later mail")))
	a.logs(1, 2, "first stashed", "second stashed", "later mail")
}

func aStashExpires(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	dead := a.tell("stash_until", `{"count":1,"value":"stale","expiry_ms":100}`).becomes("dead")
	mentions(t, dead.Error.Detail, "expired")
	a.append(1)
	a.ask("append", value(2)).replies(count(2))
}

func privateCommandsCannotBeForged(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	a := k.fresh()
	for _, command := range []string{"answered", "ended", "child_failed", "check_back"} {
		a.ask(command, `{}`).fails(403, command)
		a.ask(command, `{}`, async).fails(403, command)
		shared.batch(t, lines(a.mail(command, `{}`)))[0].is(403)
	}
	// Not even an actor can pass for the host's news of another.
	k.fresh().send(a.mail("answered", `{}`), a.mail("ended", `{}`), a.mail("child_failed", `{}`), a.mail("append", value("honest")))
	a.logs("honest")
}

func timersFireOnceAndAreReplaced(t *testing.T, m *module) {
	a, due := shared.typeOf(t, m).fresh(), time.Now().Add(300*time.Millisecond)
	a.remind("now", 0, "now")
	a.logs("now")
	a.remind("past", -time.Hour, "past")
	a.logs("now", "past")
	a.send(
		a.mail("remind", `{"name":"kept","after_ms":100,"value":"replaced"}`),
		a.mail("remind", `{"name":"dropped","after_ms":100,"value":"forgotten"}`),
		a.mail("remind", `{"name":"kept","after_ms":300,"value":"replacement"}`),
		a.mail("forget", `{"name":"dropped"}`),
		a.mail("forget", `{"name":"never set"}`),
	)
	a.logs("now", "past", "replacement")
	notBefore(t, a.events()[2].Time, due)
	equal(t, "timers left", len(a.timers()), 0)
}

func aRepeatingTimerRunsUntilForgotten(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	for _, remind := range []string{
		`{"name":"beat","after_ms":0,"every_ms":50,"value":"tick"}`,
		`{"name":"beat","cron":"* * * * * *","zone":"Asia/Kathmandu","value":"tick"}`,
	} {
		a := k.fresh()
		a.ask("remind", remind).is(200)
		a.awaitEntries(2)
		ticks := decode[struct{ Count int }](a.ask("forget", `{"name":"beat"}`).is(200)).Count
		a.remind("end", 1100*time.Millisecond, "end")
		a.logs(append(slices.Repeat([]any{"tick"}, ticks), "end")...)
	}
}

func cronFollowsItsZone(t *testing.T, m *module) {
	const day, year = 24 * time.Hour, 366 * 24 * time.Hour
	for _, tc := range []struct {
		cron, zone, layout, wantUTC string
		within                      time.Duration
	}{
		{"30 9 * * *", "", "15:04:05", "09:30:00", day},
		{"0 9 * * *", "Asia/Tokyo", "15:04:05", "00:00:00", day},
		{"0 9 * * *", "Asia/Kathmandu", "15:04:05", "03:15:00", day},
		{"0 7 * * MON", "Asia/Tokyo", "Mon 15:04", "Sun 22:00", 7 * day},
		{"0 12 15 1 *", "America/New_York", "Jan 2 15:04", "Jan 15 17:00", year},
		{"0 12 15 7 *", "America/New_York", "Jan 2 15:04", "Jul 15 16:00", year},
	} {
		a, before := shared.typeOf(t, m).fresh(), time.Now()
		a.ask("remind", toJSON(object{"name": "cron", "cron": tc.cron, "zone": tc.zone, "value": 1})).is(200)
		due := a.timers()[0].Due
		if due.UTC().Format(tc.layout) != tc.wantUTC || due.Before(before) || time.Until(due) > tc.within {
			t.Errorf("%q in %q is due at %s, want the next %s UTC", tc.cron, tc.zone, due, tc.wantUTC)
		}
	}
}

func aBadTimerFailsItsTurn(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	a.remind("kept", time.Hour, 1)
	before := a.timers()
	for fields, cause := range map[string]string{
		`"cron":"every day"`:                       "every day",
		`"cron":"61 * * * *"`:                      "61 * * * *",
		`"cron":"0 0 30 2 *"`:                      "0 0 30 2 *",
		`"cron":"0 9 * * *","zone":"Mars/Olympus"`: "Mars/Olympus",
		`"after_ms":0,"every_ms":-5`:               "interval",
		`"after_ms":9223372036854775807`:           "century",
	} {
		a.ask("remind", `{"name":"kept","value":2,`+fields+`}`).fails(500, cause)
	}
	equal(t, "timers", a.timers(), before)
}

func aStoppedActorKeepsItsMail(t *testing.T, m *module) {
	a := shared.typeOf(t, m).fresh()
	a.append("history")
	a.remind("cancelled by the stop", time.Hour, 1)
	a.ask("stop", `{}`).is(200)
	a.ask("append", value("refused")).fails(409, "stopped")
	kept := a.tell("append", value("kept"))
	a.get("/mailbox").has(`{"status":"stopped","depth":1}`)
	kept.is("queued")
	a.logs("history")
	equal(t, "timers", len(a.timers()), 0)
	a.resume()
	a.logs("history", "kept")
}

func watchersHearOfAnEndOnce(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	subject, twice, gone, late := k.fresh(), k.fresh(), k.fresh(), k.fresh()
	target, ended := toJSON(object{"type": k.name, "id": subject.id}), object{"ended": subject.id}
	twice.ask("watch", target).is(200)
	twice.ask("watch", target).is(200)
	gone.ask("watch", target).is(200)
	gone.ask("unwatch", target).is(200)
	subject.ask("stop", `{}`).is(200)
	late.ask("watch", target).is(200)
	late.logs(ended)
	twice.logs(ended)
	twice.ask("append", value(1)).replies(count(2))
	gone.ask("append", value(1)).replies(count(1))
}

func (a actor) spawn() actor {
	a.t.Helper()
	child := a.actor(unique(a.id + "/child"))
	a.ask("spawn", toJSON(object{"id": child.id})).is(200)
	return child
}

func childrenStopWithTheirParent(t *testing.T, m *module) {
	parent := shared.typeOf(t, m).fresh()
	child := parent.spawn()
	grandchild := child.spawn()
	child.reaches("/mailbox", toJSON(object{"parent": object{"id": parent.id}}))
	parent.ask("stop", `{}`).is(200)
	grandchild.reaches("/mailbox", `{"status":"stopped"}`)
	child.ask("append", value(1)).fails(409)
	grandchild.tell("append", value("kept"))
	parent.resume()
	grandchild.logs("kept")
}

func aParentChoosesForAFailedChild(t *testing.T, m *module) {
	k := ownType(t, m, `{"on_failure":"escalate","retry_after":["10ms"]}`)
	// fail leaves a child waiting on its parent, with one failed message and one behind it.
	fail := func(parent actor, directive string) (actor, message) {
		t.Helper()
		child := parent.spawn()
		failed := child.tell("crash_until", flaky(1, "failed"))
		child.tell("append", value("next"))
		parent.logs(object{"child_failed": child.id})
		child.get("/mailbox").has(`{"status":"stopped","depth":2}`)
		parent.ask("direct", toJSON(object{"id": child.id, "directive": directive})).is(200)
		return child, failed
	}

	child, _ := fail(k.fresh(), "restart")
	child.logs("failed", "next")

	child, failed := fail(k.fresh(), "resume")
	child.logs("next")
	equal(t, "the cause", failed.is("dead").Error.Code, "panic")

	child, _ = fail(k.fresh(), "stop")
	child.ask("append", value("refused")).fails(409)
	child.get("/mailbox").has(`{"status":"stopped","depth":2}`)

	grandparent := k.fresh()
	parent := grandparent.spawn()
	child, _ = fail(parent, "escalate")
	grandparent.logs(object{"child_failed": parent.id})
	k.fresh().ask("direct", toJSON(object{"id": parent.id, "directive": "resume"})).is(200)
	parent.get("/mailbox").has(`{"status":"stopped"}`) // A stranger has no say.
	grandparent.ask("direct", toJSON(object{"id": parent.id, "directive": "restart"})).is(200)
	child.logs("failed", "next")
}

func anActorDecidesAPreparedTellsFate(t *testing.T, m *module) {
	k := shared.typeOf(t, m)
	receiver := k.fresh()
	prepared := func(verdict, every string) message {
		t.Helper()
		checker := k.actor(unique("checker/with/slashes"))
		checker.append(verdict)
		return receiver.tell("append", value(verdict), prepare,
			param("check", "actor:"+k.name+"/"+checker.id+"/check_back"), param("check_after", every))
	}
	cancelled, undecided := prepared("cancel", "1s"), prepared("no idea", "10ms")
	prepared("commit", "1s").becomes("done")
	cancelled.becomes("cancelled")
	equal(t, "the cause", undecided.becomes("dead").Error.Code, "undecided")
	receiver.logs("commit")
}

// notBefore allows for the host's clock having whole milliseconds.
func notBefore(t *testing.T, got, due time.Time) {
	t.Helper()
	if got.Before(due.Truncate(time.Millisecond)) {
		t.Fatalf("it happened at %s, %s early", got, due.Sub(got))
	}
}
