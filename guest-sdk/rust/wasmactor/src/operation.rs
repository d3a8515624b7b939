//! The time and the randomness of the operation under way, which are the same in every replay.

use std::cell::Cell;

use crate::Timestamp;

thread_local! {
    static TIME: Cell<i64> = const { Cell::new(0) };
    static RANDOM: Cell<u64> = const { Cell::new(0) };
    /// The author's handler that is running, for a panic inside a library to name.
    pub(crate) static HANDLER: Cell<&'static str> = const { Cell::new("") };
}

pub(crate) fn begin(time: i64, seed: u64) {
    TIME.set(time);
    RANDOM.set(seed);
    HANDLER.set("");
}

/// The time that the host stamped on this turn. In `apply` it is the event's, in every replay.
pub fn now() -> Timestamp {
    Timestamp::from_unix_millis(TIME.get())
}

/// The next number of a stream that this turn's seed fixes, in `apply` too. It is not for secrets.
pub fn random() -> u64 {
    // SplitMix64. Replays depend on it, so it must never change.
    let mut z = RANDOM.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
    RANDOM.set(z);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A [`random`] number in `0..bound`, each as likely as the others.
///
/// # Panics
///
/// If `bound` is zero.
#[track_caller]
pub fn random_below(bound: u64) -> u64 {
    assert!(bound > 0, "no number is below 0; give a positive bound");
    let uneven = bound.wrapping_neg() % bound;
    loop {
        let number = random();
        if number >= uneven {
            return number % bound;
        }
    }
}

/// The host takes a line that starts with "panic" for the cause of the trap that follows.
pub(crate) fn describe_panic(panic: &std::panic::PanicHookInfo<'_>) -> String {
    match HANDLER.get() {
        "" => panic.to_string(),
        handler => format!("{panic}\n\tin {handler}"),
    }
}
