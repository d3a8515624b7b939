package e2e

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

const anOrder = `{"customer":"c-1","items":[{"sku":"tea","qty":2,"price_cents":250}]}`

func TestAnOrderIsCreatedPaidAndShippedThroughKills(t *testing.T) {
	Parallel(t)
	h := StartHost(t, order)
	a := h.TypeOf(t, order).Actor("42")
	for i, step := range []struct{ command, body, status, refused, refusedBody string }{
		{"create", anOrder, "created", "pay", `{"payment_id":"p-1","amount_cents":499}`},
		{"pay", `{"payment_id":"p-1","amount_cents":500}`, "paid", "cancel", `{}`},
		{"ship", `{"tracking":"T-1"}`, "shipped", "create", anOrder},
	} {
		status := Object{"status": step.status}
		a.Ask(step.command, step.body).Replies(ToJSON(status))
		h.Crash(t)
		a.Ask(step.refused, step.refusedBody).Fails(422)
		a.Get("").Has(ToJSON(Object{"type": "order", "id": "42", "seq": i + 1, "state": status}))
		e := a.Events()[i]
		Equal(t, "the event", []any{e.Seq, e.Name, Parse(string(e.Data))}, []any{i + 1, step.status, Parse(step.body)})
	}
}

func TestAnOrderIsSetToCancelItselfUntilItIsPaid(t *testing.T) {
	Parallel(t)
	a, before := shared.TypeOf(t, order).Fresh(), time.Now()
	a.Ask("create", anOrder).Is(200)
	a.Get("/timers").Has(`{"items":[{"command":"cancel"}]}`)
	set := a.Timers()[0].Due.Add(-30 * time.Minute)
	NotBefore(t, set, before)
	NotBefore(t, time.Now(), set)
	a.Ask("pay", `{"payment_id":"p-1","amount_cents":500}`).Is(200)
	Equal(t, "timers", len(a.Timers()), 0)
}

func TestSumsKeepAllSixtyFourBitsAndNeverWrap(t *testing.T) {
	Parallel(t)
	o, c := shared.TypeOf(t, order).Fresh(), shared.TypeOf(t, counter).Fresh()
	o.Ask("create", `{"customer":"c","items":[{"sku":"a","qty":4294967296,"price_cents":4294967296}]}`).Fails(422)
	o.Ask("create", `{"customer":"c","items":[{"sku":"a","qty":1,"price_cents":9007199254740993}]}`).Is(200)
	o.Ask("pay", `{"payment_id":"p","amount_cents":9007199254740992}`).Fails(422)
	o.Ask("pay", `{"payment_id":"p","amount_cents":9007199254740993}`).Is(200)
	c.Ask("add", `{"by":-9223372036854775808}`).Replies(`{"value":-9223372036854775808}`)
	c.Ask("add", `{"by":-1}`).Fails(422)
	c.Ask("add", `{"by":9223372036854775807}`).Replies(`{"value":-1}`)
}
