// Command order is an order for one product, which ships once it is paid and in stock.
package main

import (
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// The commands. Create and Pay come from Kafka, and Ship from the stock.
type (
	Create struct {
		Customer, SKU string
		Qty           uint32
		TotalCents    uint32
	}
	Pay struct {
		PaymentID   string
		AmountCents uint32
	}
	Ship   struct{}
	Cancel struct{}
)

// The events.
type (
	Created   Create
	Paid      Pay
	Shipped   Ship
	Cancelled Cancel
)

// Allocate asks the stock to ship this order when it can.
type Allocate struct {
	Order string
	Qty   uint32
}

// Order is the state. Its status is empty until it is created.
type Order struct {
	Status string
	Create
}

const timeToPay = 30 * time.Minute

func (o Order) create(c Create) actor.Decision {
	switch {
	case o.Status != "":
		return o.notNow()
	case c.SKU == "" || c.Qty == 0:
		return actor.Reject("no_items", "an order needs a sku and a qty")
	}
	return actor.Emit(Created(c)).StartTimer("unpaid", timeToPay, Cancel{})
}

func (o Order) pay(ctx *actor.Context, c Pay) actor.Decision {
	switch {
	case o.Status == "": // Kafka keeps no order between two topics.
		return actor.Stash(timeToPay)
	case o.Status != "created":
		return o.notNow()
	case c.AmountCents != o.TotalCents:
		return actor.Reject("wrong_amount", "amount_cents must be the order's total")
	}
	return actor.Emit(Paid(c)).CancelTimer("unpaid").Tell(actor.At("stock", o.SKU), Allocate{ctx.Self().ID(), o.Qty})
}

func (Order) ship(Ship) actor.Decision { return actor.Emit(Shipped{}) }

func (o Order) cancel(Cancel) actor.Decision {
	if o.Status != "created" {
		return o.notNow()
	}
	return actor.Emit(Cancelled{}).CancelTimer("unpaid")
}

func (o Order) notNow() actor.Decision {
	if o.Status == "" {
		return actor.Reject("not_created", "the order does not exist")
	}
	return actor.Reject("order_"+o.Status, "not allowed, because the order is "+o.Status)
}

func (Order) created(e Created) Order     { return Order{"created", Create(e)} }
func (o Order) paid(Paid) Order           { return Order{"paid", o.Create} }
func (o Order) shipped(Shipped) Order     { return Order{"shipped", o.Create} }
func (o Order) cancelled(Cancelled) Order { return Order{"cancelled", o.Create} }

var order = actor.Define("order",
	actor.Decide(Order.create), actor.Apply(Order.created),
	actor.DecideWith(Order.pay), actor.Apply(Order.paid),
	actor.Decide(Order.ship).Private(), actor.Apply(Order.shipped),
	actor.Decide(Order.cancel), actor.Apply(Order.cancelled),
)

func init() { actor.Export(order) }
func main() {}
