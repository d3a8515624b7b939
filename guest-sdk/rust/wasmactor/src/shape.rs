//! A type's description, from which come its schema and its snapshots' fingerprint.

#![allow(missing_docs)] // Only the macros' output uses these.

use std::fmt::Write;

use crate::Data;

pub enum Shape {
    /// Any JSON. The text tells such types apart in a fingerprint.
    Any(&'static str),
    /// The body of a variant that has no fields.
    Nothing,
    Null,
    Bool,
    Integer {
        min: i64,
        max: u64,
    },
    Float {
        bits: u8,
    },
    Text,
    Time,
    Optional(Box<Shape>),
    List(Box<Shape>),
    Array(Box<Shape>, usize),
    Tuple(Vec<Shape>),
    Map(Box<Shape>, Box<Shape>),
    Struct(Vec<Field>),
    Enum(Vec<Variant>),
    /// A type whose JSON a serde attribute decides.
    Custom(Box<Shape>),
    /// A declared type. It is expanded on demand, because it may contain itself.
    Named(&'static str, Expand),
}

pub type Expand = fn() -> Shape;

pub struct Field {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub shape: Shape,
    pub read: bool,
    pub written: bool,
    pub has_default: bool,
    pub may_be_skipped: bool,
}

pub struct Variant {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub body: Shape,
    pub private: bool,
    pub allow_unknown_fields: bool,
    /// The kind of callback that it is, or 0.
    pub notice: u8,
    pub reply: Option<Reply>,
}

/// The reply that a command declares.
pub struct Reply {
    pub(crate) type_name: &'static str,
    pub(crate) shape: Shape,
}

impl Reply {
    pub fn of<T: Data>() -> Self {
        Self {
            type_name: std::any::type_name::<T>(),
            shape: T::shape(),
        }
    }
}

impl Field {
    /// Whether every event that has this field's type has it, under this name.
    pub(crate) fn is_always_stored(&self) -> bool {
        self.written && !self.may_be_skipped && self.aliases.is_empty()
    }
}

impl Variant {
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

impl Shape {
    pub(crate) fn into_variants(self) -> Vec<Variant> {
        match self {
            Self::Named(_, expand) => expand().into_variants(),
            Self::Enum(variants) => variants,
            _ => Vec::new(),
        }
    }

    /// Differs between types that cannot read each other's snapshots.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut layout = String::new();
        self.write_layout(&mut layout, &mut Vec::new());
        // FNV-1a, since std's hashers may change between releases.
        layout.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, c| {
            (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3)
        })
    }

    fn write_layout(&self, out: &mut String, open: &mut Vec<&'static str>) {
        let (label, parts): (String, Vec<(&str, &Self)>) = match self {
            Self::Named(name, expand) => match open.iter().position(|other| other == name) {
                Some(depth) => (format!("outer{depth}"), vec![]),
                None => {
                    open.push(name);
                    expand().write_layout(out, open);
                    open.pop();
                    return;
                }
            },
            Self::Custom(inner) => return inner.write_layout(out, open),
            Self::Any(name) => ((*name).into(), vec![]),
            Self::Nothing | Self::Null => (String::new(), vec![]),
            Self::Bool => ("bool".into(), vec![]),
            Self::Integer { min, max } => (format!("{min}..{max}"), vec![]),
            Self::Float { bits } => (format!("f{bits}"), vec![]),
            Self::Text => ("text".into(), vec![]),
            Self::Time => ("time".into(), vec![]),
            Self::Optional(inner) => ("optional".into(), vec![("", inner)]),
            Self::List(inner) => ("list".into(), vec![("", inner)]),
            Self::Array(inner, length) => (format!("array{length}"), vec![("", inner)]),
            Self::Tuple(parts) => (
                "tuple".into(),
                parts.iter().map(|part| ("", part)).collect(),
            ),
            Self::Map(key, value) => ("map".into(), vec![("", key), ("", value)]),
            Self::Struct(fields) => (
                "struct".into(),
                fields.iter().map(|f| (f.name, &f.shape)).collect(),
            ),
            Self::Enum(variants) => (
                "enum".into(),
                variants.iter().map(|v| (v.name, &v.body)).collect(),
            ),
        };
        let _ = write!(out, "{label}(");
        for (name, part) in parts {
            let _ = write!(out, "{name}:");
            part.write_layout(out, open);
        }
        out.push(')');
    }
}
