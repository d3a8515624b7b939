//! An order that is created, paid and shipped, or else cancelled.

#[cfg(test)]
mod tests;

use std::time::Duration;

use wasmactor::{Decision, Message, actor, data, emit, reject};

#[data]
struct Item {
    sku: String,
    qty: i64,
    price_cents: i64,
}

#[data]
struct Basket {
    customer: String,
    items: Vec<Item>,
}

#[data]
struct Payment {
    payment_id: String,
    amount_cents: i64,
}

#[data(reply = Reply)]
enum Command {
    Create(Basket),
    Pay(Payment),
    Ship { tracking: String },
    Cancel,
}

#[data]
enum Event {
    Created(Basket),
    Paid(Payment),
    Shipped { tracking: String },
    Cancelled,
}

#[data]
#[derive(Copy, Default)]
enum Status {
    #[default]
    New,
    Created,
    Paid,
    Shipped,
    Cancelled,
}

/// Answers every command, and the status query.
#[data]
struct Reply {
    status: Status,
}

impl Status {
    fn reply(self) -> Reply {
        Reply { status: self }
    }
}

#[data]
#[derive(Default)]
struct Order {
    status: Status,
    customer: String,
    items: Vec<Item>,
    total_cents: i64,
}

const TIME_TO_PAY: Duration = Duration::from_secs(30 * 60);

#[actor("order")]
impl Order {
    fn decide(&self, command: Command) -> Decision<Self> {
        use Status::{Cancelled, Created, New, Paid, Shipped};
        match (self.status, command) {
            (New, Command::Create(basket)) => create(basket),
            (Created, Command::Pay(payment)) if payment.amount_cents != self.total_cents => reject(
                "wrong_amount",
                format!("amount_cents must be the total, {}", self.total_cents),
            ),
            (Created, Command::Pay(payment)) => emit(Event::Paid(payment))
                .cancel_timer("unpaid")
                .reply(Paid.reply()),
            (Paid, Command::Ship { tracking }) => {
                emit(Event::Shipped { tracking }).reply(Shipped.reply())
            }
            (Created, Command::Cancel) => emit(Event::Cancelled)
                .cancel_timer("unpaid")
                .reply(Cancelled.reply()),
            (New, _) => reject("not_created", "the order does not exist; create it first"),
            // The code names the status, so that a caller who repeats a command can tell whether it worked.
            (status, _) => reject(
                format!("order_{}", status.name()),
                format!("not allowed, because the order is {}", status.name()),
            ),
        }
    }

    fn apply(&mut self, event: Event) {
        self.status = match event {
            Event::Created(Basket { customer, items }) => {
                self.total_cents = total(&items).unwrap_or(0);
                (self.customer, self.items) = (customer, items);
                Status::Created
            }
            Event::Paid(_) => Status::Paid,
            Event::Shipped { .. } => Status::Shipped,
            Event::Cancelled => Status::Cancelled,
        };
    }

    #[query]
    fn status(&self) -> Reply {
        self.status.reply()
    }
}

fn create(basket: Basket) -> Decision<Order> {
    if basket.items.is_empty() {
        return reject("no_items", "an order needs at least one item");
    }
    if let Some(Item { sku, .. }) = basket
        .items
        .iter()
        .find(|item| item.qty <= 0 || item.price_cents < 0)
    {
        return reject(
            "invalid_item",
            format!("{sku}: qty must be positive and price_cents must not be negative"),
        );
    }
    if total(&basket.items).is_none() {
        return reject("total_overflow", "the total does not fit in 64 bits");
    }
    emit(Event::Created(basket))
        .start_timer("unpaid", TIME_TO_PAY, Command::Cancel)
        .reply(Status::Created.reply())
}

fn total(items: &[Item]) -> Option<i64> {
    items.iter().try_fold(0_i64, |sum, item| {
        sum.checked_add(item.qty.checked_mul(item.price_cents)?)
    })
}
