//! A warehouse's stock, which checkouts reserve and may release. It can replace `../inventory`, history and all.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use wasmactor::{Decision, actor, data, emit, reject};

/// A quantity of one product.
#[data]
struct Line {
    sku: String,
    qty: i64,
}

#[data]
enum Command {
    Restock {
        sku: String,
        qty: u32,
    },
    #[data(private, allow_unknown_fields)]
    Reserve {
        checkout: String,
        items: Vec<Line>,
    },
    #[data(private)]
    Release {
        checkout: String,
    },
}

#[data]
enum Event {
    Restocked { sku: String, qty: u32 },
    Reserved { checkout: String, items: Vec<Line> },
    Released { checkout: String },
}

#[data]
#[derive(Default)]
struct Inventory {
    stock: BTreeMap<String, i64>,
    /// A released checkout stays here with no lines, so that a reservation which
    /// turns up after its own release is refused.
    #[serde(skip)]
    reservations: BTreeMap<String, Vec<Line>>,
}

#[actor("inventory")]
impl Inventory {
    fn decide(&self, command: Command) -> Decision<Self> {
        match command {
            Command::Restock { sku, qty } => emit(Event::Restocked { sku, qty }),
            Command::Reserve { checkout, items } => self.reserve(checkout, items),
            Command::Release { checkout } => emit(Event::Released { checkout }),
        }
    }

    fn reserve(&self, checkout: String, items: Vec<Line>) -> Decision<Self> {
        if self.reservations.contains_key(&checkout) {
            return reject(
                "duplicate",
                format!("checkout {checkout} has already reserved or released"),
            );
        }
        let mut left = BTreeMap::new(); // A product may be on several lines.
        for Line { sku, qty } in &items {
            let left = left
                .entry(sku)
                .or_insert_with(|| self.stock.get(sku).copied().unwrap_or(0));
            if *qty <= 0 {
                return reject("invalid_item", format!("{sku}: qty must be positive"));
            }
            if qty > left {
                return reject("out_of_stock", format!("there is not enough {sku}"));
            }
            *left -= qty;
        }
        emit(Event::Reserved { checkout, items })
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Restocked { sku, qty } => self.add(sku, qty.into()),
            Event::Reserved { checkout, items } => {
                for line in &items {
                    self.add(line.sku.clone(), -line.qty);
                }
                self.reservations.insert(checkout, items);
            }
            Event::Released { checkout } => {
                for line in self
                    .reservations
                    .insert(checkout, Vec::new())
                    .unwrap_or_default()
                {
                    self.add(line.sku, line.qty);
                }
            }
        }
    }

    fn add(&mut self, sku: String, qty: i64) {
        *self.stock.entry(sku).or_default() += qty;
    }
}
