//! JSON's tokens. Escapes, and values that are only passed over, are left to `serde_json`.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::Error;

pub struct Cursor<'de> {
    text: &'de str,
    at: usize,
}

impl<'de> Cursor<'de> {
    pub fn new(text: &'de str) -> Self {
        Self { text, at: 0 }
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                next => return next.copied().unwrap_or(0),
            }
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek() == word.as_bytes()[0] && self.text[self.at..].starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, byte: u8, what: &str) -> Result<(), Error> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.mismatch(what))
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.peek();
        if self.at == self.text.len() {
            Ok(())
        } else {
            Err(self.mismatch("the end"))
        }
    }

    #[cold]
    pub fn mismatch(&mut self, want: &str) -> Error {
        let got = match self.peek() {
            b'{' => "an object",
            b'[' => "an array",
            b'"' => "a string",
            b't' | b'f' => "a boolean",
            b'n' => "null",
            b'-' | b'0'..=b'9' => "a number",
            _ => "malformed JSON",
        };
        Error::new(format_args!("want {want}, got {got}"))
    }

    /// The text of the next value.
    pub fn raw(&mut self) -> Result<&'de str, Error> {
        self.peek();
        let rest = &self.text[self.at..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values
            .next()
            .ok_or_else(|| self.mismatch("a value"))?
            .map_err(Error::new)?;
        self.at += values.byte_offset();
        Ok(&rest[..values.byte_offset()])
    }

    pub fn string(&mut self) -> Result<Cow<'de, str>, Error> {
        if self.peek() != b'"' {
            return Err(self.mismatch("a string"));
        }
        let rest = &self.text[self.at + 1..];
        match rest.bytes().position(|c| c == b'"' || c == b'\\') {
            Some(length) if rest.as_bytes()[length] == b'"' => {
                self.at += length + 2;
                Ok(Cow::Borrowed(&rest[..length]))
            }
            _ => serde_json::from_str(self.raw()?)
                .map(Cow::Owned)
                .map_err(Error::new),
        }
    }

    /// The text of the next number.
    pub fn number(&mut self, want: &str) -> Result<&'de str, Error> {
        if !matches!(self.peek(), b'-' | b'0'..=b'9') {
            return Err(self.mismatch(want));
        }
        let rest = &self.text[self.at..];
        let length = rest
            .bytes()
            .take_while(|c| matches!(c, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'))
            .count();
        self.at += length;
        Ok(&rest[..length])
    }

    pub fn integer(&mut self) -> Result<Integer, Error> {
        let text = self.number("an integer")?;
        (Integer::plain(text).or_else(|| Integer::plain(&plain_digits(text)?))).ok_or_else(|| {
            Error::new(format_args!(
                "want an integer of at most 64 bits, got {text:.40}"
            ))
        })
    }
}

pub enum Integer {
    Signed(i64),
    Large(u64),
}

impl Integer {
    pub fn plain(text: &str) -> Option<Self> {
        text.parse()
            .map(Self::Signed)
            .or_else(|_| text.parse().map(Self::Large))
            .ok()
    }
}

/// Spells out a whole number such as `1.5e3`, not through a float, so that no bit is lost.
fn plain_digits(text: &str) -> Option<String> {
    const MOST_ZEROS: usize = 19;
    let (sign, text) = text.split_at(usize::from(text.starts_with('-')));
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_end_matches('0');
    if digits.is_empty() {
        return (!whole.is_empty()).then(|| "0".into());
    }
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + whole.len() as i64 - digits.len() as i64;
    let zeros = usize::try_from(zeros)
        .ok()
        .filter(|&zeros| zeros <= MOST_ZEROS)?;
    Some([sign, digits, &"0".repeat(zeros)].concat())
}
