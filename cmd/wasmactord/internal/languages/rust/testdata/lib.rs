//! Does what only a module can show.

use std::collections::HashSet;
use std::hint::black_box;

use wasmactor::{Decision, actor, data, log, reply};

#[data]
enum Command {
    Shuffle,
    Logarithm,
    ReadClock,
}

#[data]
#[derive(Default)]
struct State {}

#[actor("wasm")]
impl State {
    fn decide(&self, command: Command) -> Decision<Self> {
        match command {
            Command::Shuffle => reply((0..50).collect::<HashSet<u8>>()),
            // libm's function and the host's import are both named "log".
            Command::Logarithm => {
                log::warn!("{}", black_box(1.0_f64).ln());
                reply(())
            }
            Command::ReadClock => reply(std::time::SystemTime::now()),
        }
    }
}
