package main

import (
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

// The other types are programs of their own, so stand-ins take their place.
// Each agrees to its commands, and stores them.

func agree[C any](_ struct{}, command C) actor.Decision { return actor.Emit(command) }
func ignore[E any](s struct{}, _ E) struct{}            { return s }

func standIn[A, B any](name string) *actor.Behaviour {
	return actor.Define(name, actor.Decide(agree[A]), actor.Apply(ignore[A]), actor.Decide(agree[B]), actor.Apply(ignore[B]))
}

func TestAPaymentServiceThatIsDownUndoesTheCheckout(t *testing.T) {
	items := []Item{{"tea", 2, 250}}
	w := world.New(t, checkout, standIn[Create, Cancel]("order"), standIn[Reserve, Release]("inventory"))
	start := w.Ask("checkout/1", Start{"ada", items}).Pending()
	w.Advance(10 * time.Second)
	start.Rejected("timeout")
	w.Events("order/1", Create{"ada", items}, Cancel{}).Events(warehouse, Reserve{"1", items}, Release{"1"})

	w.Deploy(standIn[Charge, Refund]("payment")).Events("payment/ada", Charge{"1", 500}, Refund{"1"})
}
