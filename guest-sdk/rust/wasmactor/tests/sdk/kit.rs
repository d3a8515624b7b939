//! The test kit fails when it should.

use std::cell::Cell;
use std::collections::HashSet;
use std::panic::catch_unwind;

use wasmactor::testing::{Scenario, given};
use wasmactor::{Answer, Context, Decision, accept, actor, data, emit, reject, reply};

#[data]
enum Command {
    Work,
    Refuse,
    Cheat,
    Fetched(#[data(callback)] Answer<()>),
}

#[data]
enum Event {
    Worked,
    Shuffled,
}

#[data]
#[derive(Default)]
struct Subject {
    #[data(opaque)]
    cell: Cell<u8>,
    order: Vec<u8>,
}

#[actor("subject")]
impl Subject {
    fn decide(&self, context: &Context, command: Command) -> Decision<Self> {
        match command {
            Command::Work => emit(Event::Worked).cancel_timer("a").stop().reply(1),
            Command::Refuse => reject("no", "never"),
            Command::Fetched(_) => {
                reply(context.sender().map(|sender| sender.type_name().to_owned()))
            }
            Command::Cheat => reply(self.cell.replace(1)),
        }
    }

    fn apply(&mut self, event: Event) {
        if event == Event::Shuffled {
            self.order = (0..100).collect::<HashSet<_>>().into_iter().collect();
        }
    }
}

#[test]
fn effects_match_in_any_order() {
    given::<Subject>([])
        .when(Command::Work)
        .then(reply(1).stop().cancel_timer("a").emit(Event::Worked));
}

#[test]
fn a_response_comes_from_its_endpoint() {
    given::<Subject>([])
        .when_fetched("shop", Command::Fetched, 1)
        .replied("endpoint:shop");
}

#[test]
fn a_wrong_story_fails() {
    type Story = fn(&mut Scenario<Subject>) -> &mut Scenario<Subject>;
    let stories: [(Story, &str); 11] = [
        (|s| s.when(Command::Work).emitted([]), "wrong events"),
        (|s| s.when(Command::Work).replied(2), "got: 1\nwant: 2"),
        (
            |s| s.when(Command::Work).then(emit(Event::Worked).reply(1)),
            "cancel_timer a",
        ),
        (
            |s| s.when(Command::Work).did(accept().stop().stop()),
            "lacks an effect",
        ),
        (|s| s.when(Command::Work).rejected("no"), "got: accepted"),
        (|s| s.when(Command::Work).logged("hello"), "did not log"),
        (|s| s.when(Command::Refuse), "rejected with code no"),
        (
            |s| s.when(Command::Refuse).when(Command::Work),
            "rejected with code no",
        ),
        (|s| s.when(Command::Cheat), "changed the state"),
        (|s| s.and_stored(Event::Shuffled), "HashMap's order"),
        (|s| s.state(0), "wrong state"),
    ];
    for (story, want) in stories {
        let panic = catch_unwind(|| _ = story(&mut given([]))).expect_err(want);
        let message = panic.downcast_ref::<String>().unwrap();
        assert!(message.contains(want), "{message}");
    }
}
