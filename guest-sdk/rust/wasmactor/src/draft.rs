//! A decision's result frame in the making. Nothing here is generic, so it is compiled once, not on each save.

use std::panic::Location;
use std::time::Duration;

use crate::frame::{Put, status};
use crate::timestamp::millis;
use crate::{Address, Error, Message};

type Write<'a> = &'a dyn Fn(&mut Vec<u8>) -> Result<(), Error>;

/// Room for a usual turn's reply or effects, so that writing them allocates once.
const USUAL_BYTES: usize = 256;

#[derive(Default)]
pub struct Draft {
    refusal: Option<Refusal>,
    answered: bool,
    reply: Vec<u8>,
    /// The reply's Rust type, and the line that gave it.
    reply_origin: Option<(&'static str, &'static Location<'static>)>,
    effects: Vec<u8>,
    count: u32,
}

/// Why a command is not accepted.
pub enum Refusal {
    Rejected { code: String, detail: String },
    Stashed { expiry: i64 },
    Invalid(String),
    Mistake(String),
}

impl Refusal {
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Rejected { code, detail } => {
                out.frame(status::REJECTED, |out| _ = out.text(code).text(detail))
            }
            Self::Stashed { expiry } => out.frame(status::STASHED, |out| _ = out.i64(*expiry)),
            Self::Invalid(detail) => out.frame(status::INVALID, |out| _ = out.text(detail)),
            Self::Mistake(detail) => out.frame(status::PANICKED, |out| _ = out.text(detail)),
        }
    }
}

impl Draft {
    pub fn refuse(&mut self, refusal: Refusal, at: &Location) {
        let sound = match &refusal {
            Refusal::Rejected { code, .. } => require_code(code).map(drop),
            Refusal::Stashed { expiry } => require(
                *expiry > 0,
                "the stash has no expiry; give it a positive one",
            ),
            _ => Ok(()),
        };
        self.refusal = Some(refusal);
        self.check(sound, at);
    }

    pub fn add(&mut self, kind: u8, fields: Write, at: &Location) {
        self.check_accepted(at);
        self.effects
            .reserve(USUAL_BYTES.saturating_sub(self.effects.len()));
        let written = self.effects.frame(kind, fields);
        self.count += 1;
        self.check(written, at);
    }

    pub fn reply(&mut self, type_name: &'static str, write: Write, at: &'static Location) {
        self.claim_answer(at);
        self.reply.reserve(USUAL_BYTES);
        self.reply_origin = Some((type_name, at));
        let written = write(&mut self.reply);
        self.check(written, at);
    }

    pub fn claim_answer(&mut self, at: &Location) {
        self.check_accepted(at);
        let first = !std::mem::replace(&mut self.answered, true);
        self.check(
            require(
                first,
                "a decision may have one reply or one defer_reply; remove the others",
            ),
            at,
        );
    }

    /// Holds the reply to the type that its command declares.
    pub fn check_reply(&mut self, declared: &str) {
        let Some((given, at)) = self.reply_origin else {
            return;
        };
        let given = given.trim_start_matches('&');
        if given != declared && (given, declared) != ("str", std::any::type_name::<String>()) {
            self.check(
                Err(Error::new(format_args!(
                    "the reply is a {given}, but the command declares {declared}; change one"
                ))),
                at,
            );
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match &self.refusal {
            Some(refusal) => refusal.write(out),
            None => out.frame(status::OK, |out| {
                out.blob(&self.reply)
                    .u32(self.count)
                    .extend_from_slice(&self.effects)
            }),
        }
    }

    fn check_accepted(&mut self, at: &Location) {
        let problem = "reject and stash change nothing, so nothing can be chained to them; start from emit or accept";
        self.check(require(self.refusal.is_none(), problem), at);
    }

    /// Keeps the first mistake.
    #[inline]
    fn check(&mut self, result: Result<(), Error>, at: &Location) {
        if let (Err(error), false) = (result, matches!(self.refusal, Some(Refusal::Mistake(_)))) {
            self.refusal = Some(Refusal::Mistake(format!("{at}: {error}")));
        }
    }
}

#[inline]
pub fn require(condition: bool, problem: &str) -> Result<(), Error> {
    if condition {
        Ok(())
    } else {
        Err(Error::new(problem))
    }
}

pub fn require_code(code: &str) -> Result<&str, Error> {
    require(
        !code.is_empty(),
        r#"the rejection has no code; give one that callers can rely on, such as "not_paid""#,
    )
    .map(|()| code)
}

/// Appends the fields that effects are made of.
pub trait Fields {
    fn texts(&mut self, texts: &[&str]) -> Result<(), Error>;
    fn duration(&mut self, duration: Duration) -> Result<(), Error>;
    fn address(&mut self, address: &Address) -> Result<(), Error>;
    fn message(&mut self, message: &dyn Message) -> Result<(), Error>;
    fn send(&mut self, to: &Address, command: &dyn Message, wait: Duration) -> Result<(), Error>;
    fn timer(
        &mut self,
        name: &str,
        command: &dyn Message,
        after_and_every: [Duration; 2],
        cron_and_zone: [&str; 2],
    ) -> Result<(), Error>;
}

impl Fields for Vec<u8> {
    fn texts(&mut self, texts: &[&str]) -> Result<(), Error> {
        for text in texts {
            self.text(text);
        }
        Ok(())
    }

    fn duration(&mut self, duration: Duration) -> Result<(), Error> {
        self.i64(millis(duration));
        Ok(())
    }

    fn address(&mut self, address: &Address) -> Result<(), Error> {
        if !address.is_valid() {
            return Err(Error::new(format_args!(
                r#""{address}" is not an address; use "type/id", with an id of 1 to 512 bytes"#
            )));
        }
        self.texts(&[address.type_name(), address.id()])
    }

    fn message(&mut self, message: &dyn Message) -> Result<(), Error> {
        self.text(message.name())
            .sized(|out| message.write_body(out))
            .map_err(|error| error.within(&message.name()))
    }

    fn send(&mut self, to: &Address, command: &dyn Message, wait: Duration) -> Result<(), Error> {
        self.address(to)?;
        self.message(command)?;
        self.duration(wait)
    }

    fn timer(
        &mut self,
        name: &str,
        command: &dyn Message,
        [after, every]: [Duration; 2],
        cron_and_zone: [&str; 2],
    ) -> Result<(), Error> {
        self.text(name).message(command)?;
        self.i64(millis(after))
            .i64(millis(every))
            .texts(&cron_and_zone)
    }
}
