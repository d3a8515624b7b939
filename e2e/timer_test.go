package e2e

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestWhatFallsDueDuringDowntimeFiresOnce(t *testing.T) {
	Parallel(t)
	for ending, goDown := range Endings {
		t.Run(ending, func(t *testing.T) {
			Parallel(t)
			const wait = time.Second
			h := StartHost(t, probe)
			k := h.TypeOf(t, probe)
			timed, hourly, delayed, dated, sent, caller, spared := k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh()
			spared.Send(spared.Mail("remind", `{"name":"t","after_ms":1000,"value":"forgotten"}`), spared.Mail("forget", `{"name":"t"}`))
			timed.Remind("t", wait, "due")
			hourly.Ask("remind", `{"name":"t","after_ms":1000,"every_ms":3600000,"value":"due"}`).Is(200)
			delayed.Tell("append", Value("due"), Param("delay", wait.String()))
			dated.Tell("append", Value("due"), Param("at", time.Now().Add(wait).Format(time.RFC3339Nano)))
			sent.Send(With(sent.Mail("append", Value("due")), "delay_ms", 1000))
			caller.Ask("call", ToJSON(With(k.Fresh().Mail("hold", `{}`), "timeout_ms", 1000))).Is(200)
			goDown(h, t)
			time.Sleep(wait)

			once := func() {
				t.Helper()
				spared.Remind("t", 100*time.Millisecond, "any repeat was due before this")
				spared.Reaches("/timers", `{"items":[]}`)
				for _, a := range []Actor{timed, hourly, delayed, dated, sent} {
					a.Logs("due")
				}
				caller.Logs(Object{"error": "timeout"})
			}
			h.Start(t)
			once()
			h.Crash(t)
			once()
			spared.Logs("any repeat was due before this", "any repeat was due before this")
		})
	}
}

func TestATimerThatIsAlreadyQueuedCanStillBeCancelled(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	k.Set(`{"retry_after":["1h"]}`)
	forgotten, replaced := k.Fresh(), k.Fresh()
	for a, change := range map[Actor]Object{
		forgotten: forgotten.Mail("forget", `{"name":"t"}`),
		replaced:  replaced.Mail("remind", `{"name":"t","after_ms":3600000,"value":"replacement"}`),
	} {
		// The failure holds up the change until the tick is in the mailbox behind it.
		a.Send(a.Mail("remind", `{"name":"t","after_ms":20,"every_ms":20,"value":"tick"}`), a.Mail("crash_until", Flaky(1, "unblocked")), change)
		a.Reaches("/mailbox", `{"status":"retrying","depth":3}`)
	}
	h.Crash(t)
	for a, timers := range map[Actor]int{forgotten: 0, replaced: 1} {
		a.Resume()
		a.Append("behind the tick")
		a.Logs("unblocked", "behind the tick")
		Equal(t, "timers", len(a.Timers()), timers)
	}
}

func TestARepeatingTimerKeepsItsGridAndMissedTicksBecomeOne(t *testing.T) {
	Parallel(t)
	const every = 250 * time.Millisecond
	h := StartHost(t, probe)
	a := h.TypeOf(t, probe).Fresh()
	a.Ask("remind", `{"name":"t","after_ms":250,"every_ms":250,"value":"tick"}`).Is(200)
	origin := a.Timers()[0].Due.Add(-time.Hour)
	onGrid := func(after string) {
		t.Helper()
		a.AwaitEntries(Decode[struct{ Count int }](a.Get("/queries/count").Is(200)).Count + 2)
		Equal(t, "the distance from the grid after "+after, a.Timers()[0].Due.Sub(origin)%every, 0)
	}
	onGrid("some ticks")
	for ending, goDown := range Endings {
		goDown(h, t)
		time.Sleep(4*every + every/3)
		h.Start(t)
		onGrid(ending)
	}
	a.Deploy(probe.Rebuilt)
	onGrid("a deploy")

	last := time.Duration(-1)
	for _, e := range a.Events() {
		slot := e.Time.Sub(origin) / every
		if slot <= last {
			t.Fatalf("tick %d, at %s, is the second in its interval", e.Seq, e.Time)
		}
		last = slot
	}
}

func TestScheduledTellsArriveByTheirTimeAndNotEarly(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	at := time.Now().Add(300 * time.Millisecond).Truncate(time.Millisecond).In(time.FixedZone("", 5*3600+45*60))
	a.Tell("append", Value("past"), Param("at", "2001-01-01T00:00:00Z"))
	a.Tell("append", Value("at"), Param("at", at.Format(time.RFC3339Nano)))
	delayedTo := time.Now().Add(400 * time.Millisecond)
	a.Tell("append", Value("delay"), Param("delay", "400ms"))
	distant := a.Tell("append", Value("distant"), Param("at", "2100-01-02T03:04:05.678Z"))
	a.Logs("past", "at", "delay")
	NotBefore(t, a.Events()[1].Time, at)
	NotBefore(t, a.Events()[2].Time, delayedTo)
	Equal(t, "the due time", distant.Is("scheduled").Due.UTC().Format(time.RFC3339Nano), "2100-01-02T03:04:05.678Z")
}

func TestATellCanBeCancelledUntilItIsHandled(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	a.Ask("stop", `{}`).Is(200)
	scheduled := a.Tell("append", Value("scheduled"), Param("delay", "300ms"))
	due := a.Tell("append", Value("due"), Param("delay", "1ms"))
	queued := a.Tell("append", Value("queued"))
	due.Becomes("queued")
	for _, m := range []Message{scheduled, due, queued, queued} {
		m.Cancel().Is(204)
		m.Is("cancelled")
	}
	a.Resume()
	handled := a.Tell("append", Value("handled"), Param("delay", "400ms"))
	a.Logs("handled")
	handled.Cancel().Fails(409)
	handled.Is("done")
}

func TestABadScheduleIsRefused(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	for _, bad := range [][2]string{
		{"delay", "soon"}, {"delay", "5"}, {"delay", "-1s"}, {"delay", ""}, {"delay", "9999999h"},
		{"at", "tomorrow"}, {"at", "2030-01-01T00:00:00"}, {"at", "2030-02-30T00:00:00Z"},
		{"timeout", "0s"}, {"prepare", "perhaps"}, {"dealy", "1s"},
	} {
		a.Ask("append", Value(bad), Async, Param(bad[0], bad[1])).Fails(400, bad[0])
	}
	a.Ask("append", Value(1), Async, Param("delay", "1s"), Param("at", "2030-01-01T00:00:00Z")).Fails(400, "delay", "at")
	a.Ask("append", Value(1), Param("delay", "1s")).Fails(400, "respond-async")
	a.Ask("append", Value(1)).Replies(Count(1))
}
