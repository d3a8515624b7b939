use wasmactor::testing::{World, given};
use wasmactor::{accept, json, named};

use super::*;

const MINUTE: Duration = Duration::from_secs(60);

fn basket(lines: &[(i64, i64)]) -> Basket {
    let items = lines
        .iter()
        .map(|&(qty, price_cents)| Item {
            sku: "tea".into(),
            qty,
            price_cents,
        })
        .collect();
    Basket {
        customer: "ada".into(),
        items,
    }
}

fn tea() -> Basket {
    basket(&[(2, 250)])
}

fn payment(amount_cents: i64) -> Payment {
    Payment {
        payment_id: "p-1".into(),
        amount_cents,
    }
}

#[test]
fn paying_cancels_the_timer() {
    given::<Order>([Event::Created(tea())])
        .when(Command::Pay(payment(500)))
        .emitted([Event::Paid(payment(500))])
        .did(accept().cancel_timer("unpaid"))
        .replied(Status::Paid.reply());
}

#[test]
fn the_wire_names_are_those_of_every_language() {
    let items = json!([{"sku": "tea", "qty": 2, "price_cents": 250}]);
    given::<Order>([])
        .query("status", json!({"status": "new"}))
        .when(named("create", json!({"customer": "ada", "items": items})))
        .did(emit(Event::Created(tea())).start_timer("unpaid", 30 * MINUTE, Command::Cancel))
        .when(named(
            "pay",
            json!({"payment_id": "p-1", "amount_cents": 500}),
        ))
        .when(named("ship", json!({"tracking": "t-1"})))
        .then(
            emit(Event::Shipped {
                tracking: "t-1".into(),
            })
            .reply(json!({"status": "shipped"})),
        )
        .state(json!({"status": "shipped", "customer": "ada", "items": items, "total_cents": 500}));
}

#[test]
fn only_an_unpaid_order_can_be_cancelled() {
    given::<Order>([Event::Created(tea())])
        .when(Command::Cancel)
        .then(
            emit(Event::Cancelled)
                .cancel_timer("unpaid")
                .reply(Status::Cancelled.reply()),
        )
        .when(Command::Pay(payment(500)))
        .rejected("order_cancelled");
    given::<Order>([Event::Created(tea()), Event::Paid(payment(500))])
        .when(Command::Cancel)
        .rejected("order_paid");
}

#[test]
fn steps_cannot_be_skipped_or_repeated() {
    let mut order = given::<Order>([]);
    order.when(Command::Pay(payment(0))).rejected("not_created");
    order.when(Command::Create(tea()));
    order.when(Command::Create(tea())).rejected("order_created");
    order
        .when(Command::Ship {
            tracking: "t-1".into(),
        })
        .rejected("order_created");
    order
        .when(Command::Pay(payment(499)))
        .rejected("wrong_amount");
}

#[test]
fn items_are_checked() {
    let mut order = given::<Order>([]);
    order
        .when(Command::Create(basket(&[])))
        .rejected("no_items");
    order
        .when(Command::Create(basket(&[(0, 1)])))
        .rejected("invalid_item");
    order
        .when(Command::Create(basket(&[(1, -1)])))
        .rejected("invalid_item");
    order
        .when(Command::Create(basket(&[(1 << 32, 1 << 32)])))
        .rejected("total_overflow");
    order
        .when(Command::Create(basket(&[(1, i64::MAX), (1, 1)])))
        .rejected("total_overflow");
    order.when(Command::Create(basket(&[(1, i64::MAX), (9, 0)])));
    order
        .when(Command::Pay(payment(i64::MAX)))
        .replied(Status::Paid.reply());
}

#[test]
fn an_unpaid_order_cancels_itself() {
    let world = World::new::<Order>();
    world
        .ask("order/1", Command::Create(tea()))
        .replied(Status::Created.reply());
    world
        .advance(29 * MINUTE)
        .restart()
        .query("order/1", "status", Status::Created.reply());
    world
        .advance(MINUTE)
        .events("order/1", [Event::Created(tea()), Event::Cancelled]);
    world
        .ask("order/1", Command::Pay(payment(500)))
        .rejected("order_cancelled");
}
