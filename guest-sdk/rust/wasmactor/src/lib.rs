//! Write durable actors for the wasmactor host.
//!
//! A behaviour is a state, an enum of commands and an enum of events:
//!
//! ```
//! use wasmactor::{Decision, actor, data, emit, testing::given};
//!
//! #[data]
//! enum Command { Add { by: i32 } }
//!
//! #[data]
//! enum Event { Added { by: i32 } }
//!
//! #[data]
//! #[derive(Default)]
//! struct Counter { value: i64 }
//!
//! #[actor("counter")]
//! impl Counter {
//!     fn decide(&self, Command::Add { by }: Command) -> Decision<Self> {
//!         emit(Event::Added { by })
//!     }
//!
//!     fn apply(&mut self, Event::Added { by }: Event) {
//!         self.value += i64::from(by);
//!     }
//! }
//!
//! given::<Counter>([Event::Added { by: 2 }]).when(Command::Add { by: 3 }).state(Counter { value: 5 });
//! ```
//!
//! A replay runs only `apply`. Actors share instances, so keep nothing in statics.
//! In Wasm `println!` is silent and `SystemTime::now` panics: use [`log`] and [`now`].

#![warn(missing_docs)]
#![deny(unsafe_code)]

// Lets this crate use its own macros.
extern crate self as wasmactor;

mod actor;
mod address;
mod callback;
mod check_back;
mod context;
mod data;
mod decision;
mod draft;
mod error;
mod evolve;
mod frame;
mod guest;
#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
mod hash_keys;
mod index;
mod json;
mod manifest;
mod message;
mod operation;
mod read;
mod request;
mod schema;
mod shape;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod timestamp;
#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
mod wasm;

pub use actor::{Actor, Directive};
pub use address::Address;
pub use callback::{Answer, ChildFailed, Ended, Failure};
pub use check_back::{CheckBack, Verdict};
pub use context::Context;
pub use data::Data;
pub use decision::{Decision, accept, emit, reject, reply, stash};
pub use error::Error;
pub use json::Json;
pub use message::{Message, named};
pub use operation::{now, random, random_below};
pub use request::{Request, url_escape};
pub use timestamp::Timestamp;
pub use wasmactor_macros::{actor, data};
pub use {log, serde, serde_json::json};

/// What the macros' output needs.
#[doc(hidden)]
pub mod __private {
    pub use crate::actor::{NoArguments, NoEvent, Query};
    pub use crate::callback::Notice;
    pub use crate::data::{restore_opaque, save_opaque};
    pub use crate::evolve::{Migration, Upcaster};
    pub use crate::message::{Variants, write_data, write_variant};
    pub use crate::shape::{Field, Reply, Shape, Variant};
    #[cfg(target_family = "wasm")]
    pub use crate::wasm::run;
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($state:ty) => {
        const _: () = {
            #[cfg(target_family = "wasm")]
            #[unsafe(no_mangle)]
            extern "C" fn wasmactor_run(size: usize) {
                $crate::__private::run::<$state>(size);
            }
            // A native build exports nothing, and would call the whole behaviour dead code.
            let _ = <$state as $crate::Actor>::queries;
        };
    };
}
