//! The insides of arrays, objects and variants.

use std::borrow::Cow;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::Mode;
use super::cursor::Integer;
use super::reader::{Reader, same_as, visit_integer};
use crate::Error;
use crate::error::Object;

pub struct Elements<'a, 'de> {
    pub reader: &'a mut Reader<'de>,
    pub open: bool,
    pub count: usize,
}

impl Elements<'_, '_> {
    fn advance(&mut self) -> Result<bool, Error> {
        self.open = self.open && !self.reader.cursor.eat(b']');
        if self.open && self.count > 0 {
            self.reader.cursor.expect(b',', "a comma")?;
        }
        Ok(self.open)
    }

    /// A tuple stops asking before it has seen the end.
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.advance()? {
            Err(Error::new(format_args!(
                "want only {} elements",
                self.count
            )))
        } else {
            Ok(())
        }
    }
}

impl<'de> SeqAccess<'de> for Elements<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if !self.advance()? {
            return Ok(None);
        }
        let element = seed
            .deserialize(&mut *self.reader)
            .map_err(|error| error.within(&self.count))?;
        self.count += 1;
        Ok(Some(element))
    }
}

/// As many zeros as a tuple asks for.
pub struct Zeros<'a, 'de>(pub &'a Reader<'de>);

impl<'de> SeqAccess<'de> for Zeros<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        seed.deserialize(&mut self.0.zero()).map(Some)
    }
}

pub struct Members<'a, 'de> {
    reader: &'a mut Reader<'de>,
    open: bool,
    first: bool,
    /// `None` for a map.
    pub object: Option<Object>,
    /// How many zeros have been supplied after the last member.
    supplied: usize,
    key: Cow<'de, str>,
}

impl<'a, 'de> Members<'a, 'de> {
    pub fn new(
        open: bool,
        reader: &'a mut Reader<'de>,
        fields: Option<&'static [&'static str]>,
    ) -> Self {
        let object = fields.map(|fields| Object { fields, present: 0 });
        Self {
            reader,
            open,
            first: true,
            object,
            supplied: 0,
            key: Cow::Borrowed(""),
        }
    }

    fn advance(&mut self) -> Result<bool, Error> {
        let cursor = &mut self.reader.cursor;
        self.open = self.open && !cursor.eat(b'}');
        if !self.open {
            return Ok(self.advance_to_zero());
        }
        if !std::mem::take(&mut self.first) {
            cursor.expect(b',', "a comma")?;
        }
        self.key = cursor.string()?;
        cursor.expect(b':', "a colon")?;
        if let Some(Object { fields, present }) = &mut self.object {
            match fields.iter().position(|field| *field == self.key) {
                Some(index) => {
                    *present = present
                        .wrapping_mul(0x100_0000_01b3)
                        .wrapping_add(index as u64 + 1)
                }
                None if self.reader.mode == Mode::Strict => {
                    return Err(Error::unknown_field(&self.key, fields));
                }
                None => {}
            }
        }
        Ok(true)
    }

    fn advance_to_zero(&mut self) -> bool {
        let mut lacking = self
            .reader
            .zeroed
            .iter()
            .filter(|missing| self.object.is_some() && missing.from == self.object);
        let Some(missing) = lacking.nth(self.supplied) else {
            return false;
        };
        self.key = missing.field.into();
        self.supplied += 1;
        true
    }
}

impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.advance()? {
            seed.deserialize(Key(&self.key)).map(Some)
        } else {
            Ok(None)
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let mut zero = self.reader.zero();
        seed.deserialize(if self.open {
            &mut *self.reader
        } else {
            &mut zero
        })
        .map_err(|error| error.within(&self.key))
    }
}

/// An object's key, which in a map may stand for a number, a boolean or a variant.
struct Key<'a>(&'a str);

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
    same_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    same_as!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.0)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match Integer::plain(self.0) {
            Some(integer) => visit_integer(integer, visitor),
            None => visitor.visit_str(self.0),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.parse().map_err(Error::new)?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(StrDeserializer::new(self.0))
    }
}

/// A variant whose name is known, and whose body is next.
pub struct Variant<'a, 'de> {
    pub name: &'a str,
    pub reader: &'a mut Reader<'de>,
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(Key(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.reader
            .deserialize_struct("", &[], serde::de::IgnoredAny)
            .map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.reader.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.reader.deserialize_struct("", fields, visitor)
    }
}
