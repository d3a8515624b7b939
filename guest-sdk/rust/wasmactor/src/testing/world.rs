use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::compare::{self, canonical, list, same, same_json};
use super::connection::{Connection, Request};
use super::sent::Receipt;
use super::view::Event;
use super::{Guest, Letter, Mailbox, Sent, Timer};
use crate::timestamp::millis;
use crate::{Actor, Address, Json, Message, Timestamp, json, named};

/// Several actors under the host's own rules, on a clock that starts in 2030 and moves only when told to.
///
/// It runs `wasmactord world`, found on `PATH` or as `$WASMACTORD`. The behaviours run natively, with no
/// limit on fuel or memory. Each call returns when the actors have come to rest, and fails if they never would.
pub struct World {
    connection: RefCell<Connection>,
    receipts: RefCell<Vec<Rc<Receipt>>>,
}

impl World {
    /// Starts a world that has this behaviour.
    #[track_caller]
    pub fn new<A: Actor>() -> Self {
        let world = Self {
            connection: Connection::open().into(),
            receipts: RefCell::default(),
        };
        world.deploy::<A>();
        world
    }

    /// Adds a type, or replaces its code.
    #[track_caller]
    pub fn deploy<A: Actor>(&self) -> &Self {
        self.deploy_as::<A>(A::NAME)
    }

    /// [`deploy`](Self::deploy) under another type name.
    #[track_caller]
    pub fn deploy_as<A: Actor>(&self, type_name: &str) -> &Self {
        let guest = self.connection.borrow().behaviours.len();
        self.connection
            .borrow_mut()
            .behaviours
            .push(Guest::new::<A>);
        self.act(&Request {
            guest,
            type_name,
            ..Request::new("deploy")
        })
    }

    /// Changes a type's settings as an operator would, as in `json!({"on_failure": "stop"})`.
    #[track_caller]
    pub fn set(&self, type_name: &str, settings: impl Serialize) -> &Self {
        self.act(&Request {
            type_name,
            body: Some(Json::of(settings)),
            ..Request::new("set")
        })
    }

    /// Gives an actor the history in a file of `wasmactord export`, and returns its address.
    #[track_caller]
    pub fn import(&self, path: impl AsRef<Path>) -> Address {
        #[derive(Deserialize)]
        struct Imported {
            r#type: String,
            id: String,
        }
        let actor: Imported = self.must(&Request {
            path: Some(path.as_ref()),
            ..Request::new("import")
        });
        Address::new(&actor.r#type, &actor.id)
    }

    /// Sends a command from a caller outside, who waits for the reply.
    #[track_caller]
    pub fn ask(&self, to: impl Into<Address>, command: impl Message) -> Sent<'_> {
        self.send(&Request::about("ask", &to.into()).carrying(&command))
    }

    /// Sends a command from a caller outside, who does not wait.
    #[track_caller]
    pub fn tell(&self, to: impl Into<Address>, command: impl Message) -> Sent<'_> {
        self.tell_after(to, Duration::ZERO, command)
    }

    /// [`tell`](Self::tell), after a delay.
    #[track_caller]
    pub fn tell_after(
        &self,
        to: impl Into<Address>,
        delay: Duration,
        command: impl Message,
    ) -> Sent<'_> {
        self.send(&Request {
            ms: millis(delay),
            ..Request::about("tell", &to.into()).carrying(&command)
        })
    }

    /// The time that actors see.
    #[track_caller]
    pub fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(self.must(&Request::new("advance")))
    }

    /// Lets time pass. Timers, time-outs and retries happen on the way, each at its own time.
    #[track_caller]
    pub fn advance(&self, duration: Duration) -> &Self {
        self.act(&Request {
            ms: millis(duration),
            ..Request::new("advance")
        })
    }

    /// Crashes the host, so that every state is rebuilt from what was stored.
    #[track_caller]
    pub fn restart(&self) -> &Self {
        self.restart_after(Duration::ZERO)
    }

    /// [`restart`](Self::restart), with the host down for a while.
    #[track_caller]
    pub fn restart_after(&self, downtime: Duration) -> &Self {
        self.act(&Request {
            ms: millis(downtime),
            ..Request::new("restart")
        })
    }

    /// Lets a stopped or retrying actor try its mail again, now.
    #[track_caller]
    pub fn resume(&self, actor: impl Into<Address>) -> &Self {
        self.act(&Request::about("resume", &actor.into()))
    }

    /// Makes an actor's first message a dead letter, and lets the actor go on.
    #[track_caller]
    pub fn skip(&self, actor: impl Into<Address>) -> &Self {
        self.act(&Request::about("skip", &actor.into()))
    }

    /// Queues a dead letter again.
    #[track_caller]
    pub fn redrive(&self, letter: &Letter) -> &Self {
        self.act(&Request {
            message_id: &letter.message_id,
            ..Request::new("redrive")
        })
    }

    /// Expects an actor's state as callers see it.
    #[track_caller]
    pub fn state(&self, actor: impl Into<Address>, want: impl Serialize) -> &Self {
        let actor = actor.into();
        same_json(
            format_args!("state of {actor}"),
            self.read_state::<Json>(&actor).as_str(),
            want,
        );
        self
    }

    /// Reads an actor's state, for a test that wants only part of it.
    #[track_caller]
    pub fn read_state<T: DeserializeOwned>(&self, actor: impl Into<Address>) -> T {
        self.must(&Request::about("read", &actor.into()))
    }

    /// Expects an actor's state after its first `seq` events.
    #[track_caller]
    pub fn state_at(&self, actor: impl Into<Address>, seq: u64, want: impl Serialize) -> &Self {
        let actor = actor.into();
        same_json(
            format_args!("state of {actor} after event {seq}"),
            self.read_state_at::<Json>(&actor, seq).as_str(),
            want,
        );
        self
    }

    /// [`read_state`](Self::read_state) after an actor's first `seq` events.
    #[track_caller]
    pub fn read_state_at<T: DeserializeOwned>(&self, actor: impl Into<Address>, seq: u64) -> T {
        self.must(&Request {
            seq: Some(seq),
            ..Request::about("read", &actor.into())
        })
    }

    /// Expects the result of a query that has no arguments.
    #[track_caller]
    pub fn query(&self, actor: impl Into<Address>, name: &str, want: impl Serialize) -> &Self {
        self.query_with(actor, name, json!({}), want)
    }

    /// Expects the result of a query.
    #[track_caller]
    pub fn query_with(
        &self,
        actor: impl Into<Address>,
        name: &str,
        arguments: impl Serialize,
        want: impl Serialize,
    ) -> &Self {
        let actor = actor.into();
        let got: Json =
            self.must(&Request::about("read", &actor).carrying(&named(name, arguments)));
        same_json(
            format_args!("result of query {name} of {actor}"),
            got.as_str(),
            want,
        );
        self
    }

    /// Expects an actor's whole history.
    #[track_caller]
    pub fn events(
        &self,
        actor: impl Into<Address>,
        want: impl IntoIterator<Item = impl Message>,
    ) -> &Self {
        let actor = actor.into();
        let got: Vec<Event> = self.must(&Request::about("events", &actor));
        let got: Vec<_> = got
            .iter()
            .map(|event| format!("{} {}", event.name, canonical(event.data.as_str())))
            .collect();
        let want: Vec<_> = want
            .into_iter()
            .map(|event| compare::message(&event))
            .collect();
        same(format_args!("events of {actor}"), &list(&got), &list(&want));
        self
    }

    /// What an actor waits for, and why.
    #[track_caller]
    pub fn mailbox(&self, actor: impl Into<Address>) -> Mailbox {
        self.must(&Request::about("mailbox", &actor.into()))
    }

    /// An actor's pending timers, by name.
    #[track_caller]
    pub fn timers(&self, actor: impl Into<Address>) -> Vec<Timer> {
        self.must(&Request::about("timers", &actor.into()))
    }

    /// Every dead letter, oldest first.
    #[track_caller]
    pub fn dead_letters(&self) -> Vec<Letter> {
        self.must(&Request::new("dead_letters"))
    }

    #[track_caller]
    fn send(&self, request: &Request) -> Sent<'_> {
        let command = format!(
            "{} {} {}",
            request.actor,
            request.name,
            request.body.clone().unwrap_or_default()
        );
        let id = match self.connection.borrow_mut().request(request) {
            Ok(letter) => Ok(letter
                .decode::<Letter>()
                .expect("the world shows the message")
                .message_id),
            Err(problem) if problem.code == "world" => panic!("{command}: {}", problem.detail),
            Err(problem) => Err(problem),
        };
        let receipt = Rc::new(Receipt {
            command,
            id,
            claimed: Cell::new(false),
        });
        self.receipts.borrow_mut().push(Rc::clone(&receipt));
        Sent {
            world: self,
            receipt,
        }
    }

    #[track_caller]
    pub(super) fn act(&self, request: &Request) -> &Self {
        self.must::<()>(request);
        self
    }

    #[track_caller]
    pub(super) fn must<T: DeserializeOwned>(&self, request: &Request) -> T {
        let what = format!("{} {}{}", request.verb, request.type_name, request.actor);
        match self
            .connection
            .borrow_mut()
            .request(request)
            .map(|value| value.decode())
        {
            Ok(Ok(value)) => value,
            Ok(Err(error)) => panic!("{what}: cannot read the answer: {error}"),
            Err(problem) => panic!("{what}: {}: {}", problem.code, problem.detail),
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            for receipt in self.receipts.take() {
                Sent {
                    world: self,
                    receipt,
                }
                .check_claimed();
            }
        }
    }
}
