//! What the host fills into a command that comes back from an ask, a fetch, a watch or a spawn.

use std::cell::Cell;

use serde::de::DeserializeOwned;

use crate::Address;
use crate::read::{self, Mode};

/// How an ask or a fetch ended. Put it in a command, in a field marked `#[data(callback)]`.
///
/// `Answer<()>` takes any reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer<T> {
    /// The actor that was asked. After a fetch it names no actor.
    pub from: Address,
    /// Its reply, or why there is none.
    pub reply: Result<T, Failure>,
}

/// Why a message came to nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Failure {
    /// The other actor's rejection code; or the host's, such as `timeout`, `stopped` or `panic`;
    /// or `invalid_reply` if the reply was of another type. A fetch fails with `http_404` and so on,
    /// or with `unreachable`, `unknown_endpoint`, `too_large` or `timeout`.
    pub code: String,
    /// For people. With `http_404` and the like, it is the response's body.
    pub detail: String,
}

/// News that a watched actor has stopped. Put it in a command, in a field marked `#[data(callback)]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ended {
    /// The actor that stopped.
    pub actor: Address,
}

/// News that a child has escalated. Put it in a command, in a field marked `#[data(callback)]`.
///
/// The child waits for [`Decision::direct`](crate::Decision::direct).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChildFailed {
    /// The child.
    pub child: Address,
    /// How its message failed.
    pub failure: Failure,
}

/// The host's part of a callback, which no sender can forge.
#[derive(Default)]
pub struct News {
    pub(crate) about: Address,
    pub(crate) failure: Failure,
    pub(crate) reply: Vec<u8>,
}

thread_local! {
    // Serde gives a skipped field's default no arguments, so the news waits here.
    static NEWS: Cell<Option<News>> = const { Cell::new(None) };
}

/// Runs `decode`, whose callback field then holds the news.
pub(crate) fn with_news<R>(news: Option<News>, decode: impl FnOnce() -> R) -> R {
    NEWS.set(news);
    let result = decode();
    NEWS.set(None);
    result
}

/// The type of a field marked `#[data(callback)]`.
#[diagnostic::on_unimplemented(
    message = "a callback field is an `Answer`, `Ended` or `ChildFailed`, not `{Self}`"
)]
pub trait Notice: Sized {
    /// As in the ABI's context.
    const KIND: u8;

    /// Makes the field.
    fn from_news(news: News) -> Self;

    /// The news being delivered; at any other time, a blank that is never stored.
    fn current() -> Self {
        Self::from_news(NEWS.take().unwrap_or_else(|| News {
            failure: Failure {
                code: "pending".into(),
                detail: String::new(),
            },
            ..News::default()
        }))
    }
}

impl<T: DeserializeOwned> Notice for Answer<T> {
    const KIND: u8 = 1;

    fn from_news(news: News) -> Self {
        let reply = if news.failure.code.is_empty() {
            // Refusing the command instead would leave the asker waiting for ever.
            read::value(&news.reply, Mode::Lenient).map_err(|error| Failure {
                code: "invalid_reply".into(),
                detail: error.to_string(),
            })
        } else {
            Err(news.failure)
        };
        Self {
            from: news.about,
            reply,
        }
    }
}

impl Notice for Ended {
    const KIND: u8 = 2;

    fn from_news(news: News) -> Self {
        Self { actor: news.about }
    }
}

impl Notice for ChildFailed {
    const KIND: u8 = 3;

    fn from_news(news: News) -> Self {
        Self {
            child: news.about,
            failure: news.failure,
        }
    }
}
