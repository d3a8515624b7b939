//! The client of `wasmactord world`.

use std::time::Duration;

use wasmactor::testing::World;
use wasmactor::{
    Answer, Context, Decision, Request, accept, actor, data, emit, json, named, reject,
};

const SECOND: Duration = Duration::from_secs(1);

#[data]
enum Command {
    Add { by: i64 },
    Call { to: String },
    Answered(#[data(callback)] Answer<i64>),
    Announce,
    Price { sku: Option<String> },
    Remind,
    FailOnce,
}

#[data]
enum Event {
    Added { by: i64 },
}

#[data]
#[derive(Default)]
struct Tally {
    total: i64,
}

#[data]
struct Times {
    factor: i64,
}

#[actor("tally")]
impl Tally {
    fn decide(&self, context: &Context, command: Command) -> Decision<Self> {
        match command {
            Command::Add { by: 0 } => reject("zero", "add something"),
            Command::Add { by } => emit(Event::Added { by }).reply(self.total + by),
            Command::Call { to } => {
                accept().ask(to, Command::Add { by: i64::MAX }, Command::Answered)
            }
            Command::Answered(answer) => emit(Event::Added {
                by: answer.reply.unwrap_or(-1),
            }),
            Command::Announce => accept()
                .publish_after("totals", "a", SECOND, "late")
                .publish("totals", "a", self.total)
                .publish("totals", "b", ()),
            Command::Price { sku } => {
                accept().fetch("shop", Request::post("/prices", sku), Command::Answered)
            }
            Command::Remind => accept().start_timer("soon", SECOND, Command::Add { by: 1 }),
            Command::FailOnce if context.attempt() == 0 => panic!("not yet"),
            Command::FailOnce => accept(),
        }
    }

    fn apply(&mut self, Event::Added { by }: Event) {
        self.total += by;
    }

    #[query]
    fn times(&self, Times { factor }: Times) -> i64 {
        self.total * factor
    }
}

#[test]
fn actors_ask_each_other_and_time_out() {
    let world = World::new::<Tally>();
    world.deploy_as::<Tally>("other").ask(
        "tally/a",
        Command::Call {
            to: "other/b".into(),
        },
    );
    world.state("tally/a", Tally { total: i64::MAX });
    world.ask(
        "tally/c",
        Command::Call {
            to: "absent/d".into(),
        },
    );
    world
        .advance(30 * SECOND)
        .events("tally/c", [Event::Added { by: -1 }])
        .query_with("tally/c", "times", Times { factor: 3 }, -3);
}

#[test]
fn timers_and_delays_follow_the_clock() {
    let world = World::new::<Tally>();
    world.ask("tally/a", Command::Remind);
    assert_eq!(world.timers("tally/a")[0].due, world.now() + SECOND);
    let late = world.tell_after("tally/a", 2 * SECOND, Command::Add { by: 2 });
    late.pending();
    world.restart_after(2 * SECOND);
    late.replied(3);
}

#[test]
fn a_topic_has_what_was_published() {
    let world = World::new::<Tally>();
    world.ask("tally/a", Command::Announce);
    world
        .published("totals", "a", [0])
        .advance(SECOND)
        .published("totals", "a", [json!(0), json!("late")]);
    let entries = world.topic("totals");
    assert_eq!((entries.len(), entries[2].time), (3, world.now()));
}

#[test]
fn a_fetch_waits_for_the_test_to_respond() {
    let world = World::new::<Tally>();
    world.ask("tally/a", Command::Price { sku: None });
    world.ask(
        "tally/a",
        Command::Price {
            sku: Some("tea".into()),
        },
    );
    let tea = world.fetching("shop", Request::post("/prices", "tea"));
    let nothing = world.fetching("shop", Request::post("/prices", ()));
    world
        .respond(&tea, 200, 250)
        .respond(&nothing, 404, "no such thing")
        .events(
            "tally/a",
            [Event::Added { by: 250 }, Event::Added { by: -1 }],
        );
    assert_eq!(world.fetches(), []);
}

#[test]
#[should_panic(expected = "got: [shop POST /prices null]\nwant: shop POST /prices")]
fn a_fetch_that_is_not_waiting_fails_the_test() {
    let world = World::new::<Tally>();
    world.ask("tally/a", Command::Price { sku: None });
    world.fetching("shop", Request::new("POST", "/prices"));
}

#[test]
#[should_panic(expected = "got: [0]\nwant: [1]")]
fn another_published_value_fails_the_test() {
    let world = World::new::<Tally>();
    world.ask("tally/a", Command::Announce);
    world.published("totals", "a", [1]);
}

#[test]
fn an_operator_mends_a_failure() {
    let world = World::new::<Tally>();
    let failing = world
        .set("tally", json!({"on_failure": "stop"}))
        .tell("tally/a", Command::FailOnce);
    let mailbox = world.mailbox("tally/a");
    assert_eq!(
        (&*mailbox.status, &*mailbox.head.unwrap().error.code),
        ("stopped", "panic")
    );
    world.resume("tally/a");
    failing.replied(json!({}));

    let skipped = world.tell("tally/b", Command::FailOnce);
    world.skip("tally/b");
    skipped.rejected("panic");
    world
        .set("tally", json!({"on_failure": "restart"}))
        .redrive(&world.dead_letters()[0])
        .advance(5 * SECOND);
    assert_eq!(world.dead_letters(), []);
    world
        .ask("tally/a", named("add", json!({"by": "one"})))
        .rejected("invalid_body");
}

#[test]
#[should_panic(expected = "rejected: zero")]
fn an_overlooked_rejection_fails_the_test() {
    World::new::<Tally>().ask("tally/a", Command::Add { by: 0 });
}
