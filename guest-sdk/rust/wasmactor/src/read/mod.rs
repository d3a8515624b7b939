//! Reads JSON into serde types by the ABI's rules, which differ from `serde_json`'s: `1.0` and `1e2`
//! are integers, errors name their field, and what an old event lacks is zero.

mod access;
mod cursor;
mod reader;

use serde::de::DeserializeOwned;
use serde::de::value::EnumAccessDeserializer;

use crate::Error;
use access::Variant;
use cursor::Cursor;
use reader::Reader;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Unknown and missing fields are refused.
    Strict,
    /// Unknown fields are ignored.
    Open,
    /// Also, missing fields and nulls are zero.
    Lenient,
}

/// Reads a value. No bytes are `{}`.
pub fn value<T: DeserializeOwned>(json: &[u8], mode: Mode) -> Result<T, Error> {
    read(json, mode, |reader| T::deserialize(reader))
}

/// Reads the body of the enum's variant that has this name.
pub fn variant<T: DeserializeOwned>(name: &str, json: &[u8], mode: Mode) -> Result<T, Error> {
    read(json, mode, |reader| {
        T::deserialize(EnumAccessDeserializer::new(Variant { name, reader }))
    })
}

fn read<T>(
    json: &[u8],
    mode: Mode,
    attempt: impl Fn(&mut Reader) -> Result<T, Error>,
) -> Result<T, Error> {
    let text = if json.is_empty() {
        "{}"
    } else {
        std::str::from_utf8(json).map_err(Error::new)?
    };
    // Only serde knows which fields have a default or came under an alias. So it is
    // left to name one that it misses, and the next attempt supplies that as null.
    let mut zeroed = Vec::new();
    loop {
        let mut reader = Reader {
            cursor: Cursor::new(text),
            mode,
            zeroed: &zeroed,
        };
        let error = match attempt(&mut reader) {
            Ok(value) => return reader.cursor.finish().map(|()| value),
            Err(error) => error,
        };
        match error.missing() {
            Some(missing) if mode == Mode::Lenient && !zeroed.contains(&missing) => {
                zeroed.push(missing)
            }
            _ => return Err(error),
        }
    }
}
