package main

import (
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

// raw is a command as it is on the wire, which is what other SDKs' probes must match.
func raw(name string, body actor.JSON) any { return actor.Named(name, body) }

func TestValuesComeBackUnchanged(t *testing.T) {
	for _, v := range []actor.JSON{`null`, `18446744073709551616`, `1.0`, `"\u00e9 \n"`, `{"b":[],"a":{}}`} {
		actortest.Given(t, probe).State(actor.JSON(`{"log":[]}`)).
			When(raw("echo", `{"value":`+v+`}`)).Then().Replied(v).
			When(raw("append", `{"value":`+v+`}`)).Replied(Count{1}).
			State(`{"log":[`+v+`]}`).Query("count", Count{1})
	}
}

func TestFailing(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("reject", `{}`)).Rejected("probe_rejected").
		When(raw("crash", `{}`)).Panicked("fail.go").
		Attempt(1).When(raw("crash_until", `{"attempt":2,"value":1}`)).Panicked("asked to crash").
		Attempt(2).When(raw("crash_until", `{"attempt":2,"value":1}`)).Then(Appended{`1`}).
		When(raw("log", `{"text":"hello"}`)).Then().Logged("hello")
}

func TestSending(t *testing.T) {
	actortest.Given(t, probe).As("twin/a").
		When(raw("send", `{"to":[{"type":"x","id":"1","command":"go","body":{"n":1}},
			{"type":"x","id":"2","command":"go","body":{},"delay_ms":5}]}`)).
		Then().Told("x/1", raw("go", `{"n":1}`)).ToldAfter("x/2", 5*time.Millisecond, raw("go", `{}`)).
		When(raw("relay", `{"to":"b","hops":1}`)).Then().Told("twin/b", Relay{"a", 0}).
		When(raw("relay", `{"to":"b","hops":0}`)).Then().NothingElse()
}

func TestCallsAppendTheirEnd(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("call", `{"type":"x","id":"1","command":"go","body":{},"timeout_ms":1000}`)).
		Then().AskedWithin("x/1", time.Second, raw("go", `{}`), Answered{}).
		WhenAnswered("x/1", Answered{}, actor.JSON(`null`)).
		WhenAskFailed("x/1", Answered{}, "timeout", "too slow").
		State(actor.JSON(`{"log":[{"reply":null},{"error":"timeout"}]}`))
}

func TestPublishing(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("publish", `{"topic":"news","key":"k","value":1}`)).Then().Published("news", "k", 1).NothingElse().
		When(raw("publish", `{"topic":"news","key":"","value":null,"after_ms":1000}`)).PublishedAfter("news", "", time.Second, nil)
}

func TestFetchesAppendTheirEnd(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("fetch", `{"endpoint":"bank","method":"GET","path":"/rates"}`)).
		Then().Fetched("bank", actor.Get("/rates"), Answered{}).
		When(raw("fetch", `{"endpoint":"bank","method":"POST","path":"","body":null,"timeout_ms":1000}`)).
		FetchedWithin("bank", time.Second, actor.Post("", actor.JSON(`null`)), Answered{}).
		WhenFetched("bank", Answered{}, 7).
		WhenFetchFailed("bank", Answered{}, "http_402", "no funds").
		State(actor.JSON(`{"log":[{"reply":7},{"error":"http_402"}]}`))
}

func TestACheckBackGetsTheVerdictThatTheLogEndsIn(t *testing.T) {
	question := raw("check_back", `{"message_id":"m","type":"x","id":"1","command":"go","body":{"n":1},"idempotency_key":""}`)
	actortest.Given(t, probe).From("x/1").
		When(question).Then().Replied(actor.JSON(`{"decision":"unknown"}`)).
		When(Append{`"commit"`}).When(question).Replied(actor.JSON(`{"decision":"commit"}`)).
		When(Append{`"cancel"`}).When(question).Replied(actor.JSON(`{"decision":"cancel"}`)).
		When(Append{`1`}).When(question).Replied(actor.JSON(`{"decision":"unknown"}`))
}

func TestTimers(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("remind", `{"name":"a","after_ms":1000,"value":1}`)).StartedTimer("a", time.Second, Append{`1`}).
		When(raw("remind", `{"name":"a","after_ms":0,"every_ms":60000,"value":1}`)).
		StartedRepeatingTimer("a", 0, time.Minute, Append{`1`}).
		When(raw("remind", `{"name":"a","cron":"0 9 * * *","zone":"Asia/Tokyo","value":1}`)).
		StartedCronTimer("a", "0 9 * * *", "Asia/Tokyo", Append{`1`}).
		When(raw("forget", `{"name":"a"}`)).CancelledTimer("a")
}

func TestWaiting(t *testing.T) {
	stash := raw("stash_until", `{"count":1,"value":2,"expiry_ms":1000}`)
	actortest.Given(t, probe).
		When(raw("hold", `{}`)).DeferredReply(0).
		When(raw("hold", `{}`)).DeferredReply(0).
		When(stash).Stashed(time.Second).
		When(raw("release", `{"value":7}`)).RepliedTo("m1", 7).RepliedTo("m2", 7).NothingElse().
		When(raw("release", `{"value":8}`)).NothingElse().
		When(raw("stash_until", `{"count":1,"value":2}`)).Stashed(time.Hour).
		When(Append{`1`}).When(stash).
		State(actor.JSON(`{"log":[1,2]}`))
}

func TestSupervising(t *testing.T) {
	actortest.Given(t, probe).
		When(raw("spawn", `{"id":"kid"}`)).Spawned("probe/kid", nil, ChildFailed{}).NothingElse().
		WhenChildFailed("probe/kid", ChildFailed{}, "panic", "").NothingElse().
		When(raw("direct", `{"id":"kid","directive":"resume"}`)).Directed("probe/kid", actor.Resume).
		When(raw("direct", `{"id":"kid","directive":"dance"}`)).Rejected("unknown_directive").
		When(raw("watch", `{"type":"x","id":"1"}`)).Watched("x/1", Ended{}).
		WhenEnded("x/1", Ended{}).
		When(raw("unwatch", `{"type":"x","id":"1"}`)).Unwatched("x/1").
		When(raw("stop", `{}`)).Stopped().
		State(actor.JSON(`{"log":[{"child_failed":"kid"},{"ended":"1"}]}`))
}
