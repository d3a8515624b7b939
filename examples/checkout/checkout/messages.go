package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

// Item is one line of the order.
type Item struct {
	SKU             string
	Qty, PriceCents int64
}

// The commands.
type (
	Start struct {
		Customer string
		Items    []Item
	}
	// Answered is the end of the ask that Step made.
	Answered struct {
		actor.Answer[struct{}]
		Step string
	}
	Expire  struct{} // The deadline has passed.
	Confirm struct{} // Time to ask again whether the order is paid.
)

// The events.
type (
	Started struct {
		Start
		Caller string `json:",omitempty"` // The id of the message that waits for the outcome.
	}
	Advanced struct{ Status string }
	Failed   struct{ Code, Detail string }
)

// What the other actors are sent.
type (
	Create Start
	Pay    struct {
		PaymentID   string
		AmountCents int64
	}
	Cancel  struct{}
	Reserve struct {
		Checkout string
		Items    []Item
	}
	Release struct{ Checkout string }
	Charge  struct {
		Checkout    string
		AmountCents int64
	}
	Refund struct{ Checkout string }
)

// Receipt is the deferred reply to Start.
type Receipt struct {
	Status     string
	TotalCents int64
}
