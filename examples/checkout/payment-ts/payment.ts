// A customer's wallet, which checkouts charge and may refund. It can take the place of the one in Go.
import { actor, reject, type Uint32 } from "wasmactor";

// The commands. Each event has the fields of its command.
type TopUp = { amount_cents: Uint32 };
type Charge = { checkout: string; amount_cents: bigint };
type Refund = { checkout: string };

type Wallet = {
  balance_cents: bigint;
  /** A refunded checkout stays here at zero, so that a charge which turns up after its own refund is refused. */
  _charges: Map<string, bigint>;
};

export default actor<Wallet>("payment", { balance_cents: 0n, _charges: new Map() })
  .apply({
    topped_up(wallet, e: TopUp) {
      wallet.balance_cents += BigInt(e.amount_cents);
      return wallet;
    },
    charged(wallet, e: Charge) {
      wallet.balance_cents -= e.amount_cents;
      wallet._charges.set(e.checkout, e.amount_cents);
      return wallet;
    },
    refunded(wallet, e: Refund) {
      wallet.balance_cents += wallet._charges.get(e.checkout) ?? 0n;
      wallet._charges.set(e.checkout, 0n);
      return wallet;
    },
  })
  .decide(
    (emit) => ({
      top_up: (_, c: TopUp) => emit.topped_up(c),
      charge(wallet, c: Charge) {
        if (wallet._charges.has(c.checkout))
          return reject("duplicate", `checkout ${c.checkout} has already been charged or refunded`);
        if (c.amount_cents < 0n) return reject("invalid_amount", "amount_cents must not be negative");
        if (c.amount_cents > wallet.balance_cents) return reject("insufficient_funds", "the wallet holds too little; top it up");
        return emit.charged(c);
      },
      refund: (_, c: Refund) => emit.refunded(c),
    }),
    { charge: { private: true }, refund: { private: true } },
  );
