package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

var tea = Create{"ada", "tea", 2, 500}

func TestAPaymentWaitsForItsOrder(t *testing.T) {
	w := world.New(t, order)
	w.Tell("order/1", Pay{"p1", 500}).Pending()
	w.Tell("order/1", tea)
	w.Advance(2*timeToPay).Events("order/1", Created(tea), Paid{"p1", 500})
}

func TestOnlyTheExactTotalPaysAndOnlyOnce(t *testing.T) {
	actortest.Given(t, order, Created(tea)).As("order/1").
		When(Pay{"p1", 499}).Rejected("wrong_amount").
		When(Pay{"p2", 500}).Told("stock/tea", Allocate{"1", 2}).
		When(Pay{"p3", 500}).Rejected("order_paid")
}

func TestAnUnpaidOrderIsCancelled(t *testing.T) {
	w := world.New(t, order)
	w.Tell("order/1", tea)
	w.Advance(timeToPay).Events("order/1", Created(tea), Cancelled{})
}
