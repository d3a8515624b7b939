#include "order.h"

#include <wasmactor_test.h>

static Items tea(void) { return WA_LIST_OF(Items, {wa_str("tea"), 2, 250}); }
static wa_value create(Items items) { return WA(Create, wa_str("ada"), items); }
static wa_value created(void) { return WA(Created, wa_str("ada"), tea()); }
static wa_value pay(int64_t cents) { return WA(Pay, wa_str("p-1"), cents); }
static wa_value status(const char *word) { return WA(Reply, wa_str(word)); }

WA_TEST(an_order_is_created_paid_and_shipped) {
    wa_given(order);
    wa_query_gives("status", wa_nothing, status("new"));

    wa_when(create(tea()));
    wa_then(created());
    wa_replied(status("created"));
    wa_caused(wa_start_timer, wa_str("unpaid"), 30 * WA_MINUTE, WA(Cancel));
    wa_nothing_else();

    wa_when(pay(500));
    wa_then(WA(Paid, wa_str("p-1"), 500));
    wa_caused(wa_cancel_timer, wa_str("unpaid"));
    wa_nothing_else();

    wa_when(WA(Ship, wa_str("t-1")));
    wa_then(WA(Shipped, wa_str("t-1")));
    wa_state_is(WA(Order, wa_str("shipped"), wa_str("ada"), tea(), 500));
}

WA_TEST(the_wire_names_are_those_of_every_language) {
    wa_value body = WA_JSON("{\"customer\":\"ada\",\"items\":[{\"sku\":\"tea\",\"qty\":2,\"price_cents\":250}]}");
    wa_value payment = WA_JSON("{\"payment_id\":\"p-1\",\"amount_cents\":500}");
    wa_given(order);
    wa_when(wa_named(wa_str("create"), body));
    wa_then(wa_named(wa_str("created"), body));
    wa_when(wa_named(wa_str("pay"), payment));
    wa_then(wa_named(wa_str("paid"), payment));
    wa_replied(WA_JSON("{\"status\":\"paid\"}"));
}

WA_TEST(only_an_unpaid_order_can_be_cancelled) {
    wa_given(order, created());
    wa_when(WA(Cancel));
    wa_then(WA(Cancelled));
    wa_when(pay(500));
    wa_rejected("order_cancelled");

    wa_given(order, created(), WA(Paid, wa_str("p-1"), 500));
    wa_when(WA(Cancel));
    wa_rejected("order_paid");
}

WA_TEST(steps_cannot_be_skipped_or_repeated) {
    wa_given(order);
    wa_when(pay(0));
    wa_rejected("not_created");
    wa_when(create(tea()));
    wa_when(create(tea()));
    wa_rejected("order_created");
    wa_when(WA(Ship, wa_str("t-1")));
    wa_rejected("order_created");
    wa_when(pay(499));
    wa_rejected("wrong_amount");
}

WA_TEST(items_are_checked) {
    wa_text sku = wa_str("tea");
    wa_given(order);
    wa_when(create((Items){0}));
    wa_rejected("no_items");
    wa_when(create(WA_LIST_OF(Items, {sku, 0, 1})));
    wa_rejected("invalid_item");
    wa_when(create(WA_LIST_OF(Items, {sku, 1, -1})));
    wa_rejected("invalid_item");
    wa_when(create(WA_LIST_OF(Items, {sku, INT64_C(1) << 32, INT64_C(1) << 32})));
    wa_rejected("total_overflow");
    wa_when(create(WA_LIST_OF(Items, {sku, 1, INT64_MAX}, {sku, 1, 1})));
    wa_rejected("total_overflow");
    wa_when(create(WA_LIST_OF(Items, {sku, 1, INT64_MAX}, {sku, 9, 0})));
    wa_when(pay(INT64_MAX));
    wa_replied(status("paid"));
}

WA_TEST(an_unpaid_order_cancels_itself) {
    wa_world_deploy(order);
    wa_world_replied(wa_world_ask("order/1", create(tea())), status("created"));
    wa_world_restart_after(29 * WA_MINUTE);
    wa_world_query_gives("order/1", "status", wa_nothing, status("created"));
    wa_world_advance(WA_MINUTE);
    wa_world_events_are("order/1", created(), WA(Cancelled));
    wa_world_rejected(wa_world_ask("order/1", pay(500)), "order_cancelled");
}

WA_TEST(paying_ends_the_wait) {
    wa_world_deploy(order);
    wa_world_ask("order/1", create(tea()));
    wa_world_advance((30 * WA_MINUTE) - 1);
    wa_world_replied(wa_world_ask("order/1", pay(500)), status("paid"));
    wa_world_advance(WA_HOUR);
    wa_check_same(wa_json_value(wa_world_dead_letters()), WA_JSON("[]"));
}
