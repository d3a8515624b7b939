use std::fmt::{self, Debug, Display};
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::shape::Shape;
use crate::{Data, Error};

const DAY: i64 = 86_400_000;

/// A moment, to the millisecond. In JSON it is RFC 3339, in UTC. The default is the start of 1970.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The moment this many milliseconds after the start of 1970.
    pub const fn from_unix_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the start of 1970.
    pub const fn unix_millis(self) -> i64 {
        self.0
    }

    /// The time from `earlier` to this, or zero if that is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(if self > earlier {
            self.0.abs_diff(earlier.0)
        } else {
            0
        })
    }
}

/// Rounds up, so that a short wait is neither early nor taken for the default.
pub(crate) fn millis(duration: Duration) -> i64 {
    let fraction = duration.subsec_nanos().div_ceil(1_000_000);
    i64::try_from(
        duration
            .as_secs()
            .saturating_mul(1000)
            .saturating_add(fraction.into()),
    )
    .unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

/// Days from 1970 to the first of a month. Month 13 is the next January.
fn month_start(year: i64, month: i64) -> i64 {
    // Years that start in March have their leap day last.
    let (year, month) = if month < 3 {
        (year - 1, month + 9)
    } else {
        (year, month - 3)
    };
    year * 365 + year.div_euclid(4) - year.div_euclid(100)
        + year.div_euclid(400)
        + (153 * month + 2) / 5
        - 719_468
}

impl Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, time) = (self.0.div_euclid(DAY), self.0.rem_euclid(DAY));
        let mut year = 1971 + (days * 400).div_euclid(146_097);
        while month_start(year, 1) > days {
            year -= 1;
        }
        let month = (1..=12)
            .rfind(|&month| month_start(year, month) <= days)
            .unwrap_or(1);
        let day = days - month_start(year, month) + 1;
        write!(
            f,
            "{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}",
            time / 3_600_000,
            time / 60_000 % 60,
            time / 1000 % 60
        )?;
        match time % 1000 {
            0 => f.write_str("Z"),
            fraction => write!(f, ".{fraction:03}Z"),
        }
    }
}

impl Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).ok_or_else(|| {
            Error::new(format_args!(
                "want a time such as 2030-01-31T09:00:00Z, got {text:?}"
            ))
        })
    }
}

fn parse(text: &str) -> Option<Timestamp> {
    let [year, month, day, hour, minute, second] = numbers(text.get(..19)?, "0000-00-00T00:00:00")?;
    let (fraction, zone) = text[19..].split_at(text[19..].find(['Z', '+', '-'])?);
    let millis = match fraction.strip_prefix('.') {
        Some(digits) if !digits.is_empty() && digits.bytes().all(|c| c.is_ascii_digit()) => {
            format!("{digits:0<3.3}").parse().ok()?
        }
        _ => fraction.is_empty().then_some(0)?,
    };
    let ahead = match zone.split_at(1) {
        ("Z", rest) => rest.is_empty().then_some(0)?,
        (sign, offset) => {
            let [hours, minutes] = numbers(offset, "00:00").filter(|&[h, m]| h < 24 && m < 60)?;
            (hours * 60 + minutes) * if sign == "-" { -1 } else { 1 }
        }
    };
    let days = month_start(year, month) + day - 1;
    let valid = (1..=12).contains(&month) && day >= 1 && days < month_start(year, month + 1);
    (valid && hour < 24 && minute < 60 && second < 60).then_some(Timestamp(
        days * DAY + ((hour * 60 + minute - ahead) * 60 + second) * 1000 + millis,
    ))
}

/// Reads text that has digits where the layout has zeros, and is the same elsewhere.
fn numbers<const N: usize>(text: &str, layout: &str) -> Option<[i64; N]> {
    let (mut found, mut index) = ([0; N], 0);
    for (got, want) in text.bytes().zip(layout.bytes()) {
        match want {
            b'0' if got.is_ascii_digit() => {
                found[index] = found[index] * 10 + i64::from(got - b'0')
            }
            _ if got == want => index += 1,
            _ => return None,
        }
    }
    (text.len() == layout.len()).then_some(found)
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !(month_start(0, 1)..month_start(10_000, 1)).contains(&self.0.div_euclid(DAY)) {
            return Err(serde::ser::Error::custom(format_args!(
                "RFC 3339 cannot hold {self}; keep to the years 0 to 9999"
            )));
        }
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // An old event may lack it. The host refuses a command that does.
        Option::<String>::deserialize(deserializer)?
            .map_or(Ok(Self(0)), |text| text.parse().map_err(de::Error::custom))
    }
}

impl Data for Timestamp {
    fn shape() -> Shape {
        Shape::Time
    }

    fn save(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.0.save(out)
    }

    fn restore(input: &mut &[u8]) -> Result<Self, Error> {
        i64::restore(input).map(Self)
    }
}
