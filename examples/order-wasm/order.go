// Command order-wasm is an order that is created, paid and shipped, or else cancelled.
package main

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// Item is one line of an order.
type Item struct {
	SKU             string
	Qty, PriceCents int64
}

// The commands.
type (
	Create struct {
		Customer string
		Items    []Item
	}
	Pay struct {
		PaymentID   string
		AmountCents int64
	}
	Ship   struct{ Tracking string }
	Cancel struct{}
)

// The events, each with the fields of its command.
type (
	Created   Create
	Paid      Pay
	Shipped   Ship
	Cancelled Cancel
)

// Reply answers every command, and the status query.
type Reply struct{ Status string }

// Order is the state. Its status is empty until it is created.
type Order struct {
	Status     string
	Customer   string
	Items      []Item
	TotalCents int64
}

const timeToPay = 30 * time.Minute

func (o Order) create(c Create) actor.Decision {
	if o.Status != "" {
		return o.notNow()
	}
	if len(c.Items) == 0 {
		return actor.Reject("no_items", "an order needs at least one item")
	}
	for _, item := range c.Items {
		if item.Qty <= 0 || item.PriceCents < 0 {
			return actor.Reject("invalid_item", item.SKU+": qty must be positive and price_cents must not be negative")
		}
	}
	if _, ok := total(c.Items); !ok {
		return actor.Reject("total_overflow", "the total does not fit in 64 bits")
	}
	return actor.Emit(Created(c)).StartTimer("unpaid", timeToPay, Cancel{}).Reply(Reply{"created"})
}

func (o Order) pay(c Pay) actor.Decision {
	if o.Status != "created" {
		return o.notNow()
	}
	if c.AmountCents != o.TotalCents {
		return actor.Reject("wrong_amount", "amount_cents must be the total, "+strconv.FormatInt(o.TotalCents, 10))
	}
	return actor.Emit(Paid(c)).CancelTimer("unpaid").Reply(Reply{"paid"})
}

func (o Order) ship(c Ship) actor.Decision {
	if o.Status != "paid" {
		return o.notNow()
	}
	return actor.Emit(Shipped(c)).Reply(Reply{"shipped"})
}

func (o Order) cancel(Cancel) actor.Decision {
	if o.Status != "created" {
		return o.notNow()
	}
	return actor.Emit(Cancelled{}).CancelTimer("unpaid").Reply(Reply{"cancelled"})
}

// notNow names the status in its code, so that a caller who repeats a command
// can tell whether the first attempt worked.
func (o Order) notNow() actor.Decision {
	if o.Status == "" {
		return actor.Reject("not_created", "the order does not exist; create it first")
	}
	return actor.Reject("order_"+o.Status, "not allowed, because the order is "+o.Status)
}

func (Order) created(e Created) Order {
	cents, _ := total(e.Items)
	return Order{"created", e.Customer, e.Items, cents}
}

func (o Order) paid(Paid) Order           { o.Status = "paid"; return o }
func (o Order) shipped(Shipped) Order     { o.Status = "shipped"; return o }
func (o Order) cancelled(Cancelled) Order { o.Status = "cancelled"; return o }

func (o Order) status() Reply { return Reply{cmp.Or(o.Status, "new")} }

func total(items []Item) (cents int64, ok bool) {
	for _, item := range items {
		if item.PriceCents > 0 && item.Qty > (math.MaxInt64-cents)/item.PriceCents {
			return 0, false
		}
		cents += item.Qty * item.PriceCents
	}
	return cents, true
}

var order = actor.Define("order",
	actor.Decide(Order.create).Replies(Reply{}), actor.Apply(Order.created),
	actor.Decide(Order.pay).Replies(Reply{}), actor.Apply(Order.paid),
	actor.Decide(Order.ship).Replies(Reply{}), actor.Apply(Order.shipped),
	actor.Decide(Order.cancel).Replies(Reply{}), actor.Apply(Order.cancelled),
	actor.Query("status", Order.status),
)

func init() { actor.Export(order) }
func main() {}
