//! Tests behaviours under plain `cargo test`, through the same encoding as in Wasm.
//!
//! [`given`] tests one actor and needs nothing else. [`World`] tests several, over time.
//! Both compare values as JSON, and fail by panicking.

mod compare;
mod connection;
mod guest;
mod outcome;
mod outside;
mod scenario;
mod sent;
mod stored;
mod story;
mod view;
mod world;

pub use guest::Guest;
pub use scenario::{Scenario, given, given_state};
pub use sent::Sent;
pub use view::{Entry, Fetch, Letter, Mailbox, Problem, Timer};
pub use world::World;
