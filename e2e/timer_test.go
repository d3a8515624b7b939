package e2e

import (
	"testing"
	"time"
)

func TestWhatFallsDueDuringDowntimeFiresOnce(t *testing.T) {
	parallel(t)
	for ending, goDown := range endings {
		t.Run(ending, func(t *testing.T) {
			parallel(t)
			const wait = time.Second
			h := startHost(t, probe)
			k := h.typeOf(t, probe)
			timed, hourly, delayed, dated, sent, caller, spared := k.fresh(), k.fresh(), k.fresh(), k.fresh(), k.fresh(), k.fresh(), k.fresh()
			spared.send(spared.mail("remind", `{"name":"t","after_ms":1000,"value":"forgotten"}`), spared.mail("forget", `{"name":"t"}`))
			timed.remind("t", wait, "due")
			hourly.ask("remind", `{"name":"t","after_ms":1000,"every_ms":3600000,"value":"due"}`).is(200)
			delayed.tell("append", value("due"), param("delay", wait.String()))
			dated.tell("append", value("due"), param("at", time.Now().Add(wait).Format(time.RFC3339Nano)))
			sent.send(with(sent.mail("append", value("due")), "delay_ms", 1000))
			caller.ask("call", toJSON(with(k.fresh().mail("hold", `{}`), "timeout_ms", 1000))).is(200)
			goDown(h, t)
			time.Sleep(wait)

			once := func() {
				t.Helper()
				spared.remind("t", 100*time.Millisecond, "any repeat was due before this")
				spared.reaches("/timers", `{"items":[]}`)
				for _, a := range []actor{timed, hourly, delayed, dated, sent} {
					a.logs("due")
				}
				caller.logs(object{"error": "timeout"})
			}
			h.start(t)
			once()
			h.crash(t)
			once()
			spared.logs("any repeat was due before this", "any repeat was due before this")
		})
	}
}

func TestATimerThatIsAlreadyQueuedCanStillBeCancelled(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	k.set(`{"retry_after":["1h"]}`)
	forgotten, replaced := k.fresh(), k.fresh()
	for a, change := range map[actor]object{
		forgotten: forgotten.mail("forget", `{"name":"t"}`),
		replaced:  replaced.mail("remind", `{"name":"t","after_ms":3600000,"value":"replacement"}`),
	} {
		// The failure holds up the change until the tick is in the mailbox behind it.
		a.send(a.mail("remind", `{"name":"t","after_ms":20,"every_ms":20,"value":"tick"}`), a.mail("crash_until", flaky(1, "unblocked")), change)
		a.reaches("/mailbox", `{"status":"retrying","depth":3}`)
	}
	h.crash(t)
	for a, timers := range map[actor]int{forgotten: 0, replaced: 1} {
		a.resume()
		a.append("behind the tick")
		a.logs("unblocked", "behind the tick")
		equal(t, "timers", len(a.timers()), timers)
	}
}

func TestARepeatingTimerKeepsItsGridAndMissedTicksBecomeOne(t *testing.T) {
	parallel(t)
	const every = 250 * time.Millisecond
	h := startHost(t, probe)
	a := h.typeOf(t, probe).fresh()
	a.ask("remind", `{"name":"t","after_ms":250,"every_ms":250,"value":"tick"}`).is(200)
	origin := a.timers()[0].Due.Add(-time.Hour)
	onGrid := func(after string) {
		t.Helper()
		a.awaitEntries(decode[struct{ Count int }](a.get("/queries/count").is(200)).Count + 2)
		equal(t, "the distance from the grid after "+after, a.timers()[0].Due.Sub(origin)%every, 0)
	}
	onGrid("some ticks")
	for ending, goDown := range endings {
		goDown(h, t)
		time.Sleep(4*every + every/3)
		h.start(t)
		onGrid(ending)
	}
	a.deploy(probe.rebuilt)
	onGrid("a deploy")

	last := time.Duration(-1)
	for _, e := range a.events() {
		slot := e.Time.Sub(origin) / every
		if slot <= last {
			t.Fatalf("tick %d, at %s, is the second in its interval", e.Seq, e.Time)
		}
		last = slot
	}
}

func TestScheduledTellsArriveByTheirTimeAndNotEarly(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	at := time.Now().Add(300 * time.Millisecond).Truncate(time.Millisecond).In(time.FixedZone("", 5*3600+45*60))
	a.tell("append", value("past"), param("at", "2001-01-01T00:00:00Z"))
	a.tell("append", value("at"), param("at", at.Format(time.RFC3339Nano)))
	delayedTo := time.Now().Add(400 * time.Millisecond)
	a.tell("append", value("delay"), param("delay", "400ms"))
	distant := a.tell("append", value("distant"), param("at", "2100-01-02T03:04:05.678Z"))
	a.logs("past", "at", "delay")
	notBefore(t, a.events()[1].Time, at)
	notBefore(t, a.events()[2].Time, delayedTo)
	equal(t, "the due time", distant.is("scheduled").Due.UTC().Format(time.RFC3339Nano), "2100-01-02T03:04:05.678Z")
}

func TestATellCanBeCancelledUntilItIsHandled(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	a.ask("stop", `{}`).is(200)
	scheduled := a.tell("append", value("scheduled"), param("delay", "300ms"))
	due := a.tell("append", value("due"), param("delay", "1ms"))
	queued := a.tell("append", value("queued"))
	due.becomes("queued")
	for _, m := range []message{scheduled, due, queued, queued} {
		m.cancel().is(204)
		m.is("cancelled")
	}
	a.resume()
	handled := a.tell("append", value("handled"), param("delay", "400ms"))
	a.logs("handled")
	handled.cancel().fails(409)
	handled.is("done")
}

func TestABadScheduleIsRefused(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	for _, bad := range [][2]string{
		{"delay", "soon"}, {"delay", "5"}, {"delay", "-1s"}, {"delay", ""}, {"delay", "9999999h"},
		{"at", "tomorrow"}, {"at", "2030-01-01T00:00:00"}, {"at", "2030-02-30T00:00:00Z"},
		{"timeout", "0s"}, {"prepare", "perhaps"}, {"dealy", "1s"},
	} {
		a.ask("append", value(bad), async, param(bad[0], bad[1])).fails(400, bad[0])
	}
	a.ask("append", value(1), async, param("delay", "1s"), param("at", "2030-01-01T00:00:00Z")).fails(400, "delay", "at")
	a.ask("append", value(1), param("delay", "1s")).fails(400, "respond-async")
	a.ask("append", value(1)).replies(count(1))
}
