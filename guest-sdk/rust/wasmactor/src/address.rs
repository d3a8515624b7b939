use std::fmt::{self, Display};

use crate::data;

const MAX_ID_BYTES: usize = 512;
const MAX_NAME_BYTES: usize = 128;

/// Names an actor, as `"type/id"`. The id may contain slashes. Strings convert into it.
#[data]
#[derive(Default, Eq, PartialOrd, Ord, Hash)]
pub struct Address(String);

impl Address {
    /// The address of an actor.
    ///
    /// # Panics
    ///
    /// If the type's name has a slash, which would name an actor of another type.
    #[track_caller]
    pub fn new(type_name: &str, id: &str) -> Self {
        assert!(
            !type_name.contains('/'),
            "{type_name:?} is not a type's name; remove the slash"
        );
        Self([type_name, "/", id].concat())
    }

    /// The part before the first slash.
    pub fn type_name(&self) -> &str {
        self.split().0
    }

    /// The part after the first slash.
    pub fn id(&self) -> &str {
        self.split().1
    }

    /// Whether it has a valid type name and an id of 1 to 512 bytes. Sending to any other fails the turn.
    pub fn is_valid(&self) -> bool {
        let (type_name, id) = self.split();
        is_name(type_name) && (1..=MAX_ID_BYTES).contains(&id.len())
    }

    fn split(&self) -> (&str, &str) {
        self.0.split_once('/').unwrap_or((&self.0, ""))
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .bytes()
            .all(|c| c.is_ascii_alphanumeric() || b"_.-".contains(&c))
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<&str> for Address {
    fn from(address: &str) -> Self {
        Self(address.to_owned())
    }
}

impl From<String> for Address {
    fn from(address: String) -> Self {
        Self(address)
    }
}

impl From<&Address> for Address {
    fn from(address: &Address) -> Self {
        address.clone()
    }
}
