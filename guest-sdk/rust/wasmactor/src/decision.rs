use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::Location;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::callback::Notice;
use crate::draft::{Draft, Fields, Refusal, require, require_code};
use crate::frame::{Put, effect};
use crate::timestamp::millis;
use crate::{
    Actor, Address, Answer, ChildFailed, Directive, Ended, Error, Json, Message, Request, json,
};

/// What a command causes. None of it has happened yet: it commits as one, in the order written.
///
/// Start from [`emit`], [`reply`] or [`accept`] and chain the rest. [`reject`] and [`stash`] stand alone.
/// A mistake, such as a bad address, fails the turn and names the line that made it.
#[must_use = "a decision does nothing until `decide` returns it"]
pub struct Decision<A> {
    pub(crate) draft: Draft,
    actor: PhantomData<fn() -> A>,
}

/// Starts a decision that stores no event.
pub fn accept<A>() -> Decision<A> {
    Decision {
        draft: Draft::default(),
        actor: PhantomData,
    }
}

/// Starts a decision that stores an event.
#[track_caller]
pub fn emit<A: Actor>(event: A::Event) -> Decision<A> {
    accept().emit(event)
}

/// Starts a decision that answers the caller.
#[track_caller]
pub fn reply<A: Actor>(value: impl Serialize) -> Decision<A> {
    accept().reply(value)
}

/// Refuses the command, and changes nothing. Programs rely on the code, such as `"not_paid"`; people read the message.
#[track_caller]
pub fn reject<A>(code: impl Into<String>, message: impl Display) -> Decision<A> {
    refuse(Refusal::Rejected {
        code: code.into(),
        detail: message.to_string(),
    })
}

/// Puts the command aside until the actor's next event. After `expiry` it is a dead letter.
#[track_caller]
pub fn stash<A>(expiry: Duration) -> Decision<A> {
    refuse(Refusal::Stashed {
        expiry: millis(expiry),
    })
}

#[track_caller]
fn refuse<A>(refusal: Refusal) -> Decision<A> {
    let mut decision = accept();
    decision.draft.refuse(refusal, Location::caller());
    decision
}

impl<A: Actor> Decision<A> {
    /// Stores another event.
    #[track_caller]
    pub fn emit(self, event: A::Event) -> Self {
        self.with(effect::EMIT, |out| out.message(&event))
    }

    /// Answers the caller, if one waits. Without it the answer is `{}`.
    #[track_caller]
    pub fn reply<R: Serialize>(mut self, value: R) -> Self {
        self.draft.reply(
            std::any::type_name::<R>(),
            &|out| json::write(&value, out),
            Location::caller(),
        );
        self
    }

    /// Keeps the caller waiting until a later turn passes this command's [`message_id`](crate::Context::message_id)
    /// to [`reply_to`](Self::reply_to) or [`reject_to`](Self::reject_to). After `limit`, which is
    /// 24 hours if zero, the caller gets the error `no_reply`.
    #[track_caller]
    pub fn defer_reply(mut self, limit: Duration) -> Self {
        self.draft.claim_answer(Location::caller());
        self.with(effect::DEFER_REPLY, |out| out.duration(limit))
    }

    /// Answers a command whose reply was deferred.
    #[track_caller]
    pub fn reply_to(self, message_id: &str, value: impl Serialize) -> Self {
        self.with(effect::REPLY, |out| {
            out.text(message_id).sized(|out| json::write(&value, out))?;
            out.texts(&["", ""])
        })
    }

    /// Rejects a command whose reply was deferred. The current command is still accepted.
    #[track_caller]
    pub fn reject_to(self, message_id: &str, code: &str, message: impl Display) -> Self {
        let detail = message.to_string();
        self.with(effect::REPLY, |out| {
            out.texts(&[message_id, "", require_code(code)?, &detail])
        })
    }

    /// Sends a command and expects nothing back. If it is rejected it becomes a dead letter.
    #[track_caller]
    pub fn tell(self, to: impl Into<Address>, command: impl Message) -> Self {
        self.tell_after(to, Duration::ZERO, command)
    }

    /// [`tell`](Self::tell), after a delay.
    #[track_caller]
    pub fn tell_after(
        self,
        to: impl Into<Address>,
        delay: Duration,
        command: impl Message,
    ) -> Self {
        let to = to.into();
        self.with(effect::TELL, |out| out.send(&to, &command, delay))
    }

    /// Sends a command and never blocks. The reply, the rejection or a time-out after 30 seconds comes
    /// back as the command that `then` makes: a variant, or a closure that adds fields of your own.
    ///
    /// `then` runs now, with a blank answer, and must only put that in its field.
    #[track_caller]
    pub fn ask<T: DeserializeOwned>(
        self,
        to: impl Into<Address>,
        command: impl Message,
        then: impl FnOnce(Answer<T>) -> A::Command,
    ) -> Self {
        self.ask_within(to, Duration::ZERO, command, then)
    }

    /// [`ask`](Self::ask), with a time-out of its own.
    #[track_caller]
    pub fn ask_within<T: DeserializeOwned>(
        self,
        to: impl Into<Address>,
        timeout: Duration,
        command: impl Message,
        then: impl FnOnce(Answer<T>) -> A::Command,
    ) -> Self {
        let (to, then) = (to.into(), then(Notice::current()));
        self.with(effect::ASK, |out| {
            out.send(&to, &command, timeout)?;
            out.message(&then)
        })
    }

    /// Adds a value to a topic. Subscribers get the values of one key in order; with an empty key, in any order.
    #[track_caller]
    pub fn publish(self, topic: &str, key: &str, value: impl Serialize) -> Self {
        self.publish_after(topic, key, Duration::ZERO, value)
    }

    /// [`publish`](Self::publish), after a delay.
    #[track_caller]
    pub fn publish_after(
        self,
        topic: &str,
        key: &str,
        delay: Duration,
        value: impl Serialize,
    ) -> Self {
        self.with(effect::PUBLISH, |out| {
            out.text(topic).sized(|out| json::write(&value, out))?;
            out.text(key).duration(delay)
        })
    }

    /// Sends an HTTP request to an endpoint that the operator has named, and never blocks. The response,
    /// or a time-out after 30 seconds, comes back as with [`ask`](Self::ask).
    ///
    /// Until then the host retries failed connections, 408, 429 and 5xx, always with the same `Idempotency-Key`.
    #[track_caller]
    pub fn fetch<T: DeserializeOwned>(
        self,
        endpoint: &str,
        request: Request,
        then: impl FnOnce(Answer<T>) -> A::Command,
    ) -> Self {
        self.fetch_within(endpoint, Duration::ZERO, request, then)
    }

    /// [`fetch`](Self::fetch), with a time-out of its own.
    #[track_caller]
    pub fn fetch_within<T: DeserializeOwned>(
        self,
        endpoint: &str,
        timeout: Duration,
        request: Request,
        then: impl FnOnce(Answer<T>) -> A::Command,
    ) -> Self {
        let body = request.body.as_ref().map_or("", Json::as_str);
        let then = then(Notice::current());
        self.with(effect::FETCH, |out| {
            out.texts(&[endpoint, &request.line, body])?;
            out.duration(timeout)?;
            out.message(&then)
        })
    }

    /// Delivers a command to this actor once, after a delay. It replaces any timer of that name.
    #[track_caller]
    pub fn start_timer(self, name: &str, after: Duration, command: A::Command) -> Self {
        self.with(effect::START_TIMER, |out| {
            out.timer(name, &command, [after, Duration::ZERO], ["", ""])
        })
    }

    /// [`start_timer`](Self::start_timer), and again at each interval after that. Ticks that are missed become one.
    #[track_caller]
    pub fn start_repeating_timer(
        self,
        name: &str,
        after: Duration,
        every: Duration,
        command: A::Command,
    ) -> Self {
        self.with(effect::START_TIMER, |out| {
            require(
                !every.is_zero(),
                "the timer would never repeat; give it a positive interval",
            )?;
            out.timer(name, &command, [after, every], ["", ""])
        })
    }

    /// [`start_timer`](Self::start_timer) at the times of a cron line, such as `"0 9 * * 1-5"`, in an IANA zone (UTC if empty).
    #[track_caller]
    pub fn start_cron_timer(self, name: &str, cron: &str, zone: &str, command: A::Command) -> Self {
        self.with(effect::START_TIMER, |out| {
            require(
                !cron.is_empty(),
                "the timer would never repeat; give it a cron line",
            )?;
            out.timer(name, &command, [Duration::ZERO; 2], [cron, zone])
        })
    }

    /// Cancels a timer, even one that is already due.
    #[track_caller]
    pub fn cancel_timer(self, name: &str) -> Self {
        self.with(effect::CANCEL_TIMER, |out| out.texts(&[name]))
    }

    /// Makes an actor this one's child, which stops with it. Chain [`tell`](Self::tell) to give it work.
    #[track_caller]
    pub fn spawn(self, child: impl Into<Address>) -> Self {
        let child = child.into();
        self.with(effect::SPAWN, |out| {
            out.address(&child)?;
            out.texts(&["", ""])
        })
    }

    /// [`spawn`](Self::spawn), and each time that the child escalates, this actor gets the command that `then` makes.
    #[track_caller]
    pub fn spawn_supervised(
        self,
        child: impl Into<Address>,
        then: impl FnOnce(ChildFailed) -> A::Command,
    ) -> Self {
        self.with_callback(effect::SPAWN, &child.into(), &then(Notice::current()))
    }

    /// Tells a child that has escalated what to do.
    #[track_caller]
    pub fn direct(self, child: impl Into<Address>, directive: Directive) -> Self {
        let child = child.into();
        self.with(effect::DIRECT, |out| {
            out.address(&child).map(|()| out.push(directive as u8))
        })
    }

    /// Delivers the command that `then` makes, once, when the other actor stops.
    #[track_caller]
    pub fn watch(self, other: impl Into<Address>, then: impl FnOnce(Ended) -> A::Command) -> Self {
        self.with_callback(effect::WATCH, &other.into(), &then(Notice::current()))
    }

    /// Undoes [`watch`](Self::watch).
    #[track_caller]
    pub fn unwatch(self, other: impl Into<Address>) -> Self {
        let other = other.into();
        self.with(effect::UNWATCH, |out| out.address(&other))
    }

    /// Ends this actor after the turn: its timers are cancelled, its children stop and its watchers hear. Its history stays.
    #[track_caller]
    pub fn stop(self) -> Self {
        self.with(effect::STOP, |_| Ok(()))
    }

    #[track_caller]
    fn with_callback(self, kind: u8, about: &Address, then: &A::Command) -> Self {
        self.with(kind, |out| {
            out.address(about)?;
            out.message(then)
        })
    }

    #[track_caller]
    fn with(mut self, kind: u8, fields: impl Fn(&mut Vec<u8>) -> Result<(), Error>) -> Self {
        self.draft.add(kind, &fields, Location::caller());
        self
    }
}
