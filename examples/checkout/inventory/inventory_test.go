package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func stock(tea int64) Inventory { return Inventory{Stock: map[string]int64{"tea": tea}} }

func TestAReleaseReturnsTheStockOnce(t *testing.T) {
	actortest.Given(t, inventory).When(Restock{"tea", 3}).
		When(actor.Named("reserve", actor.JSON(`{"checkout":"c1","items":[{"sku":"tea","qty":2,"price_cents":250}]}`))).
		State(stock(1)).
		When(Release{"c1"}).When(Release{"c1"}).State(stock(3))
}

func TestStockIsNeverOversold(t *testing.T) {
	actortest.Given(t, inventory, Restocked{"tea", 3}).
		When(Reserve{"c1", []Line{{"tea", 2}, {"tea", 2}}}).Rejected("out_of_stock").
		When(Reserve{"c1", []Line{{"tea", -1}}}).Rejected("invalid_item")
}

func TestAReservationAfterItsReleaseIsRefused(t *testing.T) {
	actortest.Given(t, inventory, Restocked{"tea", 3}).
		When(Release{"c1"}).
		When(Reserve{"c1", []Line{{"tea", 2}}}).Rejected("duplicate").State(stock(3))
}
