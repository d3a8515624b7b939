use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::frame::{Put, Take};
use crate::read::{self, Mode};
use crate::shape::Shape;
use crate::{Data, Error};

/// Any JSON value, kept as its text less the white space, so that no digit or escape changes.
///
/// Two are equal if their texts are. The default is `null`.
#[derive(Clone, Default)]
pub struct Json(Box<RawValue>);

/// The name by which the SDK's reader knows to hand over a value's text.
pub(crate) const RAW: &str = "$wasmactor::Json";

impl Json {
    /// The JSON of a value.
    ///
    /// # Panics
    ///
    /// If it has none, as with a map whose keys are structs.
    #[track_caller]
    pub fn of(value: impl Serialize) -> Self {
        match serde_json::value::to_raw_value(&value) {
            Ok(raw) => Self(raw),
            Err(error) => panic!("the value has no JSON: {error}"),
        }
    }

    /// Reads it as an event is read: unknown fields are ignored, and missing ones are zero.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        read::value(self.as_str().as_bytes(), Mode::Lenient)
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Checked before it is compacted, which would make "1 2" valid.
        let raw = RawValue::from_string(text.to_owned()).map_err(Error::new)?;
        if !raw.get().bytes().any(|c| c.is_ascii_whitespace()) {
            return Ok(Self(raw));
        }
        let (mut compact, mut quoted, mut escaped) = (text.to_owned(), false, false);
        compact.retain(|c| {
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            quoted || !c.is_ascii_whitespace()
        });
        RawValue::from_string(compact).map(Self).map_err(Error::new)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Json {}

impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(RAW, Text)
    }
}

struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Json, E> {
        text.parse().map_err(E::custom)
    }

    // For serde_json's own reader.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        self.visit_str(Box::<RawValue>::deserialize(deserializer)?.get())
    }
}

impl Data for Json {
    fn shape() -> Shape {
        Shape::Any("json")
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.text(self.as_str());
        Ok(())
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        RawValue::from_string(input.text()?.to_owned())
            .map(Self)
            .map_err(Error::new)
    }
}

pub(crate) fn write(value: &impl Serialize, out: &mut Vec<u8>) -> Result<(), Error> {
    serde_json::to_writer(out, value).map_err(Error::new)
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
