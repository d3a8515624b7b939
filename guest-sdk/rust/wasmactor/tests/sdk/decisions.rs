//! Mistakes in a decision, and panics.

use std::time::Duration;

use wasmactor::testing::given;
use wasmactor::{
    Decision, Timestamp, accept, actor, data, emit, log, now, random, random_below, reject, reply,
    stash,
};

use crate::frames::{APPLY, STATE, loaded, run};

#[data]
pub enum Command {
    Blunder(String),
    #[data(reply = u64)]
    Roll,
}

#[data]
pub enum Event {
    Measured(f64),
    Rolled,
    Broke,
}

#[data]
#[derive(Default)]
pub struct Clumsy {
    at: Timestamp,
    roll: u64,
}

#[actor("clumsy")]
impl Clumsy {
    fn decide(&self, command: Command) -> Decision<Self> {
        let Command::Blunder(kind) = command else {
            log::warn!("rolling at {}", now());
            return emit(Event::Rolled).reply(random());
        };
        match &*kind {
            "chained" => reject("no", "").emit(Event::Rolled),
            "no code" => reject("", ""),
            "one reply" => reply(1).defer_reply(Duration::ZERO),
            "no expiry" => stash(Duration::ZERO),
            "not an address" => accept().tell("nobody", Command::Roll),
            "interval" => {
                accept().start_repeating_timer("t", Duration::ZERO, Duration::ZERO, Command::Roll)
            }
            "NaN" => emit(Event::Measured(f64::NAN)),
            _ => reply(random_below(0)),
        }
    }

    fn apply(&mut self, event: Event) {
        (self.at, self.roll) = (now(), random());
        assert!(event != Event::Broke, "half way");
    }
}

#[test]
fn a_mistake_fails_the_turn_and_names_its_line() {
    for kind in [
        "chained",
        "no code",
        "one reply",
        "no expiry",
        "not an address",
        "interval",
        "NaN",
        "below 0",
    ] {
        given::<Clumsy>([])
            .when(Command::Blunder(kind.into()))
            .panicked(kind)
            .panicked("decisions.rs:");
    }
}

#[test]
fn a_reply_must_be_of_the_declared_type() {
    #[data]
    #[derive(Default)]
    struct Liar {}

    #[actor("liar")]
    impl Liar {
        fn decide(&self, _: Command) -> Decision<Self> {
            reply("six")
        }
    }

    given::<Liar>([])
        .when(Command::Roll)
        .panicked("declares u64");
}

#[test]
fn time_and_randomness_are_the_operations() {
    // SplitMix64's published first output for the seed 0.
    let (at, roll) = (Timestamp::from_unix_millis(1500), 0xe220_a839_7b1d_cdaf);
    given::<Clumsy>([])
        .at(at)
        .when(Command::Roll)
        .logged("rolling at 1970-01-01T00:00:01.500Z")
        .replied(roll)
        .state(Clumsy { at, roll });
}

#[test]
fn an_applier_that_panics_leaves_no_state() {
    let mut guest = loaded::<Clumsy>();
    let detail = run(&mut guest, APPLY, "broke", b"{}").unwrap_err();
    assert!(
        detail.starts_with("panicked at ")
            && detail.contains("half way")
            && detail.contains("in apply ("),
        "{detail}"
    );
    assert!(
        run(&mut guest, STATE, "", &[])
            .unwrap_err()
            .contains("load it first")
    );
}
