package main

import (
	"math"
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func TestATransferDebitsAndTellsTheOtherAccount(t *testing.T) {
	actortest.Given(t, account).
		When(Deposit{100}).Then(Deposited{100}).Replied(Account{100}).
		When(Transfer{"bob", 100}).Then(Transferred{"bob", 100}).Replied(Account{0}).
		Told("account/bob", Deposit{100}).NothingElse().
		State(Account{0})
}

func TestATransferStaysWithinTheTypeDeployed(t *testing.T) {
	actortest.Given(t, account, Deposited{5}).As("savings/ada").
		When(Transfer{"b/ob", 1}).Told("savings/b/ob", Deposit{1})
}

func TestBadAmountsAndAccountsChangeNothing(t *testing.T) {
	actortest.Given(t, account, Deposited{10}).
		When(Deposit{0}).Rejected("invalid_amount").
		When(Deposit{math.MaxInt64}).Rejected("overflow").
		When(Transfer{"bob", -1}).Rejected("invalid_amount").
		When(Transfer{"bob", 11}).Rejected("insufficient_funds").
		When(Transfer{"", 1}).Rejected("invalid_account").
		State(Account{10})
}
