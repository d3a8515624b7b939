#include "order.h"

#include <inttypes.h>

#define TIME_TO_PAY (30 * WA_MINUTE)

// False if the total does not fit.
static bool total(Items items, int64_t *cents) {
    *cents = 0;
    for (size_t i = 0; i < items.len; i++) {
        int64_t line;
        if (__builtin_mul_overflow(items.at[i].qty, items.at[i].price_cents, &line)) return false;
        if (__builtin_add_overflow(*cents, line, cents)) return false;
    }
    return true;
}

// The code names the status, so that a caller who repeats a command can tell whether the first attempt worked.
static wa_decision not_now(const Order *o) {
    if (o->status.len == 0) return wa_reject("not_created", "the order does not exist; create it first");
    const char *status = wa_cstr(o->status);
    return wa_reject(wa_cstr(wa_format("order_%s", status)), "not allowed, because the order is %s", status);
}

static wa_decision create(wa_turn *turn, const Order *o, const Create *c) {
    if (o->status.len > 0) return not_now(o);
    if (c->items.len == 0) return wa_reject("no_items", "an order needs at least one item");
    for (size_t i = 0; i < c->items.len; i++) {
        const Item *item = &c->items.at[i];
        if (item->qty <= 0 || item->price_cents < 0) {
            return wa_reject("invalid_item", "%s: qty must be positive and price_cents must not be negative",
                             wa_cstr(item->sku));
        }
    }
    int64_t cents;
    if (!total(c->items, &cents)) return wa_reject("total_overflow", "the total does not fit in 64 bits");
    wa_emit(turn, WA_OF(Created, c));
    wa_start_timer(turn, wa_str("unpaid"), TIME_TO_PAY, WA(Cancel));
    return wa_reply(WA(Reply, wa_str("created")));
}

static wa_decision pay(wa_turn *turn, const Order *o, const Pay *c) {
    if (!wa_is(o->status, "created")) return not_now(o);
    if (c->amount_cents != o->total_cents) {
        return wa_reject("wrong_amount", "amount_cents must be the total, %" PRId64, o->total_cents);
    }
    wa_emit(turn, WA_OF(Paid, c));
    wa_cancel_timer(turn, wa_str("unpaid"));
    return wa_reply(WA(Reply, wa_str("paid")));
}

static wa_decision ship(wa_turn *turn, const Order *o, const Ship *c) {
    if (!wa_is(o->status, "paid")) return not_now(o);
    wa_emit(turn, WA_OF(Shipped, c));
    return wa_reply(WA(Reply, wa_str("shipped")));
}

static wa_decision cancel(wa_turn *turn, const Order *o, const Cancel *) {
    if (!wa_is(o->status, "created")) return not_now(o);
    wa_emit(turn, WA(Cancelled));
    wa_cancel_timer(turn, wa_str("unpaid"));
    return wa_reply(WA(Reply, wa_str("cancelled")));
}

static void created(Order *o, const Created *e) {
    o->status = wa_str("created");
    o->customer = e->customer;
    o->items = e->items;
    total(e->items, &o->total_cents);
}

static void paid(Order *o, const Paid *) { o->status = wa_str("paid"); }
static void shipped(Order *o, const Shipped *) { o->status = wa_str("shipped"); }
static void cancelled(Order *o, const Cancelled *) { o->status = wa_str("cancelled"); }

static void status(const Order *o, Reply *reply) { reply->status = o->status.len > 0 ? o->status : wa_str("new"); }

// clang-format off
WA_BEHAVIOUR(order, "order", Order,
    WA_DECIDE(Create, create, WA_REPLIES(Reply)), WA_APPLY(Created, created),
    WA_DECIDE(Pay, pay, WA_REPLIES(Reply)), WA_APPLY(Paid, paid),
    WA_DECIDE(Ship, ship, WA_REPLIES(Reply)), WA_APPLY(Shipped, shipped),
    WA_DECIDE(Cancel, cancel, WA_REPLIES(Reply)), WA_APPLY(Cancelled, cancelled),
    WA_QUERY("status", Reply, status));
// clang-format on

WA_EXPORT(order);
