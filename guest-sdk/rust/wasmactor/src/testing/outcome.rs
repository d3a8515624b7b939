//! A result frame, in words that a test can compare and a person can read.

use std::fmt::{self, Display};
use std::time::Duration;

use super::compare::{canonical, list};
use crate::Error;
use crate::frame::{Take, effect, status};

pub enum Outcome {
    Accepted(Accepted),
    Rejected { code: String, detail: String },
    Invalid(String),
    Panicked(String),
    Stashed(Duration),
}

#[derive(Default)]
pub struct Accepted {
    pub data: Vec<u8>,
    /// Names and bodies, as they were written.
    pub events: Vec<(String, String)>,
    /// The other effects, in sorted order.
    pub effects: Vec<String>,
}

impl Accepted {
    pub fn reply(&self) -> String {
        canonical(&String::from_utf8_lossy(&self.data))
    }

    pub fn event_list(&self) -> Vec<String> {
        self.events
            .iter()
            .map(|(name, body)| format!("{name} {}", canonical(body)))
            .collect()
    }
}

impl Outcome {
    pub fn of(frame: &[u8]) -> Self {
        Self::read(frame).expect("the SDK writes whole frames")
    }

    fn read(mut frame: &[u8]) -> Result<Self, Error> {
        let (kind, mut fields) = frame.frame()?;
        Ok(match kind {
            status::REJECTED => Self::Rejected {
                code: fields.text()?.into(),
                detail: fields.text()?.into(),
            },
            status::INVALID => Self::Invalid(fields.text()?.into()),
            status::PANICKED => Self::Panicked(fields.text()?.into()),
            status::STASHED => Self::Stashed(Duration::from_millis(fields.u64()?)),
            _ => {
                let mut accepted = Accepted {
                    data: fields.blob()?.into(),
                    ..Accepted::default()
                };
                for _ in 0..fields.u32()? {
                    match fields.frame()? {
                        (effect::EMIT, mut event) => accepted
                            .events
                            .push((event.text()?.into(), event.text()?.into())),
                        (kind, effect) => accepted.effects.push(describe(kind, effect)?),
                    }
                }
                accepted.effects.sort();
                Self::Accepted(accepted)
            }
        })
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Accepted(a) => {
                write!(
                    f,
                    "accepted, with the events {}, the effects {} and the reply {}",
                    list(&a.event_list()),
                    list(&a.effects),
                    a.reply()
                )
            }
            Self::Rejected { code, detail } => write!(f, "rejected with code {code}: {detail}"),
            Self::Invalid(detail) => write!(f, "invalid: {detail}"),
            Self::Panicked(detail) => write!(f, "failed: {detail}"),
            Self::Stashed(expiry) => write!(f, "stashed for {expiry:?}"),
        }
    }
}

#[derive(Clone, Copy)]
enum Part {
    Address,
    Text(&'static str),
    Body,
    Millis(&'static str),
    Directive,
}

fn describe(kind: u8, mut fields: &[u8]) -> Result<String, Error> {
    use Part::{Address, Body, Directive, Millis, Text};
    let (name, then) = (Text(""), Text("then "));
    let (verb, parts): (_, &[Part]) = match kind {
        effect::TELL => ("tell", &[Address, name, Body, Millis("after")]),
        effect::ASK => ("ask", &[Address, name, Body, Millis("within"), then, Body]),
        effect::START_TIMER => (
            "start_timer",
            &[
                name,
                name,
                Body,
                Millis("after"),
                Millis("every"),
                Text("at "),
                Text("in "),
            ],
        ),
        effect::CANCEL_TIMER => ("cancel_timer", &[name]),
        effect::DEFER_REPLY => ("defer_reply", &[Millis("for")]),
        // A rejection's message is for people, so it is not compared.
        effect::REPLY => ("reply_to", &[name, Body, Text("with the code ")]),
        effect::SPAWN => ("spawn", &[Address, then, Body]),
        effect::DIRECT => ("direct", &[Address, Directive]),
        effect::WATCH => ("watch", &[Address, then, Body]),
        effect::UNWATCH => ("unwatch", &[Address]),
        effect::PUBLISH => (
            "publish",
            &[name, Body, Text("with the key "), Millis("after")],
        ),
        effect::FETCH => ("fetch", &[name, name, Body, Millis("within"), then, Body]),
        _ => ("stop", &[]),
    };
    let mut words = vec![verb.to_owned()];
    for part in parts {
        words.extend(match part {
            Address => Some(format!("{}/{}", fields.text()?, fields.text()?)),
            Text(label) => Some(fields.text()?)
                .filter(|text| !text.is_empty())
                .map(|text| format!("{label}{text}")),
            Body => Some(fields.text()?)
                .filter(|json| !json.is_empty())
                .map(canonical),
            Millis(label) => Some(fields.u64()?)
                .filter(|&ms| ms > 0)
                .map(|ms| format!("{label} {:?}", Duration::from_millis(ms))),
            Directive => Some(
                ["restart", "resume", "stop", "escalate"][usize::from(fields.u8()?) - 1].into(),
            ),
        });
    }
    Ok(words.join(" "))
}
