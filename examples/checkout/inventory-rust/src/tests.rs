use wasmactor::testing::{Scenario, given};
use wasmactor::{json, named};

use super::*;

fn three_teas() -> Scenario<Inventory> {
    given([Event::Restocked {
        sku: "tea".into(),
        qty: 3,
    }])
}

fn reserve(quantities: &[i64]) -> Command {
    let items = quantities
        .iter()
        .map(|&qty| Line {
            sku: "tea".into(),
            qty,
        })
        .collect();
    Command::Reserve {
        checkout: "c1".into(),
        items,
    }
}

fn release() -> Command {
    Command::Release {
        checkout: "c1".into(),
    }
}

#[test]
fn a_release_returns_the_stock_once() {
    three_teas()
        .when(named(
            "reserve",
            json!({"checkout": "c1", "items": [{"sku": "tea", "qty": 2, "price_cents": 250}]}),
        ))
        .state(json!({"stock": {"tea": 1}}))
        .when(release())
        .when(release())
        .state(json!({"stock": {"tea": 3}}));
}

#[test]
fn stock_is_never_oversold() {
    three_teas().when(reserve(&[2, 2])).rejected("out_of_stock");
    three_teas().when(reserve(&[-1])).rejected("invalid_item");
}

#[test]
fn a_reservation_after_its_release_is_refused() {
    three_teas()
        .when(release())
        .when(reserve(&[2]))
        .rejected("duplicate")
        .state(json!({"stock": {"tea": 3}}));
}
