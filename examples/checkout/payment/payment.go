// Command payment is a customer's wallet, which checkouts charge and may refund.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

// The commands.
type (
	TopUp  struct{ AmountCents uint32 }
	Charge struct {
		Checkout    string
		AmountCents int64
	}
	Refund struct{ Checkout string }
)

// The events.
type (
	ToppedUp TopUp
	Charged  Charge
	Refunded Refund
)

// Wallet is the state.
type Wallet struct {
	BalanceCents int64
	// A refunded checkout stays here at zero, so that a charge which turns up
	// after its own refund is refused.
	charges map[string]int64
}

func (Wallet) topUp(c TopUp) actor.Decision { return actor.Emit(ToppedUp(c)) }

func (w Wallet) charge(c Charge) actor.Decision {
	switch _, seen := w.charges[c.Checkout]; {
	case seen:
		return actor.Reject("duplicate", "checkout "+c.Checkout+" has already been charged or refunded")
	case c.AmountCents < 0:
		return actor.Reject("invalid_amount", "amount_cents must not be negative")
	case c.AmountCents > w.BalanceCents:
		return actor.Reject("insufficient_funds", "the wallet holds too little; top it up")
	}
	return actor.Emit(Charged(c))
}

func (Wallet) refund(c Refund) actor.Decision { return actor.Emit(Refunded(c)) }

func (w Wallet) toppedUp(e ToppedUp) Wallet {
	w.BalanceCents += int64(e.AmountCents)
	return w
}

func (w Wallet) charged(e Charged) Wallet {
	w.BalanceCents -= e.AmountCents
	w.charges[e.Checkout] = e.AmountCents
	return w
}

func (w Wallet) refunded(e Refunded) Wallet {
	w.BalanceCents += w.charges[e.Checkout]
	w.charges[e.Checkout] = 0
	return w
}

var payment = actor.Define("payment",
	actor.Initial(Wallet{charges: map[string]int64{}}),
	actor.Decide(Wallet.topUp), actor.Apply(Wallet.toppedUp),
	actor.Decide(Wallet.charge).Private(), actor.Apply(Wallet.charged),
	actor.Decide(Wallet.refund).Private(), actor.Apply(Wallet.refunded),
)

func init() { actor.Export(payment) }
func main() {}
