package e2e

import (
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	Parallel(t)
	k := shared.TypeOf(t, account)
	a, transfer := k.Fresh(), ToJSON(Object{"to": Unique("payee"), "amount": 5})
	rejection := a.Ask("transfer", transfer, Key("too poor")).Fails(422)
	a.Ask("deposit", `{"amount":10}`, Key("k")).Replies(`{"balance":10}`)
	a.Ask("deposit", `{"amount":1}`).Replies(`{"balance":11}`)

	a.Ask("deposit", `{"amount":10}`, Key("k")).Replies(`{"balance":10}`)
	a.Ask("deposit", " {\n\"amount\": 10 }", Key("k")).Replies(`{"balance":10}`)
	shared.Batch(t, Lines(With(a.Mail("deposit", `{"amount":10}`), "idempotency_key", "k")))[0].Replies(`{"balance":10}`)
	Equal(t, "the repeated rejection", a.Ask("transfer", transfer, Key("too poor")).Fails(422), rejection)
	a.Get("").Has(`{"seq":2,"state":{"balance":11}}`)
	k.Fresh().Ask("deposit", `{"amount":3}`, Key("k")).Replies(`{"balance":3}`)
}

func TestAKeyReusedForAnotherRequestIsAConflict(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	a.Ask("append", `{"value":9007199254740992}`, Key("k")).Is(200)
	a.Ask("append", `{"value":9007199254740993}`, Key("k")).Fails(409, `"k"`)
	a.Ask("append", `{"value":1}`, Key("k"), Async).Fails(409)
	a.Ask("echo", `{"value":9007199254740992}`, Key("k")).Fails(409)
	a.Logs(int64(9007199254740992))
}

// Callers that wait together share one answer even if their message is stored many times. So in
// each round the repeats go on until after the turn, and the count is asked for behind all the mail.
func TestRacingRepeatsCountOnce(t *testing.T) {
	Parallel(t)
	const rounds, racers = 5, 16
	a := shared.TypeOf(t, counter).Fresh()
	for round := 1; round <= rounds; round++ {
		key := Key(fmt.Sprint(round))
		var asks, tells []func() Response
		for range racers {
			asks, tells = append(asks, a.AskLater("add", `{"by":1}`, key)), append(tells, a.AskLater("add", `{"by":1}`, key, Async))
		}
		for i := range racers {
			asks[i]().Replies(Value(round))
			tells[i]().Is(202)
			a.Ask("add", `{"by":1}`, key).Replies(Value(round))
		}
	}
	a.Ask("add", `{"by":1}`).Replies(Value(rounds + 1))
}

func TestAnAskThatTimedOutStaysQueuedAndARepeatWaitsForIt(t *testing.T) {
	Parallel(t)
	a := ownType(t, probe, `{"retry_after":["1h"]}`).Fresh()
	a.Tell("crash_until", Flaky(1, "blocker")).Reaches(`{"attempts":1}`)
	m := a.Message(a.Ask("append", Value("slow"), Key("k"), Param("timeout", "50ms")).Fails(504).MessageID)
	m.Is("queued")
	repeat := a.AskLater("append", Value("slow"), Key("k"))
	a.Get("/mailbox").Has(`{"depth":2}`)
	a.Resume()
	repeat().Replies(Count(2))
	m.Get().Has(`{"status":"done","reply":{"count":2}}`)
	a.Logs("blocker", "slow")
}

func TestARefusalOrAFailureDoesNotUseUpItsKey(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	a.Ask("crash", `{}`, Key("k")).Fails(500)
	a.Ask("append", `{}`, Key("k")).Fails(400)
	a.Ask("append", Value(1), Key("k")).Replies(Count(1))
}

func TestAKeyCannotBeReusedWithAnotherSchedule(t *testing.T) {
	Parallel(t)
	a, async := shared.TypeOf(t, counter).Fresh(), Header("Prefer", "respond-async")
	first := a.Tell("add", `{"by":1}`, Key("k"), Param("delay", "1h"))
	Equal(t, "the repeat's id", a.Tell("add", `{"by":1}`, Key("k"), Param("delay", "60m")).ID, first.ID)
	a.Ask("add", `{"by":1}`, async, Key("k"), Param("delay", "2h")).FailsAs(409, "key_reused")
	a.Ask("add", `{"by":1}`, async, Key("k")).FailsAs(409, "key_reused")
}
