package erasure

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAHistoryIsTrimmedOnlyOnceItsSubscriptionHasHadIt(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, purse, `{"keep_events":5}`)
	s, a := subscribe(t, k), k.Fresh()
	pay(t, a, 40)
	for range 2 { // Meanwhile another type is trimmed, so the host has had the time.
		other := shared.OwnType(t, purse, `{"keep_events":5}`).Fresh()
		pay(t, other, 40)
		awaitTrim(t, other)
	}
	Equal(t, "events", len(a.Events()), 40)
	Equal(t, "the first entry", s.take(40, "ack")[0].Seq, 1)

	var kept []Event
	Eventually(t, func() error {
		kept = awaitTrim(t, a)
		return Unless(len(kept) < 10, "%d events are kept", len(kept))
	})
	Equal(t, "at least five are kept, up to the last", len(kept) >= 5 && kept[len(kept)-1].Seq == 40, true)
	a.Get("?seq=1").FailsAs(404, "history_trimmed")
	a.Get("?seq=40").Has(`{"seq":40}`)
	Mentions(t, watch(t, a)(), `"seq":3`) // From 31 to 36.
	s.do("POST", "/rewind", `{"to":"start"}`).Is(204)
	s.lags(len(a.Events()))
	Equal(t, "the first entry after a rewind", s.take(1, "ack")[0].Seq, a.Events()[0].Seq)
}

func TestATrimmedActorLoadsOnlyByItsSnapshot(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, purse, `{"keep_events":2}`)
	a := k.Fresh()
	pay(t, a, 20)
	awaitTrim(t, a)
	shared.Do(t, "PUT", "/v1/types/"+k.Name+"/module?force=true", string(barePurse.Wasm)).Is(201)
	a.Get("").Fails(500, "trimmed its history", "version 1")
	a.Ask("pay", `{"cents":1}`).FailsAs(500, "history_trimmed")

	k.Deploy(nextPurse.Wasm)
	a.Get("").Has(`{"seq":20}`)
	type state struct {
		Cents    int
		Migrated bool
	}
	Equal(t, "its state", StateOf[state](a), state{2000, true})
}

func TestRetentionRefusesWhatItCannotKeepTo(t *testing.T) {
	Parallel(t)
	patch := func(k ActorType, settings string) Response {
		return shared.Do(t, "PATCH", "/v1/types/"+k.Name, settings)
	}
	patch(shared.TypeOf(t, probe), `{"keep_events":10}`).Fails(400, "snapshot version")
	k := shared.OwnType(t, nextPurse, `{"keep_events":"all","expire_after":"never"}`)
	for _, bad := range []string{`{"keep_events":0}`, `{"keep_events":-1}`, `{"keep_events":1.5}`, `{"keep_events":"some"}`} {
		patch(k, bad).Fails(400, "keep_events")
	}
	for _, bad := range []string{`{"expire_after":5}`, `{"expire_after":"soon"}`, `{"expire_after":""}`} {
		patch(k, bad).Fails(400, "expire_after")
	}
	patch(k, `{"keep_events":null}`).Has(`{"keep_events":100000}`)
}

func TestOnlyAnActorThatHasFinishedExpires(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{}`)
	early, late, idle, awaited, failed := k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh()
	for _, a := range []Actor{early, late, idle, awaited, failed} {
		a.Append(1)
	}
	delayed := awaited.Tell("append", Value(2), Param("delay", "1h"))
	failed.Tell("reject", `{}`).Becomes("dead")
	for _, a := range []Actor{early, awaited, failed} {
		a.Ask("stop", `{}`).Is(200)
	}
	k.Set(`{"expire_after":"100ms"}`)
	expires := func(a Actor) {
		t.Helper()
		Eventually(t, func() error { r := a.Get(""); return Unless(r.Status == 404, "%s", r) })
	}
	expires(early)
	late.Ask("stop", `{}`).Is(200)
	expires(late)
	for _, a := range []Actor{idle, awaited, failed} {
		a.Logs(1)
	}
	delayed.Cancel().Is(204)
	expires(awaited)
	early.Ask("append", Value("again")).Replies(Count(1))
}
