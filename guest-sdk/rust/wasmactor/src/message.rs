use serde::Serialize;

use crate::shape::Variant;
use crate::{Data, Error, json};

/// A command or an event: a name and a JSON body.
///
/// A [`#[data]`](macro@crate::data) enum is named after its variant, and a struct after
/// its type, in `snake_case` unless `#[serde(rename)]` says otherwise. See also [`named`].
#[diagnostic::on_unimplemented(
    note = "put #[data] on the type, or use `wasmactor::named(name, body)`"
)]
pub trait Message {
    /// Its name on the wire.
    fn name(&self) -> &str;

    /// Appends its JSON.
    fn write_body(&self, out: &mut Vec<u8>) -> Result<(), Error>;
}

impl<M: Message + ?Sized> Message for &M {
    fn name(&self) -> &str {
        M::name(self)
    }

    fn write_body(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        M::write_body(self, out)
    }
}

/// A message whose name is chosen at run time. The body is any value, such as a [`Json`](crate::Json).
pub fn named(name: impl AsRef<str>, body: impl Serialize) -> impl Message {
    Named(name, body)
}

struct Named<N, B>(N, B);

impl<N: AsRef<str>, B: Serialize> Message for Named<N, B> {
    fn name(&self) -> &str {
        self.0.as_ref()
    }

    fn write_body(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        json::write(&self.1, out)
    }
}

/// An enum with one variant for each command, or for each event.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must be a #[data] enum, with a variant for each command or event",
    note = "the variant is the message's name, so leave out #[serde(tag)] and #[serde(untagged)]"
)]
pub trait Variants: Data + Message {
    /// Describes them.
    fn variants() -> Vec<Variant> {
        Self::shape().into_variants()
    }
}

/// Appends a value's JSON, refusing the floats that serde would silently write as `null`.
pub fn write_data(value: &impl Data, out: &mut Vec<u8>) -> Result<(), Error> {
    if !value.is_finite() {
        return Err(Error::new(
            "JSON has no NaN or infinity; check the floats first",
        ));
    }
    json::write(value, out)
}

/// Appends a variant's fields, without the name that serde puts around them.
pub fn write_variant(value: &impl Variants, out: &mut Vec<u8>) -> Result<(), Error> {
    let start = out.len();
    write_data(value, out)?;
    unwrap_variant(value.name(), out, start);
    Ok(())
}

fn unwrap_variant(name: &str, out: &mut Vec<u8>, start: usize) {
    if out[start] == b'"' {
        out.truncate(start);
        out.extend_from_slice(b"{}");
    } else {
        out.pop();
        out.drain(start..start + name.len() + r#"{"":"#.len());
    }
}
