package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func TestARefundReturnsTheChargeOnce(t *testing.T) {
	actortest.Given(t, payment).When(TopUp{700}).
		When(Charge{"c1", 500}).State(Wallet{BalanceCents: 200}).
		When(Charge{"c2", 500}).Rejected("insufficient_funds").
		When(Charge{"c2", -1}).Rejected("invalid_amount").
		When(Refund{"c1"}).When(Refund{"c1"}).State(Wallet{BalanceCents: 700})
}

func TestAChargeAfterItsRefundIsRefused(t *testing.T) {
	actortest.Given(t, payment, ToppedUp{700}).
		When(Refund{"c1"}).
		When(Charge{"c1", 500}).Rejected("duplicate").State(Wallet{BalanceCents: 700})
}
