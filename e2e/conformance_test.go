package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// TestConformance holds each SDK's probe to the same rules. To add a language, add its probe to probes.
func TestConformance(t *testing.T) {
	Parallel(t)
	rules := map[string]func(*testing.T, *Module){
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
			t.Run(m.Name+"/"+name, func(t *testing.T) {
				Parallel(t)
				rule(t, m)
			})
		}
	}
}

func aFailingGuestHarmsNobody(t *testing.T, m *Module) {
	k := ownType(t, m, `{}`)
	culprit, neighbour := k.Fresh(), k.Fresh()
	culprit.Append("before")
	calls := 0
	for command, codes := range map[string][]string{
		"crash": {"panic"}, "spin": {"out_of_fuel"}, "hog": {"out_of_memory"},
		"recurse": {"trap", "out_of_memory"}, // Whichever stack the language fills.
	} {
		answer := make(chan Response, 1)
		go func() { answer <- culprit.Ask(command, `{}`, Param("timeout", Patience.String())) }()
		for len(answer) == 0 {
			calls++
			neighbour.Ask("append", Value(calls-1), Param("timeout", Patience.String())).Replies(Count(calls))
			time.Sleep(20 * time.Millisecond)
		}
		if p := (<-answer).Fails(500); !slices.Contains(codes, p.Code) {
			t.Errorf("%s failed with %+v, want one of %q", command, p, codes)
		}
		culprit.Logs("before")
	}
	culprit.Ask("append", Value("after")).Replies(Count(2))
	neighbour.Logs(Numbers(calls)...)
	Equal(t, "dead letters of failed asks", len(k.DeadLetters()), 0)
}

func aRejectionChangesNothing(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Ask("reject", `{}`).FailsAs(422, "probe_rejected")
	a.Get("").Fails(404)
	a.Ask("append", Value(1)).Replies(Count(1))
}

var awkwardValues = []string{
	`9223372036854775807`, `-9223372036854775808`, `9007199254740993`, `0`, `1.5`, `null`, `true`, `""`, `[]`, `{}`,
	`"é 漢字 🦀 e\u0301 \ud83e\udd80 \u2028"`, `"\u0000 \n \" \\ </script>"`, `{"ключ":[9223372036854775806,{"":null}]}`,
}

func valuesComeBackExactly(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	a, relayed := k.Fresh(), k.Fresh()
	var want []any
	for i, v := range awkwardValues {
		body := `{"value":` + v + `}`
		a.Ask("echo", body).Replies(v)
		a.Ask("append", body).Replies(Count(i + 1))
		a.Send(relayed.Mail("append", body))
		Equal(t, "the event", Parse(string(a.Events()[i].Data)), Parse(body))
		want = append(want, json.RawMessage(v))
	}
	a.Logs(want...)
	relayed.Logs(want...)
}

func aBodyMustFitItsSchema(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Ask("append", `{}`).Fails(400, "value")
	a.Ask("append", `{"value":1,"extra":2}`).Fails(400, "extra")
	a.Ask("forget", `{"name":7}`).Fails(400, "name")
	a.Ask("remind", `{"name":"a","after_ms":9223372036854775808,"value":1}`).Fails(400, "after_ms")
	a.Get("").Fails(404)
}

func aSnapshotKeepsTheState(t *testing.T, m *Module) {
	h := StartHost(t, m)
	a := h.TypeOf(t, m).Fresh()
	held := a.Tell("hold", `{}`)
	var batch []Object
	var want []any
	for i := range 3000 {
		v := json.RawMessage(awkwardValues[i%len(awkwardValues)])
		batch, want = append(batch, a.Mail("append", Value(v))), append(want, v)
	}
	Equal(t, "statuses", Statuses(h.Batch(t, Lines(batch...))), slices.Repeat([]int{200}, len(batch)))
	h.Terminate(t)
	h.Start(t)
	a.Logs(want...)
	a.Ask("release", Value("remembered")).Is(200)
	held.Reaches(`{"status":"done","reply":"remembered"}`)
	a.Deploy(m.Rebuilt)
	a.Logs(want...)
}

func logsNameTheirActor(t *testing.T, m *Module) {
	a, text := shared.TypeOf(t, m).Fresh(), Unique("greeting")
	a.Ask("log", ToJSON(Object{"text": text})).Is(200)
	var line string
	Eventually(t, func() error {
		line = regexp.MustCompile(`.*` + text + `\b.*\n`).FindString(shared.Output.String())
		return Unless(line != "", "the host's log has no %q", text)
	})
	Mentions(t, line, a.Name+"/"+a.ID)
}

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
	notBefore(t, receiver.Events()[1].Time, due)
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
	notBefore(t, caller.Events()[0].Time, due)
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

func timersFireOnceAndAreReplaced(t *testing.T, m *Module) {
	a, due := shared.TypeOf(t, m).Fresh(), time.Now().Add(300*time.Millisecond)
	a.Remind("now", 0, "now")
	a.Logs("now")
	a.Remind("past", -time.Hour, "past")
	a.Logs("now", "past")
	a.Send(
		a.Mail("remind", `{"name":"kept","after_ms":100,"value":"replaced"}`),
		a.Mail("remind", `{"name":"dropped","after_ms":100,"value":"forgotten"}`),
		a.Mail("remind", `{"name":"kept","after_ms":300,"value":"replacement"}`),
		a.Mail("forget", `{"name":"dropped"}`),
		a.Mail("forget", `{"name":"never set"}`),
	)
	a.Logs("now", "past", "replacement")
	notBefore(t, a.Events()[2].Time, due)
	Equal(t, "timers left", len(a.Timers()), 0)
}

func aRepeatingTimerRunsUntilForgotten(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	for _, remind := range []string{
		`{"name":"beat","after_ms":0,"every_ms":50,"value":"tick"}`,
		`{"name":"beat","cron":"* * * * * *","zone":"Asia/Kathmandu","value":"tick"}`,
	} {
		a := k.Fresh()
		a.Ask("remind", remind).Is(200)
		a.AwaitEntries(2)
		ticks := Decode[struct{ Count int }](a.Ask("forget", `{"name":"beat"}`).Is(200)).Count
		a.Remind("end", 1100*time.Millisecond, "end")
		a.Logs(append(slices.Repeat([]any{"tick"}, ticks), "end")...)
	}
}

func cronFollowsItsZone(t *testing.T, m *Module) {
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
		a, before := shared.TypeOf(t, m).Fresh(), time.Now()
		a.Ask("remind", ToJSON(Object{"name": "cron", "cron": tc.cron, "zone": tc.zone, "value": 1})).Is(200)
		due := a.Timers()[0].Due
		if due.UTC().Format(tc.layout) != tc.wantUTC || due.Before(before) || time.Until(due) > tc.within {
			t.Errorf("%q in %q is due at %s, want the next %s UTC", tc.cron, tc.zone, due, tc.wantUTC)
		}
	}
}

func aBadTimerFailsItsTurn(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Remind("kept", time.Hour, 1)
	before := a.Timers()
	for fields, cause := range map[string]string{
		`"cron":"every day"`:                       "every day",
		`"cron":"61 * * * *"`:                      "61 * * * *",
		`"cron":"0 0 30 2 *"`:                      "0 0 30 2 *",
		`"cron":"0 9 * * *","zone":"Mars/Olympus"`: "Mars/Olympus",
		`"after_ms":0,"every_ms":-5`:               "interval",
		`"after_ms":9223372036854775807`:           "century",
	} {
		a.Ask("remind", `{"name":"kept","value":2,`+fields+`}`).Fails(500, cause)
	}
	Equal(t, "timers", a.Timers(), before)
}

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
	k := ownType(t, m, `{"on_failure":"escalate","retry_after":["10ms"]}`)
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

// notBefore allows for the host's clock having whole milliseconds.
func notBefore(t *testing.T, got, due time.Time) {
	t.Helper()
	if got.Before(due.Truncate(time.Millisecond)) {
		t.Fatalf("it happened at %s, %s early", got, due.Sub(got))
	}
}
