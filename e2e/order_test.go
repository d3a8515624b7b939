package e2e

import (
	"testing"
	"time"
)

const anOrder = `{"customer":"c-1","items":[{"sku":"tea","qty":2,"price_cents":250}]}`

func TestAnOrderIsCreatedPaidAndShippedThroughKills(t *testing.T) {
	parallel(t)
	h := startHost(t, order)
	a := h.typeOf(t, order).actor("42")
	for i, step := range []struct{ command, body, status, refused, refusedBody string }{
		{"create", anOrder, "created", "pay", `{"payment_id":"p-1","amount_cents":499}`},
		{"pay", `{"payment_id":"p-1","amount_cents":500}`, "paid", "cancel", `{}`},
		{"ship", `{"tracking":"T-1"}`, "shipped", "create", anOrder},
	} {
		status := object{"status": step.status}
		a.ask(step.command, step.body).replies(toJSON(status))
		h.crash(t)
		a.ask(step.refused, step.refusedBody).fails(422)
		a.get("").has(toJSON(object{"type": "order", "id": "42", "seq": i + 1, "state": status}))
		e := a.events()[i]
		equal(t, "the event", []any{e.Seq, e.Name, parse(string(e.Data))}, []any{i + 1, step.status, parse(step.body)})
	}
}

func TestAnOrderIsSetToCancelItselfUntilItIsPaid(t *testing.T) {
	parallel(t)
	a, before := shared.typeOf(t, order).fresh(), time.Now()
	a.ask("create", anOrder).is(200)
	a.get("/timers").has(`{"items":[{"command":"cancel"}]}`)
	set := a.timers()[0].Due.Add(-30 * time.Minute)
	notBefore(t, set, before)
	notBefore(t, time.Now(), set)
	a.ask("pay", `{"payment_id":"p-1","amount_cents":500}`).is(200)
	equal(t, "timers", len(a.timers()), 0)
}

func TestSumsKeepAllSixtyFourBitsAndNeverWrap(t *testing.T) {
	parallel(t)
	o, c := shared.typeOf(t, order).fresh(), shared.typeOf(t, counter).fresh()
	o.ask("create", `{"customer":"c","items":[{"sku":"a","qty":4294967296,"price_cents":4294967296}]}`).fails(422)
	o.ask("create", `{"customer":"c","items":[{"sku":"a","qty":1,"price_cents":9007199254740993}]}`).is(200)
	o.ask("pay", `{"payment_id":"p","amount_cents":9007199254740992}`).fails(422)
	o.ask("pay", `{"payment_id":"p","amount_cents":9007199254740993}`).is(200)
	c.ask("add", `{"by":-9223372036854775808}`).replies(`{"value":-9223372036854775808}`)
	c.ask("add", `{"by":-1}`).fails(422)
	c.ask("add", `{"by":9223372036854775807}`).replies(`{"value":-1}`)
}
