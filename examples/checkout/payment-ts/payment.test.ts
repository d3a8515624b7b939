import { test } from "node:test";
import { given } from "wasmactor/test";
import payment from "./payment.ts";

test("a refund returns the charge once", (t) => {
  const wallet = given(t, payment).when("top_up", { amount_cents: 700 });
  wallet.when("charge", { checkout: "c1", amount_cents: 500n }).state({ balance_cents: 200 });
  wallet.when("charge", { checkout: "c2", amount_cents: 500n }).rejected("insufficient_funds");
  wallet.when("charge", { checkout: "c2", amount_cents: -1n }).rejected("invalid_amount");
  wallet.when("refund", { checkout: "c1" }).when("refund", { checkout: "c1" }).state({ balance_cents: 700 });
});

test("a charge after its refund is refused", (t) => {
  given(t, payment, ["topped_up", { amount_cents: 700 }])
    .when("refund", { checkout: "c1" })
    .when("charge", { checkout: "c1", amount_cents: 500n })
    .rejected("duplicate")
    .state({ balance_cents: 700 });
});
