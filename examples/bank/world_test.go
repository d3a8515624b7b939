package main

import (
	"math"
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

func TestATransferReachesTheOtherAccount(t *testing.T) {
	w := world.New(t, account)
	w.Ask("account/ada", Deposit{100})
	w.Ask("account/ada", Transfer{"bob", 30}).Replied(Account{70})
	w.Ask("account/bob", Transfer{"ada", 31}).Rejected("insufficient_funds")
	w.Restart().State("account/ada", Account{70}).Events("account/bob", Deposited{30})
}

func TestMoneyThatDoesNotFitIsKeptUntilItDoes(t *testing.T) {
	w := world.New(t, account)
	w.Ask("account/bob", Deposit{math.MaxInt64})
	w.Ask("account/ada", Deposit{5})
	w.Ask("account/ada", Transfer{"bob", 5})
	letters := w.DeadLetters()
	if len(letters) != 1 || letters[0].Error.Code != "overflow" {
		t.Fatalf("the dead letters are %+v", letters)
	}
	w.Ask("account/bob", Transfer{"eve", 7})
	w.Redrive(letters[0]).State("account/bob", Account{math.MaxInt64 - 2})
}
