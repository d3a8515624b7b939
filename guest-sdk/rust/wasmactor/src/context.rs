use crate::callback::News;
use crate::frame::Take;
use crate::{Address, Error, Failure};

/// What `decide` or a query may know besides the state and its input.
/// See also [`now`](crate::now) and [`random`](crate::random).
#[derive(Debug, Default)]
pub struct Context<'a> {
    address: Parts<'a>,
    seq: u64,
    message_id: &'a str,
    sender: Parts<'a>,
    parent: Parts<'a>,
    waiting: bool,
    attempt: u32,
    pub(crate) notice: u8,
    code: &'a str,
    detail: &'a [u8],
    reply: &'a [u8],
}

/// An address, left as bytes because few handlers look at it.
#[derive(Debug, Default, Clone, Copy)]
struct Parts<'a>(&'a [u8], &'a [u8]);

impl Parts<'_> {
    fn address(self) -> Option<Address> {
        (!self.0.is_empty()).then(|| {
            Address::new(
                &String::from_utf8_lossy(self.0),
                &String::from_utf8_lossy(self.1),
            )
        })
    }
}

impl<'a> Context<'a> {
    /// This actor's address. Its type is the name that the module is deployed under.
    pub fn address(&self) -> Address {
        self.address.address().unwrap_or_default()
    }

    /// The actor that sent the command, or `None` for a caller outside.
    pub fn sender(&self) -> Option<Address> {
        self.sender.address()
    }

    /// The actor that spawned this one.
    pub fn parent(&self) -> Option<Address> {
        self.parent.address()
    }

    /// The command's id, the same on every attempt. Store it in an event to give a deferred reply later.
    pub fn message_id(&self) -> &'a str {
        self.message_id
    }

    /// How many events the actor has stored.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// How often this command has failed before.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// Whether a caller waits for the reply.
    pub fn waiting(&self) -> bool {
        self.waiting
    }

    pub(crate) fn read(mut input: &'a [u8]) -> Result<Self, Error> {
        if input.is_empty() {
            return Ok(Self::default());
        }
        Ok(Self {
            address: Parts(input.blob()?, input.blob()?),
            seq: input.u64()?,
            message_id: input.text()?,
            sender: Parts(input.blob()?, input.blob()?),
            parent: Parts(input.blob()?, input.blob()?),
            waiting: input.u8()? != 0,
            attempt: input.u32()?,
            notice: input.u8()?,
            code: input.text()?,
            detail: input.blob()?,
            reply: input.blob()?,
        })
    }

    pub(crate) fn news(&self) -> Option<News> {
        (self.notice != 0).then(|| News {
            about: self.sender().unwrap_or_default(),
            failure: Failure {
                code: self.code.into(),
                detail: String::from_utf8_lossy(self.detail).into(),
            },
            reply: self.reply.into(),
        })
    }
}
