import assert from "node:assert/strict";
import { test } from "node:test";
import { hours, minutes } from "wasmactor";
import { given } from "wasmactor/test";
import { world } from "wasmactor/world";
import order from "./order.ts";

const item = (qty: bigint, price_cents: bigint) => ({ sku: "tea", qty, price_cents });
const tea = { customer: "ada", items: [item(2n, 250n)] };
const payment = { payment_id: "p-1", amount_cents: 500n };

test("an order is created, paid and shipped", (t) => {
  given(t, order)
    .query("status", { status: "new" })
    .when("create", tea)
    .emitted(["created", tea])
    .caused((d) => d.startTimer("unpaid", minutes(30), "cancel"))
    .when("pay", payment)
    .emitted(["paid", payment])
    .caused((d) => d.cancelTimer("unpaid"))
    .when("ship", { tracking: "t-1" })
    .replied({ status: "shipped" })
    .nothingElse()
    .state({ status: "shipped", ...tea, total_cents: 500 });
});

test("only an unpaid order can be cancelled", (t) => {
  given(t, order, ["created", tea]).when("cancel").emitted(["cancelled"]).when("pay", payment).rejected("order_cancelled");
  given(t, order, ["created", tea], ["paid", payment]).when("cancel").rejected("order_paid");
});

test("steps cannot be skipped or repeated", (t) => {
  given(t, order).when("pay", payment).rejected("not_created");
  const created = given(t, order, ["created", tea]);
  created.when("create", tea).rejected("order_created");
  created.when("ship", { tracking: "t-1" }).rejected("order_created");
  created.when("pay", { ...payment, amount_cents: 499n }).rejected("wrong_amount");
});

test("items are checked", (t) => {
  const most = 2n ** 63n - 1n;
  const create = (...items: ReturnType<typeof item>[]) => given(t, order).when("create", { customer: "ada", items });
  create().rejected("no_items");
  create(item(0n, 1n)).rejected("invalid_item");
  create(item(1n, -1n)).rejected("invalid_item");
  create(item(1n, most), item(1n, 1n)).rejected("total_overflow");
  create(item(1n, most + 1n)).invalid("items[0].price_cents");
  create(item(1n, most), item(9n, 0n))
    .when("pay", { ...payment, amount_cents: most })
    .replied({ status: "paid" });
});

test("an unpaid order cancels itself", async (t) => {
  const w = await world(t, order);
  (await w.ask("order/1", "create", tea)).replied({ status: "created" });
  await w.advance(minutes(29));
  await w.restart();
  await w.advance(minutes(1));
  await w.events("order/1", ["created", tea], ["cancelled"]);
});

test("paying ends the wait", async (t) => {
  const w = await world(t, order);
  await w.ask("order/1", "create", tea);
  await w.advance(minutes(30) - 1);
  (await w.ask("order/1", "pay", payment)).replied({ status: "paid" });
  await w.advance(hours(1));
  assert.deepEqual(await w.deadLetters(), []);
});
