package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func TestOrdersWaitInLineForStock(t *testing.T) {
	actortest.Given(t, stock, Received{"d1", 2}, Requested{"large", 3}, Requested{"small", 1}).As("stock/tea").
		When(Serve{}).NothingElse().
		When(Receive{"d2", 2}).Told("stock/tea", Serve{}).
		When(Serve{}).Then(Allocated{"large", 3}).Told("order/large", Ship{}).Told("stock/tea", Serve{}).
		When(Serve{}).Then(Allocated{"small", 1}).Told("order/small", Ship{}).
		State(Stock{0, []Allocate{}})
}
