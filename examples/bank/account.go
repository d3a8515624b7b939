// Command bank is an account that transfers money to other accounts. A debit and
// the message that credits the other account commit together, so none is lost.
package main

import (
	"math"
	"strconv"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// The commands.
type (
	Deposit  struct{ Amount int64 }
	Transfer struct {
		To     string // The other account's id.
		Amount int64
	}
)

// The events.
type (
	Deposited   Deposit
	Transferred Transfer
)

// Account is the state, and the reply.
type Account struct{ Balance int64 }

var notPositive = actor.Reject("invalid_amount", "the amount must be positive")

func (a Account) deposit(c Deposit) actor.Decision {
	switch {
	case c.Amount <= 0:
		return notPositive
	case c.Amount > math.MaxInt64-a.Balance:
		// A transfer's deposit is then kept as a dead letter, to be redriven.
		return actor.Reject("overflow", "the balance would not fit in 64 bits")
	}
	return actor.Emit(Deposited(c)).Reply(Account{a.Balance + c.Amount})
}

func (a Account) transfer(ctx *actor.Context, c Transfer) actor.Decision {
	to := actor.At(ctx.Self().Type(), c.To)
	switch {
	case c.Amount <= 0:
		return notPositive
	case !to.Valid():
		return actor.Reject("invalid_account", "to must be an account's id, of 1 to 512 bytes")
	case c.Amount > a.Balance:
		return actor.Reject("insufficient_funds", "the balance is only "+strconv.FormatInt(a.Balance, 10))
	}
	return actor.Emit(Transferred(c)).Tell(to, Deposit{c.Amount}).Reply(Account{a.Balance - c.Amount})
}

func (a Account) deposited(e Deposited) Account     { return Account{a.Balance + e.Amount} }
func (a Account) transferred(e Transferred) Account { return Account{a.Balance - e.Amount} }

var account = actor.Define("account",
	actor.Decide(Account.deposit).Replies(Account{}), actor.Apply(Account.deposited),
	actor.DecideWith(Account.transfer).Replies(Account{}), actor.Apply(Account.transferred),
)

func init() { actor.Export(account) }
func main() {}
