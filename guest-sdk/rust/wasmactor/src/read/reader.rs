//! The deserializer of one value.

use std::borrow::Cow;

use serde::de::value::StrDeserializer;
use serde::de::{Deserializer, Visitor};

use super::Mode;
use super::access::{Elements, Members, Variant, Zeros};
use super::cursor::{Cursor, Integer};
use crate::error::Missing;
use crate::{Error, json};

pub struct Reader<'de> {
    pub cursor: Cursor<'de>,
    pub mode: Mode,
    /// The fields to supply as zero where they are absent.
    pub zeroed: &'de [Missing],
}

impl<'de> Reader<'de> {
    /// A reader of any type's zero.
    pub fn zero(&self) -> Self {
        Self {
            cursor: Cursor::new("null"),
            mode: Mode::Lenient,
            zeroed: self.zeroed,
        }
    }

    fn eat_zero(&mut self) -> bool {
        self.mode == Mode::Lenient && self.cursor.eat_word("null")
    }

    fn integer(&mut self) -> Result<Integer, Error> {
        if self.eat_zero() {
            Ok(Integer::Signed(0))
        } else {
            self.cursor.integer()
        }
    }

    fn float<F: std::str::FromStr + Into<f64> + Copy>(&mut self) -> Result<F, Error> {
        let text = if self.eat_zero() {
            "0"
        } else {
            self.cursor.number("a number")?
        };
        (text
            .parse()
            .ok()
            .filter(|&float: &F| float.into().is_finite()))
        .ok_or_else(|| {
            Error::new(format_args!(
                "{text:.40} overflows {}",
                std::any::type_name::<F>()
            ))
        })
    }

    /// Opens an array or an object, and reports whether it has an end to read.
    fn open(&mut self, bracket: u8, what: &str) -> Result<bool, Error> {
        if self.eat_zero() {
            Ok(false)
        } else {
            self.cursor.expect(bracket, what).map(|()| true)
        }
    }
}

pub fn visit_integer<'de, V: Visitor<'de>>(
    integer: Integer,
    visitor: V,
) -> Result<V::Value, Error> {
    match integer {
        Integer::Signed(n) => visitor.visit_i64(n),
        Integer::Large(n) => visitor.visit_u64(n),
    }
}

/// Implements each of the deserializer's methods as another.
macro_rules! same_as {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}
pub(super) use same_as;

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    same_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i128);
    same_as!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    same_as!(deserialize_str: deserialize_char deserialize_string deserialize_identifier);
    same_as!(deserialize_any: deserialize_bytes deserialize_byte_buf);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.cursor.peek() {
            b'{' => self.deserialize_map(visitor),
            b'[' => self.deserialize_seq(visitor),
            b'"' => self.deserialize_str(visitor),
            b't' | b'f' => self.deserialize_bool(visitor),
            b'n' => self.deserialize_unit(visitor),
            _ => {
                let text = self.cursor.number("a value")?;
                match Integer::plain(text) {
                    Some(integer) => visit_integer(integer, visitor),
                    None => visitor.visit_f64(
                        Reader {
                            cursor: Cursor::new(text),
                            ..*self
                        }
                        .float()?,
                    ),
                }
            }
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let value = self.cursor.eat_word("true");
        if value || self.cursor.eat_word("false") || self.eat_zero() {
            visitor.visit_bool(value)
        } else {
            Err(self.cursor.mismatch("a boolean"))
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visit_integer(self.integer()?, visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(self.float()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.float()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match if self.eat_zero() {
            Cow::Borrowed("")
        } else {
            self.cursor.string()?
        } {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.cursor.eat_word("null") {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.mode != Mode::Lenient && self.cursor.peek() != b'n' {
            return Err(self.cursor.mismatch("null"));
        }
        self.deserialize_ignored_any(visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.cursor.raw()?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == json::RAW {
            visitor.visit_str(self.cursor.raw()?)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut elements = Elements {
            open: self.open(b'[', "an array")?,
            reader: self,
            count: 0,
        };
        let value = visitor.visit_seq(&mut elements)?;
        elements.finish().map(|()| value)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        if self.eat_zero() {
            visitor.visit_seq(Zeros(self))
        } else {
            self.deserialize_seq(visitor)
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Members::new(self.open(b'{', "an object")?, self, None))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut members = Members::new(self.open(b'{', "an object")?, self, Some(fields));
        visitor
            .visit_map(&mut members)
            .map_err(|error| error.in_object(members.object))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.eat_zero() {
            return visitor.visit_enum(Variant {
                name: variants.first().unwrap_or(&""),
                reader: &mut self.zero(),
            });
        }
        if !self.cursor.eat(b'{') {
            return visitor.visit_enum(StrDeserializer::new(&self.cursor.string()?));
        }
        let name = self.cursor.string()?;
        self.cursor.expect(b':', "a colon")?;
        let value = visitor
            .visit_enum(Variant {
                name: &name,
                reader: self,
            })
            .map_err(|error| error.within(&name))?;
        self.cursor.expect(b'}', "one variant").map(|()| value)
    }
}
