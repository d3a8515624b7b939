package main

import (
	"math"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

var tea = []Item{{SKU: "tea", Qty: 2, PriceCents: 250}}

func TestAnOrderIsCreatedPaidAndShipped(t *testing.T) {
	actortest.Given(t, order).Query("status", Reply{"new"}).
		When(Create{"ada", tea}).Then(Created{"ada", tea}).Replied(Reply{"created"}).
		StartedTimer("unpaid", 30*time.Minute, Cancel{}).NothingElse().
		When(Pay{"p-1", 500}).Then(Paid{"p-1", 500}).Replied(Reply{"paid"}).
		CancelledTimer("unpaid").NothingElse().
		When(Ship{"t-1"}).Then(Shipped{"t-1"}).Replied(Reply{"shipped"}).NothingElse().
		State(Order{"shipped", "ada", tea, 500})
}

func TestTheWireNamesAreThoseOfEveryLanguage(t *testing.T) {
	const body actor.JSON = `{"customer":"ada","items":[{"sku":"tea","qty":2,"price_cents":250}]}`
	const payment actor.JSON = `{"payment_id":"p-1","amount_cents":500}`
	actortest.Given(t, order).
		When(actor.Named("create", body)).Then(actor.Named("created", body)).
		When(actor.Named("pay", payment)).Then(actor.Named("paid", payment)).
		Replied(actor.JSON(`{"status":"paid"}`))
}

func TestOnlyAnUnpaidOrderCanBeCancelled(t *testing.T) {
	actortest.Given(t, order, Created{"ada", tea}).
		When(Cancel{}).Then(Cancelled{}).CancelledTimer("unpaid").Replied(Reply{"cancelled"}).
		When(Pay{"p-1", 500}).Rejected("order_cancelled")
	actortest.Given(t, order, Created{"ada", tea}, Paid{"p-1", 500}).
		When(Cancel{}).Rejected("order_paid")
}

func TestStepsCannotBeSkippedOrRepeated(t *testing.T) {
	actortest.Given(t, order).
		When(Pay{"p-1", 0}).Rejected("not_created").
		When(Create{"ada", tea}).
		When(Create{"bob", tea}).Rejected("order_created").
		When(Ship{"t-1"}).Rejected("order_created").
		When(Pay{"p-1", 499}).Rejected("wrong_amount")
}

func TestItemsAreChecked(t *testing.T) {
	actortest.Given(t, order).
		When(Create{"ada", nil}).Rejected("no_items").
		When(Create{"ada", []Item{{"tea", 0, 1}}}).Rejected("invalid_item").
		When(Create{"ada", []Item{{"tea", 1, -1}}}).Rejected("invalid_item").
		When(Create{"ada", []Item{{"tea", 1 << 32, 1 << 32}}}).Rejected("total_overflow").
		When(Create{"ada", []Item{{"tea", 1, math.MaxInt64}, {"cup", 1, 1}}}).Rejected("total_overflow").
		When(Create{"ada", []Item{{"tea", 1, math.MaxInt64}, {"gift", 9, 0}}}).
		When(Pay{"p-1", math.MaxInt64}).Replied(Reply{"paid"})
}
