// An order that is created, paid and shipped, or else cancelled.
import { actor, minutes, reject } from "wasmactor";

type Item = { sku: string; qty: bigint; price_cents: bigint };

// The commands. Each event has the fields of its command.
type Create = { customer: string; items: Item[] };
type Pay = { payment_id: string; amount_cents: bigint };
type Ship = { tracking: string };

/** The state. Its status is empty until it is created. */
type Order = { status: "" | "created" | "paid" | "shipped" | "cancelled"; customer: string; items: Item[]; total_cents: bigint };

const maxCents = 2n ** 63n - 1n;

const total = (items: Item[]) => items.reduce((cents, item) => cents + item.qty * item.price_cents, 0n);

/** Names the status in its code, so that a caller who repeats a command can tell whether the first attempt worked. */
function notNow({ status }: Order) {
  if (status === "") return reject("not_created", "the order does not exist; create it first");
  return reject(`order_${status}`, `not allowed, because the order is ${status}`);
}

export default actor<Order>("order", { status: "", customer: "", items: [], total_cents: 0n })
  .apply({
    created: (_, e: Create) => ({ status: "created", customer: e.customer, items: e.items, total_cents: total(e.items) }),
    paid: (order, _: Pay) => ({ ...order, status: "paid" }),
    shipped: (order, _: Ship) => ({ ...order, status: "shipped" }),
    cancelled: (order) => ({ ...order, status: "cancelled" }),
  })
  .decide((emit) => ({
    create(order, c: Create) {
      if (order.status !== "") return notNow(order);
      if (c.items.length === 0) return reject("no_items", "an order needs at least one item");
      const bad = c.items.find((item) => item.qty <= 0n || item.price_cents < 0n);
      if (bad) return reject("invalid_item", `${bad.sku}: qty must be positive and price_cents must not be negative`);
      if (total(c.items) > maxCents) return reject("total_overflow", "the total does not fit in 64 bits");
      return emit.created(c).startTimer("unpaid", minutes(30), "cancel").reply({ status: "created" });
    },
    pay(order, c: Pay) {
      if (order.status !== "created") return notNow(order);
      if (c.amount_cents !== order.total_cents)
        return reject("wrong_amount", `amount_cents must be the total, ${order.total_cents}`);
      return emit.paid(c).cancelTimer("unpaid").reply({ status: "paid" });
    },
    ship(order, c: Ship) {
      if (order.status !== "paid") return notNow(order);
      return emit.shipped(c).reply({ status: "shipped" });
    },
    cancel(order) {
      if (order.status !== "created") return notNow(order);
      return emit.cancelled().cancelTimer("unpaid").reply({ status: "cancelled" });
    },
  }))
  .query({ status: (order) => ({ status: order.status || "new" }) });
