package e2e

import "testing"

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	parallel(t)
	k := shared.typeOf(t, account)
	a, transfer := k.fresh(), toJSON(object{"to": unique("payee"), "amount": 5})
	rejection := a.ask("transfer", transfer, key("too poor")).fails(422)
	a.ask("deposit", `{"amount":10}`, key("k")).replies(`{"balance":10}`)
	a.ask("deposit", `{"amount":1}`).replies(`{"balance":11}`)

	a.ask("deposit", `{"amount":10}`, key("k")).replies(`{"balance":10}`)
	a.ask("deposit", " {\n\"amount\": 10 }", key("k")).replies(`{"balance":10}`)
	shared.batch(t, lines(with(a.mail("deposit", `{"amount":10}`), "idempotency_key", "k")))[0].replies(`{"balance":10}`)
	equal(t, "the repeated rejection", a.ask("transfer", transfer, key("too poor")).fails(422), rejection)
	a.get("").has(`{"seq":2,"state":{"balance":11}}`)
	k.fresh().ask("deposit", `{"amount":3}`, key("k")).replies(`{"balance":3}`)
}

func TestAKeyReusedForAnotherRequestIsAConflict(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	a.ask("append", `{"value":9007199254740992}`, key("k")).is(200)
	a.ask("append", `{"value":9007199254740993}`, key("k")).fails(409, `"k"`)
	a.ask("append", `{"value":1}`, key("k"), async).fails(409)
	a.ask("echo", `{"value":9007199254740992}`, key("k")).fails(409)
	a.logs(int64(9007199254740992))
}

func TestRacingRepeatsCountOnce(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, counter).fresh()
	var answers []func() response
	for range 32 {
		answers = append(answers, a.askLater("add", `{"by":1}`, key("k")))
	}
	for _, answer := range answers {
		answer().replies(value(1))
	}
	a.get("").has(`{"seq":1}`)
}

func TestAnAskThatTimedOutStaysQueuedAndARepeatWaitsForIt(t *testing.T) {
	parallel(t)
	a := ownType(t, probe, `{"retry_after":["1h"]}`).fresh()
	a.tell("crash_until", flaky(1, "blocker")).reaches(`{"attempts":1}`)
	m := a.message(a.ask("append", value("slow"), key("k"), param("timeout", "50ms")).fails(504).MessageID)
	m.is("queued")
	repeat := a.askLater("append", value("slow"), key("k"))
	a.get("/mailbox").has(`{"depth":2}`)
	a.resume()
	repeat().replies(count(2))
	m.get().has(`{"status":"done","reply":{"count":2}}`)
	a.logs("blocker", "slow")
}

func TestARefusalOrAFailureDoesNotUseUpItsKey(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	a.ask("crash", `{}`, key("k")).fails(500)
	a.ask("append", `{}`, key("k")).fails(400)
	a.ask("append", value(1), key("k")).replies(count(1))
}

func TestAKeyCannotBeReusedWithAnotherSchedule(t *testing.T) {
	parallel(t)
	a, async := shared.typeOf(t, counter).fresh(), header("Prefer", "respond-async")
	first := a.tell("add", `{"by":1}`, key("k"), param("delay", "1h"))
	equal(t, "the repeat's id", a.tell("add", `{"by":1}`, key("k"), param("delay", "60m")).id, first.id)
	a.ask("add", `{"by":1}`, async, key("k"), param("delay", "2h")).failsAs(409, "key_reused")
	a.ask("add", `{"by":1}`, async, key("k")).failsAs(409, "key_reused")
}
