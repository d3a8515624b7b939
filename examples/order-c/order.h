// An order that is created, paid and shipped, or else cancelled.
#ifndef ORDER_H
#define ORDER_H

#include <wasmactor.h>

WA_STRUCT(Item, (wa_text, sku), (int64_t, qty), (int64_t, price_cents));
WA_LIST(Items, Item);

// The commands.
WA_STRUCT(Create, (wa_text, customer), (Items, items));
WA_STRUCT(Pay, (wa_text, payment_id), (int64_t, amount_cents));
WA_STRUCT(Ship, (wa_text, tracking));
WA_STRUCT(Cancel);

// The events, each with the fields of its command.
WA_SAME(Created, Create);
WA_SAME(Paid, Pay);
WA_SAME(Shipped, Ship);
WA_SAME(Cancelled, Cancel);

// The answer to every command, and to the status query.
WA_STRUCT(Reply, (wa_text, status));

// The state. Its status is empty until it is created.
WA_STRUCT(Order, (wa_text, status), (wa_text, customer), (Items, items), (int64_t, total_cents));

wa_behaviour order;

#endif
