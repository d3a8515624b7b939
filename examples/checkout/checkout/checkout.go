// Command checkout is a saga: it creates an order, reserves its stock, charges
// the customer and marks the order paid, or else undoes what it did.
package main

import (
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// The statuses, in order.
const (
	creating   = "creating"
	reserving  = "reserving"
	charging   = "charging"
	paying     = "paying"     // A paid order cannot be undone, so the deadline ends here.
	confirming = "confirming" // Paying timed out, and may or may not have happened.
	completed  = "completed"
	failed     = "failed"
)

const (
	warehouse    actor.Address = "inventory/main"
	deadline                   = 10 * time.Second
	confirmAfter               = 5 * time.Second
)

// Checkout is the state. The order has the same id.
type Checkout struct {
	Status   string
	Customer string
	Items    []Item
	Failure  string `json:",omitempty"`
	caller   string
}

func (c Checkout) start(ctx *actor.Context, cmd Start) actor.Decision {
	if c.Status != "" {
		return actor.Reject("already_started", "this checkout is "+c.Status+"; use a new id")
	}
	if !actor.At("payment", cmd.Customer).Valid() {
		return actor.Reject("invalid_customer", "customer must be a wallet's id, of 1 to 512 bytes")
	}
	d := actor.Emit(Started{Start: cmd})
	if ctx.Waiting() {
		d = actor.Emit(Started{Start: cmd, Caller: ctx.MessageID()}).DeferReply(0)
	}
	return d.StartTimer("deadline", deadline, Expire{}).Ask(order(ctx), Create(cmd), Answered{Step: creating})
}

func (c Checkout) answered(ctx *actor.Context, a Answered) actor.Decision {
	id := ctx.Self().ID()
	switch {
	case a.Step != c.Status && a.Step == creating && a.OK():
		// Only now is it certain that the order is this checkout's to cancel.
		return actor.Accept().Tell(order(ctx), Cancel{})
	case a.Step != c.Status:
		return actor.Accept() // Late: its step was undone when the deadline passed.
	case c.Status == paying || c.Status == confirming:
		return c.settle(ctx, a)
	case !a.OK():
		return c.fail(ctx, a.Code, a.Detail)
	case c.Status == creating:
		return actor.Emit(Advanced{reserving}).Ask(warehouse, Reserve{id, c.Items}, Answered{Step: reserving})
	case c.Status == reserving:
		return actor.Emit(Advanced{charging}).Ask(c.wallet(), Charge{id, c.total()}, Answered{Step: charging})
	}
	return actor.Emit(Advanced{paying}).CancelTimer("deadline").Ask(order(ctx), Pay{id, c.total()}, Answered{Step: paying})
}

// settle ends the saga only once it is known whether the order is paid.
func (c Checkout) settle(ctx *actor.Context, a Answered) actor.Decision {
	switch {
	case a.OK(), c.Status == confirming && (a.Code == "order_paid" || a.Code == "order_shipped"):
		d := actor.Emit(Advanced{completed})
		if c.caller != "" {
			d = d.ReplyTo(c.caller, Receipt{completed, c.total()})
		}
		return d
	case a.Code == "order_cancelled", a.Code == "not_created", c.Status == paying && a.Code != "timeout":
		return c.fail(ctx, a.Code, a.Detail)
	case c.Status == paying:
		return actor.Emit(Advanced{confirming}).StartTimer("confirm", confirmAfter, Confirm{})
	}
	return actor.Accept().StartTimer("confirm", confirmAfter, Confirm{})
}

func (c Checkout) confirm(ctx *actor.Context, _ Confirm) actor.Decision {
	return actor.Accept().Ask(order(ctx), Pay{ctx.Self().ID(), c.total()}, Answered{Step: confirming})
}

func (c Checkout) expire(ctx *actor.Context, _ Expire) actor.Decision {
	return c.fail(ctx, "timeout", "no answer in time while "+c.Status)
}

// fail undoes every step that was begun, since one without an answer may still happen.
func (c Checkout) fail(ctx *actor.Context, code, detail string) actor.Decision {
	id := ctx.Self().ID()
	d := actor.Emit(Failed{code, detail}).CancelTimer("deadline")
	switch c.Status {
	case reserving:
		d = d.Tell(warehouse, Release{id}).Tell(order(ctx), Cancel{})
	case charging:
		d = d.Tell(c.wallet(), Refund{id}).Tell(warehouse, Release{id}).Tell(order(ctx), Cancel{})
	case paying, confirming: // The order has refused, so it is past cancelling.
		d = d.Tell(c.wallet(), Refund{id}).Tell(warehouse, Release{id})
	}
	if c.caller != "" {
		d = d.RejectTo(c.caller, code, detail)
	}
	return d
}

func order(ctx *actor.Context) actor.Address { return actor.At("order", ctx.Self().ID()) }
func (c Checkout) wallet() actor.Address     { return actor.At("payment", c.Customer) }

// total cannot overflow, because the order has accepted these items.
func (c Checkout) total() (cents int64) {
	for _, item := range c.Items {
		cents += item.Qty * item.PriceCents
	}
	return cents
}

func (Checkout) started(e Started) Checkout {
	return Checkout{Status: creating, Customer: e.Customer, Items: e.Items, caller: e.Caller}
}

func (c Checkout) advanced(e Advanced) Checkout { c.Status = e.Status; return c }
func (c Checkout) failed(e Failed) Checkout     { c.Status, c.Failure = failed, e.Code; return c }

var checkout = actor.Define("checkout",
	actor.DecideWith(Checkout.start).Replies(Receipt{}),
	actor.DecideWith(Checkout.answered),
	actor.DecideWith(Checkout.expire).Private(),
	actor.DecideWith(Checkout.confirm).Private(),
	actor.Apply(Checkout.started), actor.Apply(Checkout.advanced), actor.Apply(Checkout.failed),
)

func init() { actor.Export(checkout) }
func main() {}
