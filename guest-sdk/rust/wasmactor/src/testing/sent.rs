use std::cell::Cell;
use std::rc::Rc;

use serde::Serialize;

use super::compare::same_json;
use super::connection::Request;
use super::{Letter, Problem, World};

/// A command that a [`World`] was sent. Its expectations are about what has become of it by now.
///
/// The test fails if a command ends badly and [`rejected`](Self::rejected) is never called.
pub struct Sent<'w> {
    pub(super) world: &'w World,
    pub(super) receipt: Rc<Receipt>,
}

pub(super) struct Receipt {
    pub command: String,
    /// The message's id, or why there is no message.
    pub id: Result<String, Problem>,
    pub claimed: Cell<bool>,
}

impl Sent<'_> {
    /// Expects it to have been accepted, with this reply.
    #[track_caller]
    pub fn replied(&self, want: impl Serialize) -> &Self {
        let letter = self.expect("a reply", |letter| letter.status == "done");
        same_json(
            format_args!("reply to {}", self.receipt.command),
            letter.reply.as_str(),
            want,
        );
        self
    }

    /// Expects it to have ended with this code: the behaviour's, or one of the host's, such as `"panic"`.
    #[track_caller]
    pub fn rejected(&self, code: &str) -> &Self {
        self.receipt.claimed.set(true);
        self.expect(&format!("rejected with code {code}"), |letter| {
            is_refused(letter) && letter.error.code == code
        });
        self
    }

    /// Expects no outcome yet: it is queued, delayed or stashed, or its reply is deferred.
    #[track_caller]
    pub fn pending(&self) -> &Self {
        self.expect("no outcome yet", |letter| {
            letter.status != "done" && !is_refused(letter)
        });
        self
    }

    pub(super) fn check_claimed(&self) {
        if !self.receipt.claimed.get() {
            self.expect(
                "accepted; if the refusal is meant, expect it with `rejected`",
                |letter| !is_refused(letter),
            );
        }
    }

    #[track_caller]
    fn expect(&self, want: &str, fits: impl FnOnce(&Letter) -> bool) -> Letter {
        let letter = match &self.receipt.id {
            Ok(message_id) => self.world.must(&Request {
                message_id,
                ..Request::new("message")
            }),
            Err(problem) => Letter {
                status: "refused".into(),
                error: problem.clone(),
                ..Letter::default()
            },
        };
        assert!(
            fits(&letter),
            "wrong outcome of {}\n got: {}\nwant: {want}",
            self.receipt.command,
            describe(&letter)
        );
        letter
    }
}

fn is_refused(letter: &Letter) -> bool {
    matches!(&*letter.status, "refused" | "rejected" | "dead")
}

fn describe(
    Letter {
        status,
        error,
        reply,
        waiting,
        ..
    }: &Letter,
) -> String {
    if !error.code.is_empty() {
        format!("{status}: {}: {}", error.code, error.detail)
    } else if status == "done" {
        format!("done, with the reply {reply}")
    } else if !waiting.is_empty() {
        format!("{status}, waiting for its {waiting}")
    } else {
        status.clone()
    }
}
