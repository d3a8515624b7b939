//! The ABI's frames: a kind, a length, and little-endian fields.

use crate::Error;

pub mod op {
    pub const DESCRIBE: u8 = 1;
    pub const LOAD: u8 = 2;
    pub const APPLY: u8 = 3;
    pub const DECIDE: u8 = 4;
    pub const QUERY: u8 = 5;
    pub const STATE: u8 = 6;
    pub const SNAPSHOT: u8 = 7;
    pub const DROP: u8 = 8;
}

pub mod status {
    pub const OK: u8 = 1;
    pub const REJECTED: u8 = 2;
    pub const INVALID: u8 = 3;
    pub const PANICKED: u8 = 4;
    pub const STASHED: u8 = 5;
}

pub mod effect {
    pub const EMIT: u8 = 1;
    pub const TELL: u8 = 2;
    pub const ASK: u8 = 3;
    pub const START_TIMER: u8 = 4;
    pub const CANCEL_TIMER: u8 = 5;
    pub const DEFER_REPLY: u8 = 6;
    pub const REPLY: u8 = 7;
    pub const SPAWN: u8 = 8;
    pub const DIRECT: u8 = 9;
    pub const WATCH: u8 = 10;
    pub const UNWATCH: u8 = 11;
    pub const STOP: u8 = 12;
    pub const PUBLISH: u8 = 13;
    pub const FETCH: u8 = 14;
}

/// Takes fields off the front of a slice.
pub trait Take<'a> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error>;
    fn blob(&mut self) -> Result<&'a [u8], Error>;

    fn u8(&mut self) -> Result<u8, Error> {
        self.array().map(u8::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, Error> {
        self.array().map(u64::from_le_bytes)
    }

    fn i64(&mut self) -> Result<i64, Error> {
        self.array().map(i64::from_le_bytes)
    }

    fn text(&mut self) -> Result<&'a str, Error> {
        std::str::from_utf8(self.blob()?).map_err(Error::new)
    }

    fn frame(&mut self) -> Result<(u8, &'a [u8]), Error> {
        Ok((self.u8()?, self.blob()?))
    }
}

impl<'a> Take<'a> for &'a [u8] {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (first, rest) = self.split_first_chunk().ok_or_else(Error::malformed)?;
        *self = rest;
        Ok(*first)
    }

    fn blob(&mut self) -> Result<&'a [u8], Error> {
        let length = self.u32()? as usize;
        let (first, rest) = self.split_at_checked(length).ok_or_else(Error::malformed)?;
        *self = rest;
        Ok(first)
    }
}

/// Appends fields.
pub trait Put {
    fn u32(&mut self, value: u32) -> &mut Self;
    fn i64(&mut self, value: i64) -> &mut Self;
    fn blob(&mut self, bytes: &[u8]) -> &mut Self;
    /// Appends what `fill` does, after its length.
    fn sized<R>(&mut self, fill: impl FnOnce(&mut Self) -> R) -> R;
    fn frame<R>(&mut self, kind: u8, fill: impl FnOnce(&mut Self) -> R) -> R;

    fn text(&mut self, text: &str) -> &mut Self {
        self.blob(text.as_bytes())
    }
}

impl Put for Vec<u8> {
    fn u32(&mut self, value: u32) -> &mut Self {
        self.extend_from_slice(&value.to_le_bytes());
        self
    }

    fn i64(&mut self, value: i64) -> &mut Self {
        self.extend_from_slice(&value.to_le_bytes());
        self
    }

    fn blob(&mut self, bytes: &[u8]) -> &mut Self {
        self.u32(bytes.len() as u32).extend_from_slice(bytes);
        self
    }

    fn sized<R>(&mut self, fill: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.u32(0).len();
        let result = fill(self);
        let length = (self.len() - start) as u32;
        self[start - 4..start].copy_from_slice(&length.to_le_bytes());
        result
    }

    fn frame<R>(&mut self, kind: u8, fill: impl FnOnce(&mut Self) -> R) -> R {
        self.push(kind);
        self.sized(fill)
    }
}

/// One operation. Every kind has the same fields.
#[derive(Default)]
pub struct Op<'a> {
    pub kind: u8,
    pub handle: u32,
    pub time: i64,
    pub seed: u64,
    pub name: &'a str,
    pub data: &'a [u8],
    pub context: &'a [u8],
}

impl<'a> Op<'a> {
    pub fn read(input: &mut &'a [u8]) -> Result<Self, Error> {
        let (kind, mut fields) = input.frame()?;
        Ok(Self {
            kind,
            handle: fields.u32()?,
            time: fields.i64()?,
            seed: fields.u64()?,
            name: fields.text()?,
            data: fields.blob()?,
            context: fields.blob()?,
        })
    }
}
