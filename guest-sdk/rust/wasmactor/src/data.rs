//! The types that actors may hold, and their snapshots.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::frame::{Put, Take};
use crate::read::{self, Mode};
use crate::shape::Shape;
use crate::{Error, json};

/// A type that has JSON, a schema and an exact snapshot. [`#[data]`](macro@crate::data) implements it.
///
/// `HashMap` and `HashSet` are left out, because no snapshot restores their order; use `BTreeMap` and
/// `BTreeSet`. So are `Cell`, `Rc` and their kin, through which `decide` could change the state.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a command, an event, a query or a state",
    note = "put #[data] on a type of your own",
    note = "use BTreeMap and BTreeSet for HashMap and HashSet, whose order a snapshot cannot restore",
    note = "mark an Answer, Ended or ChildFailed field with #[data(callback)]",
    note = "mark a field of any other type that has serde's traits with #[data(opaque)]"
)]
pub trait Data: Serialize + DeserializeOwned + 'static {
    #[doc(hidden)]
    fn shape() -> Shape;

    #[doc(hidden)]
    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error>;

    #[doc(hidden)]
    fn restore(input: &mut &[u8]) -> Result<Self, Error>;

    /// Whether JSON can hold all of its floats.
    #[doc(hidden)]
    fn is_finite(&self) -> bool {
        true
    }
}

/// Snapshots a field marked `#[data(opaque)]`.
pub fn save_opaque(value: &impl Serialize, out: &mut Vec<u8>) -> Result<(), Error> {
    out.sized(|out| json::write(value, out))
}

/// Undoes [`save_opaque`].
pub fn restore_opaque<T: DeserializeOwned>(input: &mut &[u8]) -> Result<T, Error> {
    read::value(input.blob()?, Mode::Open)
}

macro_rules! numbers {
    ($($number:ty: $shape:expr $(, $is_finite:path)?;)*) => {$(
        impl Data for $number {
            fn shape() -> Shape {
                $shape
            }

            fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
                out.extend_from_slice(&self.to_le_bytes());
                Ok(())
            }

            fn restore(input: &mut &[u8]) -> Result<Self, Error> {
                input.array().map(Self::from_le_bytes)
            }

            $(fn is_finite(&self) -> bool {
                $is_finite(*self)
            })?
        }
    )*};
}

macro_rules! integers {
    ($($integer:ty),*) => {
        numbers! { $($integer: Shape::Integer { min: Self::MIN as i64, max: Self::MAX as u64 };)* }
    };
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

numbers! {
    f32: Shape::Float { bits: 32 }, f32::is_finite;
    f64: Shape::Float { bits: 64 }, f64::is_finite;
}

impl Data for () {
    fn shape() -> Shape {
        Shape::Null
    }

    fn save(&self, _: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    fn restore(_: &mut &[u8]) -> Result<Self, Error> {
        Ok(())
    }
}

impl Data for bool {
    fn shape() -> Shape {
        Shape::Bool
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        u8::from(*self).save(out)
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        Ok(input.u8()? != 0)
    }
}

impl Data for String {
    fn shape() -> Shape {
        Shape::Text
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.text(self);
        Ok(())
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        input.text().map(str::to_owned)
    }
}

impl<T: Data> Data for Option<T> {
    fn shape() -> Shape {
        Shape::Optional(T::shape().into())
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.is_some().save(out)?;
        self.iter().try_for_each(|value| value.save(out))
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        bool::restore(input)?.then(|| T::restore(input)).transpose()
    }

    fn is_finite(&self) -> bool {
        self.iter().all(T::is_finite)
    }
}

impl<T: Data> Data for Box<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        T::save(self, out)
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        T::restore(input).map(Self::new)
    }

    fn is_finite(&self) -> bool {
        T::is_finite(self)
    }
}

macro_rules! lists {
    ($($list:ident $(where T: $bound:path)?),*) => {$(
        impl<T: Data $(+ $bound)?> Data for $list<T> {
            fn shape() -> Shape {
                Shape::List(T::shape().into())
            }

            fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
                out.u32(self.len() as u32);
                self.iter().try_for_each(|item| item.save(out))
            }

            fn restore(input: &mut &[u8]) -> Result<Self, Error> {
                (0..input.u32()?).map(|_| T::restore(input)).collect()
            }

            fn is_finite(&self) -> bool {
                self.iter().all(T::is_finite)
            }
        }
    )*};
}

lists!(Vec, VecDeque, BTreeSet where T: Ord);

impl<T: Data, const N: usize> Data for [T; N]
where
    Self: Serialize + DeserializeOwned,
{
    fn shape() -> Shape {
        Shape::Array(T::shape().into(), N)
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.iter().try_for_each(|item| item.save(out))
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        let items = (0..N)
            .map(|_| T::restore(input))
            .collect::<Result<Vec<_>, _>>()?;
        items.try_into().map_err(|_| Error::malformed())
    }

    fn is_finite(&self) -> bool {
        self.iter().all(T::is_finite)
    }
}

impl<K: Data + Ord, V: Data> Data for BTreeMap<K, V> {
    fn shape() -> Shape {
        Shape::Map(K::shape().into(), V::shape().into())
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.u32(self.len() as u32);
        self.iter()
            .try_for_each(|(key, value)| key.save(out).and_then(|()| value.save(out)))
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        // Collecting would link in a sort, for keys that are already in order.
        let mut map = Self::new();
        for _ in 0..input.u32()? {
            map.insert(K::restore(input)?, V::restore(input)?);
        }
        Ok(map)
    }

    fn is_finite(&self) -> bool {
        self.values().all(V::is_finite)
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Data),*> Data for ($($part,)*) {
            fn shape() -> Shape {
                Shape::Tuple(vec![$($part::shape()),*])
            }

            fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
                $(self.$index.save(out)?;)*
                Ok(())
            }

            fn restore(input: &mut &[u8]) -> Result<Self, Error> {
                Ok(($($part::restore(input)?,)*))
            }

            fn is_finite(&self) -> bool {
                $(self.$index.is_finite())&&*
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
