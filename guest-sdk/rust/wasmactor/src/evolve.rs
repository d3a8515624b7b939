//! Reading what earlier builds have stored.

use std::any::TypeId;

use crate::read::{self, Mode};
use crate::shape::Shape;
use crate::{Actor, Data, Error};

/// Starts every snapshot, so that none is empty.
const SNAPSHOT_FORMAT: u8 = b'R';

type Convert<T> = Box<dyn Fn(&[u8]) -> Result<T, Error>>;

/// A function marked `#[upcast]`, with the old event's type erased.
pub struct Upcaster<E> {
    pub(crate) stored: &'static str,
    /// The name by which the host applies it.
    pub(crate) op: &'static str,
    pub(crate) source: &'static str,
    pub(crate) from: Shape,
    pub(crate) convert: Convert<E>,
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub(crate) type_id: TypeId,
    /// Says whether the JSON decodes, and runs none of the author's code.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) reads: fn(&[u8]) -> bool,
}

impl<E: 'static> Upcaster<E> {
    /// Wraps the function.
    pub fn new<Old: Data>(
        stored: &'static str,
        op: &'static str,
        source: &'static str,
        upcast: fn(Old) -> E,
    ) -> Self {
        Self {
            stored,
            op,
            source,
            from: Old::shape(),
            convert: Box::new(move |json| read::value(json, Mode::Lenient).map(upcast)),
            type_id: TypeId::of::<Old>(),
            #[cfg(not(target_family = "wasm"))]
            reads: |json| read::value::<Old>(json, Mode::Lenient).is_ok(),
        }
    }
}

/// A function marked `#[migrate]`, with the old state's type erased.
pub struct Migration<A> {
    /// The `snapshot_version` of the earlier build's manifest.
    pub(crate) version: String,
    pub(crate) source: &'static str,
    pub(crate) convert: Convert<A>,
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub(crate) type_id: TypeId,
}

impl<A: Actor> Migration<A> {
    /// Wraps the function.
    pub fn new<Old: Data>(version: &str, source: &'static str, migrate: fn(Old) -> A) -> Self {
        Self {
            version: snapshot_version(version, &Old::shape()),
            source,
            convert: Box::new(move |snapshot| restore(snapshot).map(migrate)),
            type_id: TypeId::of::<Old>(),
        }
    }
}

/// With the layout in it, forgetting to change the version costs only a replay.
pub fn snapshot_version(version: &str, state: &Shape) -> String {
    format!("{version}+rust{:016x}", state.fingerprint())
}

pub fn save(state: &impl Data, out: &mut Vec<u8>) -> Result<(), Error> {
    out.push(SNAPSHOT_FORMAT);
    state.save(out)
}

pub fn restore<T: Data>(snapshot: &[u8]) -> Result<T, Error> {
    let mut rest = (snapshot.strip_prefix(&[SNAPSHOT_FORMAT])).ok_or_else(Error::malformed)?;
    let state = T::restore(&mut rest)?;
    if rest.is_empty() {
        Ok(state)
    } else {
        Err(Error::malformed())
    }
}
