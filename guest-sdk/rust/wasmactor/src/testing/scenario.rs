use std::any::{TypeId, type_name_of_val};
use std::marker::PhantomData;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compare::{self, body, list, same, same_json};
use super::outcome::{Accepted, Outcome};
use super::stored::reader;
use super::story::{Occasion, Story};
use crate::callback::{News, Notice};
use crate::timestamp::millis;
use crate::{
    Actor, Address, Answer, ChildFailed, Data, Decision, Ended, Failure, Json, Message, Timestamp,
    evolve, named,
};

/// Starts an actor that has stored these events.
///
/// Until changed, its id is `test`, it is 2030-01-01 00:00 UTC, and commands come from a
/// caller outside who waits for the reply, with the message ids `m1`, `m2` and so on.
#[track_caller]
pub fn given<A: Actor>(events: impl IntoIterator<Item = A::Event>) -> Scenario<A> {
    let mut scenario = Scenario {
        story: Story::new::<A>("", &[]),
        actor: PhantomData,
    };
    for event in events {
        scenario.and_stored(event);
    }
    scenario
}

/// [`given`] for an actor that has a snapshot. The state may be an earlier build's, which a `#[migrate]` function takes.
#[track_caller]
pub fn given_state<A: Actor>(state: impl Data) -> Scenario<A> {
    let version = match A::migrations()
        .into_iter()
        .find(|m| m.type_id == type_of(&state))
    {
        _ if type_of(&state) == TypeId::of::<A>() => String::new(),
        Some(migration) => migration.version,
        None => panic!(
            "{} is not the state, and no #[migrate] function takes it",
            type_name_of_val(&state)
        ),
    };
    let mut snapshot = Vec::new();
    evolve::save(&state, &mut snapshot).expect("the test's state has a snapshot");
    Scenario {
        story: Story::new::<A>(&version, &snapshot),
        actor: PhantomData,
    }
}

fn type_of<T: Data>(_: &T) -> TypeId {
    TypeId::of::<T>()
}

/// One actor's story, as given, when, then. Expectations are about the last command.
///
/// Unasked, it also fails if `decide` or a query changes the state, if the state does not survive
/// a snapshot, or if a command is not accepted and the test does not say that it expects so.
pub struct Scenario<A> {
    story: Story,
    actor: PhantomData<fn() -> A>,
}

/// Setting the scene.
impl<A: Actor> Scenario<A> {
    /// Applies one more stored event, which may be one of an earlier build: see [`named`](crate::named).
    #[track_caller]
    pub fn and_stored(&mut self, event: impl Message) -> &mut Self {
        let body = body(&event);
        self.story.apply(reader::<A>(event.name(), &body), &body);
        self
    }

    /// Applies an event of an earlier build, of a type that an `#[upcast]` function takes.
    #[track_caller]
    pub fn and_stored_old(&mut self, event: impl Data) -> &mut Self {
        let Some(upcaster) = A::upcasters()
            .into_iter()
            .find(|u| u.type_id == type_of(&event))
        else {
            panic!("no #[upcast] function takes {}", type_name_of_val(&event));
        };
        self.and_stored(named(upcaster.stored, event))
    }

    /// Sets the actor's own address.
    pub fn address(&mut self, address: impl Into<Address>) -> &mut Self {
        self.set(|occasion| occasion.address = address.into())
    }

    /// Sets the actor that sends the next commands; `""` is a caller outside.
    pub fn sender(&mut self, sender: impl Into<Address>) -> &mut Self {
        self.set(|occasion| occasion.sender = sender.into())
    }

    /// Sets the actor's parent.
    pub fn parent(&mut self, parent: impl Into<Address>) -> &mut Self {
        self.set(|occasion| occasion.parent = parent.into())
    }

    /// Sets the time.
    pub fn at(&mut self, now: Timestamp) -> &mut Self {
        self.set(|occasion| occasion.now = now)
    }

    /// Sets the random seed of the next command. It goes up by one with each.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.set(|occasion| occasion.seed = seed)
    }

    /// Sets how often the next commands have failed before.
    pub fn attempt(&mut self, failures: u32) -> &mut Self {
        self.set(|occasion| occasion.attempt = failures)
    }

    /// Sets whether the next commands are asks, or tells.
    pub fn waiting(&mut self, waiting: bool) -> &mut Self {
        self.set(|occasion| occasion.waiting = waiting)
    }

    fn set(&mut self, change: impl FnOnce(&mut Occasion)) -> &mut Self {
        change(&mut self.story.occasion);
        self
    }
}

/// Delivering commands.
impl<A: Actor> Scenario<A> {
    /// Decides a command, and applies its events.
    #[track_caller]
    pub fn when(&mut self, command: impl Message) -> &mut Self {
        self.story.decide(&command, None);
        self
    }

    /// Delivers an ask's callback with the other actor's reply.
    #[track_caller]
    pub fn when_answered<T: DeserializeOwned>(
        &mut self,
        from: impl Into<Address>,
        then: impl FnOnce(Answer<T>) -> A::Command,
        reply: impl Serialize,
    ) -> &mut Self {
        self.notify(
            then,
            &News {
                about: from.into(),
                reply: Json::of(reply).as_str().into(),
                ..News::default()
            },
        )
    }

    /// Delivers an ask's callback with a rejection code, or one such as `"timeout"`.
    #[track_caller]
    pub fn when_ask_failed<T: DeserializeOwned>(
        &mut self,
        from: impl Into<Address>,
        then: impl FnOnce(Answer<T>) -> A::Command,
        code: &str,
        detail: &str,
    ) -> &mut Self {
        self.notify(then, &bad_news(from.into(), code, detail))
    }

    /// Delivers a fetch's callback with the body of a 2xx response.
    #[track_caller]
    pub fn when_fetched<T: DeserializeOwned>(
        &mut self,
        endpoint: &str,
        then: impl FnOnce(Answer<T>) -> A::Command,
        body: impl Serialize,
    ) -> &mut Self {
        self.when_answered(fetcher(endpoint), then, body)
    }

    /// Delivers a fetch's callback with a code such as `"http_404"` or `"timeout"`.
    #[track_caller]
    pub fn when_fetch_failed<T: DeserializeOwned>(
        &mut self,
        endpoint: &str,
        then: impl FnOnce(Answer<T>) -> A::Command,
        code: &str,
        detail: &str,
    ) -> &mut Self {
        self.when_ask_failed(fetcher(endpoint), then, code, detail)
    }

    /// Delivers a watch's callback.
    #[track_caller]
    pub fn when_ended(
        &mut self,
        watched: impl Into<Address>,
        then: impl FnOnce(Ended) -> A::Command,
    ) -> &mut Self {
        self.notify(
            then,
            &News {
                about: watched.into(),
                ..News::default()
            },
        )
    }

    /// Delivers a spawn's callback.
    #[track_caller]
    pub fn when_child_failed(
        &mut self,
        child: impl Into<Address>,
        then: impl FnOnce(ChildFailed) -> A::Command,
        code: &str,
        detail: &str,
    ) -> &mut Self {
        self.notify(then, &bad_news(child.into(), code, detail))
    }

    #[track_caller]
    fn notify<N: Notice>(&mut self, then: impl FnOnce(N) -> A::Command, news: &News) -> &mut Self {
        self.story
            .decide(&then(N::current()), Some((N::KIND, news)));
        self
    }
}

/// A response's sender. On a host its id is the fetch's.
fn fetcher(endpoint: &str) -> Address {
    Address::new(&format!("endpoint:{endpoint}"), "test")
}

fn bad_news(about: Address, code: &str, detail: &str) -> News {
    News {
        about,
        failure: Failure {
            code: code.into(),
            detail: detail.into(),
        },
        reply: Vec::new(),
    }
}

/// Expectations.
impl<A: Actor> Scenario<A> {
    /// Expects exactly this decision: its events in order, its other effects in any order, and its reply.
    #[track_caller]
    pub fn then(&mut self, want: Decision<A>) -> &mut Self {
        let (command, got) = self.story.claim();
        same(
            format_args!("outcome of {command}"),
            &got.to_string(),
            &outcome_of(&want).to_string(),
        );
        self
    }

    /// Expects the command to be accepted, with exactly these events.
    #[track_caller]
    pub fn emitted(&mut self, events: impl IntoIterator<Item = A::Event>) -> &mut Self {
        let want: Vec<_> = events
            .into_iter()
            .map(|event| compare::message(&event))
            .collect();
        let (command, got) = self.story.accepted();
        same(
            format_args!("events of {command}"),
            &list(&got.event_list()),
            &list(&want),
        );
        self
    }

    /// Expects this reply.
    #[track_caller]
    pub fn replied(&mut self, want: impl Serialize) -> &mut Self {
        let (command, got) = self.story.accepted();
        same_json(format_args!("reply to {command}"), &got.reply(), want);
        self
    }

    /// Expects all that is in `part` among what the command caused, as in `.did(accept().cancel_timer("unpaid"))`.
    #[track_caller]
    pub fn did(&mut self, part: Decision<A>) -> &mut Self {
        let want = match outcome_of(&part) {
            Outcome::Accepted(want) => want,
            other => {
                panic!("what the test expects is {other}; start it from accept, emit or reply")
            }
        };
        let all = |accepted: &Accepted| [accepted.event_list(), accepted.effects.clone()].concat();
        let (command, got) = self.story.accepted();
        let mut unmatched = all(got);
        for effect in all(&want) {
            let Some(index) = unmatched.iter().position(|other| *other == effect) else {
                panic!(
                    "{command} lacks an effect\n got: {}\nwant: {effect}",
                    list(&all(got))
                );
            };
            unmatched.remove(index);
        }
        if !want.data.is_empty() {
            same(
                format_args!("reply to {command}"),
                &got.reply(),
                &want.reply(),
            );
        }
        self
    }

    /// Expects a rejection with this code.
    #[track_caller]
    pub fn rejected(&mut self, code: &str) -> &mut Self {
        self.refused(
            &format!("rejected with code {code}"),
            |got| matches!(got, Outcome::Rejected { code: got, .. } if got == code),
        )
    }

    /// Expects the command to be put aside, with this expiry.
    #[track_caller]
    pub fn stashed(&mut self, expiry: Duration) -> &mut Self {
        self.refused(
            &format!("stashed for {expiry:?}"),
            |got| matches!(got, Outcome::Stashed(got) if millis(*got) == millis(expiry)),
        )
    }

    /// Expects the command not to reach `decide`, for a reason that contains this text.
    #[track_caller]
    pub fn invalid(&mut self, text: &str) -> &mut Self {
        self.refused(
            &format!("invalid, mentioning {text}"),
            |got| matches!(got, Outcome::Invalid(detail) if detail.contains(text)),
        )
    }

    /// Expects the turn to fail, with a message that contains this text.
    #[track_caller]
    pub fn panicked(&mut self, text: &str) -> &mut Self {
        self.refused(
            &format!("a panic, mentioning {text}"),
            |got| matches!(got, Outcome::Panicked(detail) if detail.contains(text)),
        )
    }

    /// Expects the command to have logged a line that contains this text.
    #[track_caller]
    pub fn logged(&mut self, text: &str) -> &mut Self {
        let lines = &self.story.lines;
        assert!(
            lines.iter().any(|line| line.contains(text)),
            "the command did not log {text:?}\n got: {}",
            list(lines)
        );
        self
    }

    /// Expects the state as callers see it, which leaves out skipped fields.
    #[track_caller]
    pub fn state(&mut self, want: impl Serialize) -> &mut Self {
        same_json("state", &self.story.state(), want);
        self
    }

    /// Expects the result of a query that has no arguments.
    #[track_caller]
    pub fn query(&mut self, name: &str, want: impl Serialize) -> &mut Self {
        self.query_with(name, crate::json!({}), want)
    }

    /// Expects the result of a query.
    #[track_caller]
    pub fn query_with(
        &mut self,
        name: &str,
        arguments: impl Serialize,
        want: impl Serialize,
    ) -> &mut Self {
        same_json(
            format_args!("result of query {name}"),
            &self.story.query(name, &Json::of(arguments)),
            want,
        );
        self
    }

    #[track_caller]
    fn refused(&mut self, want: &str, fits: impl FnOnce(&Outcome) -> bool) -> &mut Self {
        let (command, got) = self.story.claim();
        assert!(
            fits(got),
            "wrong outcome of {command}\n got: {got}\nwant: {want}"
        );
        self
    }
}

fn outcome_of<A>(decision: &Decision<A>) -> Outcome {
    let mut frame = Vec::new();
    decision.draft.write(&mut frame);
    Outcome::of(&frame)
}
