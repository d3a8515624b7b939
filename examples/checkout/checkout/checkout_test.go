package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

var (
	basket = Start{"ada", []Item{{"tea", 2, 250}}}
	ok     = struct{}{}
)

// at is a checkout that waits for the answer to a step.
func at(t *testing.T, step string) *actortest.Scenario {
	return actortest.Given(t, checkout, Started{basket, "caller"}, Advanced{step}).As("checkout/c1")
}

func TestTheCallerIsAnsweredOnceTheOrderIsPaid(t *testing.T) {
	actortest.Given(t, checkout).As("checkout/c1").
		When(basket).DeferredReply(0).StartedTimer("deadline", deadline, Expire{}).
		Asked("order/c1", Create(basket), Answered{Step: creating}).NothingElse().
		WhenAnswered("order/c1", Answered{Step: creating}, ok).
		Asked(warehouse, Reserve{"c1", basket.Items}, Answered{Step: reserving}).NothingElse().
		WhenAnswered(warehouse, Answered{Step: reserving}, ok).
		Asked("payment/ada", Charge{"c1", 500}, Answered{Step: charging}).NothingElse().
		WhenAnswered("payment/ada", Answered{Step: charging}, ok).CancelledTimer("deadline").
		Asked("order/c1", Pay{"c1", 500}, Answered{Step: paying}).NothingElse().
		WhenAnswered("order/c1", Answered{Step: paying}, ok).
		Then(Advanced{completed}).RepliedTo("m1", Receipt{completed, 500}).NothingElse().
		When(basket).Rejected("already_started")
}

func TestATellHasNobodyToAnswer(t *testing.T) {
	actortest.Given(t, checkout).Waiting(false).
		When(Start{"", basket.Items}).Rejected("invalid_customer").
		When(basket).Then(Started{Start: basket}).
		When(Expire{}).CancelledTimer("deadline").NothingElse()
}

func TestARefusalUndoesTheStepsBeforeIt(t *testing.T) {
	at(t, reserving).WhenAskFailed(warehouse, Answered{Step: reserving}, "out_of_stock", "no tea").
		Then(Failed{"out_of_stock", "no tea"}).RejectedTo("caller", "out_of_stock").
		Told(warehouse, Release{"c1"}).Told("order/c1", Cancel{}).CancelledTimer("deadline").NothingElse()
}

func TestAChargeThatSucceedsAfterTheDeadlineIsAlreadyRefunded(t *testing.T) {
	at(t, charging).When(Expire{}).RejectedTo("caller", "timeout").
		Told("payment/ada", Refund{"c1"}).Told(warehouse, Release{"c1"}).Told("order/c1", Cancel{}).
		WhenAnswered("payment/ada", Answered{Step: charging}, ok).Then().NothingElse()
}

func TestOnlyAnOrderThatThisCheckoutCreatedIsCancelled(t *testing.T) {
	at(t, creating).WhenAskFailed("order/c1", Answered{Step: creating}, "order_created", "").
		RejectedTo("caller", "order_created").CancelledTimer("deadline").NothingElse()
	at(t, creating).When(Expire{}).RejectedTo("caller", "timeout").CancelledTimer("deadline").NothingElse().
		WhenAnswered("order/c1", Answered{Step: creating}, ok).Then().Told("order/c1", Cancel{})
}

func TestNothingIsUndoneWhileTheOrderMayBePaid(t *testing.T) {
	at(t, paying).WhenAskFailed("order/c1", Answered{Step: paying}, "timeout", "").
		Then(Advanced{confirming}).StartedTimer("confirm", confirmAfter, Confirm{}).NothingElse().
		When(Confirm{}).Asked("order/c1", Pay{"c1", 500}, Answered{Step: confirming}).
		WhenAskFailed("order/c1", Answered{Step: confirming}, "stopped", "").
		Then().StartedTimer("confirm", confirmAfter, Confirm{}).NothingElse().
		WhenAskFailed("order/c1", Answered{Step: confirming}, "order_paid", "").
		RepliedTo("caller", Receipt{completed, 500}).NothingElse()
}

func TestACancelledOrderIsRefunded(t *testing.T) {
	for _, step := range []string{paying, confirming} {
		at(t, step).WhenAskFailed("order/c1", Answered{Step: step}, "order_cancelled", "").
			RejectedTo("caller", "order_cancelled").Told("payment/ada", Refund{"c1"}).Told(warehouse, Release{"c1"})
	}
}
