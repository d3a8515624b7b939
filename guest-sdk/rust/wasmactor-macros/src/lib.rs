//! The attribute macros of the `wasmactor` crate. Use them through that crate.

mod actor;
mod data;
mod options;
mod shape;
mod snapshot;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a struct or an enum fit to be a command, an event, a reply or a state, or a part of one.
///
/// It derives `Debug`, `Clone`, `PartialEq`, `Serialize`, `Deserialize`, `Data` and `Message`.
/// Variants are named in `snake_case`. Serde's attributes apply, except `flatten`.
///
/// | Option | On | |
/// |---|---|---|
/// | `private` | a command | Only actors and timers may send it. |
/// | `allow_unknown_fields` | a command | Fields that it lacks are ignored, at any depth. |
/// | `reply = Type` | a command, or their enum | Publishes the reply's schema; a reply of another type fails the turn. |
/// | `callback` | a command's field | It is an `Answer`, `Ended` or `ChildFailed`, which the host fills. |
/// | `opaque` | a field | Its type has only serde's traits. Any JSON fits its schema, and snapshots hold its JSON. |
#[proc_macro_attribute]
pub fn data(arguments: TokenStream, item: TokenStream) -> TokenStream {
    data::expand(arguments.into(), parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes the `impl` block of a state into this module's behaviour: `#[actor("order")]`.
///
/// | Method | |
/// |---|---|
/// | `fn decide(&self, command: Command) -> Decision<Self>` | Says what a command causes. |
/// | `fn apply(&mut self, event: Event)` | Folds an event into the state. Leave it out if there are no events. |
/// | `#[query] fn name(&self) -> R` | A read. It may take a struct of arguments. |
/// | `#[upcast("paid")] fn name(old: PaidV1) -> Event` | Reads an event as an earlier build stored it, under that name. |
/// | `#[migrate("1")] fn name(old: StateV1) -> Self` | Reads the snapshots of the builds that had that `snapshot_version` and state type. |
///
/// `decide` and queries may take a `&Context` after `&self`. The initial state is `Default::default()`.
///
/// | Option, after the name | |
/// |---|---|
/// | `on_failure = Resume`, `retry_after = ["1s", "5s"]` | The type's defaults for a tell that fails. |
/// | `indexes = ["status", "customer.id"]` | Fields of the state's JSON by which callers can list and count actors. |
/// | `keep_events = 1000`, `expire_after = "720h"` | The type's defaults for how many events an actor keeps, and how long a finished one stays. |
/// | `snapshot_version = "1"` | Builds with the same version and state type share snapshots. Change it when `apply` changes. |
#[proc_macro_attribute]
pub fn actor(arguments: TokenStream, item: TokenStream) -> TokenStream {
    actor::expand(parse_macro_input!(arguments), parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
