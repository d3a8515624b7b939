//! The host's part in a scenario, and the checks that it makes unasked.

use super::Guest;
use super::compare::body;
use super::outcome::{Accepted, Outcome};
use crate::callback::News;
use crate::frame::{Op, Put, op};
use crate::{Actor, Address, Json, Message, Timestamp};

// Two copies of the actor get the same events. Only the second is ever restored
// from a snapshot, so they differ once a snapshot loses something.
const LIVE: u32 = 0;
const RESTORED: u32 = 1;

const START_OF_2030: Timestamp = Timestamp::from_unix_millis(1_893_456_000_000);

/// The circumstances of the next command.
#[derive(Default)]
pub struct Occasion {
    pub address: Address,
    pub sender: Address,
    pub parent: Address,
    pub now: Timestamp,
    pub seed: u64,
    pub attempt: u32,
    pub waiting: bool,
}

pub struct Story {
    pub occasion: Occasion,
    /// What the last command logged.
    pub lines: Vec<String>,
    guest: Guest,
    events: i64,
    commands: u32,
    /// Of the live copy, after its last event.
    snapshot: Vec<u8>,
    last: Option<(String, Outcome)>,
    /// Whether the test has said what it expects of the last command.
    claimed: bool,
}

impl Story {
    /// Starts from a snapshot, unless that is empty. The version is empty for this build's.
    #[track_caller]
    pub fn new<A: Actor>(version: &str, snapshot: &[u8]) -> Self {
        let occasion = Occasion {
            address: format!("{}/test", A::NAME).into(),
            now: START_OF_2030,
            waiting: true,
            ..Occasion::default()
        };
        let guest = Guest::new::<A>();
        let mut story = Self {
            occasion,
            lines: vec![],
            guest,
            events: 0,
            commands: 0,
            snapshot: vec![],
            last: None,
            claimed: true,
        };
        story.must(
            "the definition",
            Op {
                kind: op::DESCRIBE,
                ..Op::default()
            },
        );
        for handle in [LIVE, RESTORED] {
            story.must(
                "the initial state",
                Op {
                    kind: op::LOAD,
                    handle,
                    name: version,
                    data: snapshot,
                    ..Op::default()
                },
            );
        }
        story.check_snapshots("at the start");
        story
    }

    #[track_caller]
    pub fn apply(&mut self, name: &str, body: &str) {
        for handle in [LIVE, RESTORED] {
            self.must(
                &format!("event {name}"),
                Op {
                    kind: op::APPLY,
                    handle,
                    name,
                    data: body.as_bytes(),
                    ..Op::default()
                },
            );
        }
        self.events += 1;
        self.check_snapshots(&format!("after event {name}"));
    }

    #[track_caller]
    pub fn decide(&mut self, command: &dyn Message, notice: Option<(u8, &News)>) {
        self.check_claimed();
        self.commands += 1;
        let (name, body, context) = (
            command.name(),
            body(command),
            self.context(&format!("m{}", self.commands), notice),
        );
        let outcome = self.perform(Op {
            kind: op::DECIDE,
            name,
            data: body.as_bytes(),
            context: &context,
            ..Op::default()
        });
        self.lines = std::mem::take(&mut self.guest.lines);
        self.check_unchanged(&format!("command {name}"));
        if let Outcome::Accepted(accepted) = &outcome {
            for (name, body) in &accepted.events {
                self.apply(name, body);
            }
        }
        self.occasion.seed = self.occasion.seed.wrapping_add(1);
        (self.last, self.claimed) = (Some((format!("{name} {body}"), outcome)), false);
    }

    #[track_caller]
    pub fn query(&mut self, name: &str, arguments: &Json) -> String {
        let (what, data, context) = (
            format!("query {name}"),
            arguments.as_str().as_bytes(),
            self.context("", None),
        );
        let result = self.must(
            &what,
            Op {
                kind: op::QUERY,
                name,
                data,
                context: &context,
                ..Op::default()
            },
        );
        self.check_unchanged(&what);
        String::from_utf8_lossy(&result).into()
    }

    #[track_caller]
    pub fn state(&mut self) -> String {
        self.show(LIVE)
    }

    /// The last command and its outcome, which the test is about to judge.
    #[track_caller]
    pub fn claim(&mut self) -> (&str, &Outcome) {
        self.claimed = true;
        let (command, outcome) = self
            .last
            .as_ref()
            .expect("there is no command yet; call `when` first");
        (command, outcome)
    }

    #[track_caller]
    pub fn accepted(&mut self) -> (&str, &Accepted) {
        match self.claim() {
            (command, Outcome::Accepted(accepted)) => (command, accepted),
            (command, other) => panic!("wrong outcome of {command}\n got: {other}\nwant: accepted"),
        }
    }

    #[track_caller]
    fn check_claimed(&mut self) {
        if !self.claimed {
            self.accepted();
        }
    }

    #[track_caller]
    fn check_snapshots(&mut self, when: &str) {
        self.snapshot = self.snapshot(LIVE);
        let other = self.snapshot(RESTORED);
        assert!(
            self.snapshot == other,
            "{when}, the state differs from that of a copy restored from snapshots:\n    live: {}\nrestored: {}\n\
             `apply` must depend on nothing but its arguments: no statics, and no HashMap's order",
            self.show(LIVE),
            self.show(RESTORED),
        );
        self.must(
            &format!("a snapshot {when}"),
            Op {
                kind: op::LOAD,
                handle: RESTORED,
                data: &other,
                ..Op::default()
            },
        );
    }

    #[track_caller]
    fn check_unchanged(&mut self, what: &str) {
        assert!(
            self.snapshot(LIVE) == self.snapshot,
            "{what} changed the state, which only `apply` may do; emit an event instead\nbefore: {}\n after: {}",
            self.show(RESTORED),
            self.show(LIVE),
        );
    }

    #[track_caller]
    fn snapshot(&mut self, handle: u32) -> Vec<u8> {
        self.must(
            "a snapshot",
            Op {
                kind: op::SNAPSHOT,
                handle,
                ..Op::default()
            },
        )
    }

    #[track_caller]
    fn show(&mut self, handle: u32) -> String {
        String::from_utf8_lossy(&self.must(
            "the state",
            Op {
                kind: op::STATE,
                handle,
                ..Op::default()
            },
        ))
        .into()
    }

    #[track_caller]
    fn must(&mut self, what: &str, op: Op) -> Vec<u8> {
        match self.perform(op) {
            Outcome::Accepted(accepted) => accepted.data,
            other => panic!("{what}: {other}"),
        }
    }

    fn perform(&mut self, op: Op) -> Outcome {
        Outcome::of(&self.guest.perform(&Op {
            time: self.occasion.now.unix_millis(),
            seed: self.occasion.seed,
            ..op
        }))
    }

    fn context(&self, message_id: &str, notice: Option<(u8, &News)>) -> Vec<u8> {
        let Occasion {
            address,
            sender,
            parent,
            attempt,
            waiting,
            ..
        } = &self.occasion;
        let no_news = News {
            about: sender.clone(),
            ..News::default()
        };
        let (kind, news) = notice.unwrap_or((0, &no_news));
        let mut out = Vec::new();
        out.text(address.type_name())
            .text(address.id())
            .i64(self.events)
            .text(message_id);
        out.text(news.about.type_name())
            .text(news.about.id())
            .text(parent.type_name())
            .text(parent.id());
        out.push(u8::from(*waiting && kind == 0));
        out.u32(*attempt).push(kind);
        out.text(&news.failure.code)
            .text(&news.failure.detail)
            .blob(&news.reply);
        out
    }
}

impl Drop for Story {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.check_claimed();
        }
    }
}
