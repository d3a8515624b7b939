//! Makes the order of std's `HashMap` and `HashSet` follow the operation's seed.
//!
//! std keys each new table from a counter that lasts as long as the instance, so a table's
//! order would depend on what other actors have done there, and differ in a replay. It has no
//! way to set that counter. Wasm's memory is flat and has one thread, so this finds the counter
//! among the statics, proves that it is the right one, and writes it before each operation.

use std::hash::RandomState;
use std::hint::black_box;
use std::ptr;

type Keys = [u64; 2];

unsafe extern "C" {
    // The linker puts these around the statics.
    static __global_base: u8;
    static __data_end: u8;
}

pub struct HashKeys(*mut Keys);

impl HashKeys {
    /// Returns `None` with a std that keeps its keys some other way.
    pub fn find() -> Option<Self> {
        let [counter, fixed] = draw()?;
        let start = (&raw const __global_base)
            .addr()
            .next_multiple_of(align_of::<Keys>());
        let end = (&raw const __data_end).addr() - size_of::<Keys>() + 1;
        // Variables come after constants, so the search is short from the end.
        let mut places = (start..end)
            .step_by(align_of::<Keys>())
            .rev()
            .map(|at| Self(ptr::with_exposed_provenance_mut(at)));
        let keys = places.find(|keys| keys.get() == [counter.wrapping_add(1), fixed])?;
        draw()?;
        (keys.get() == [counter.wrapping_add(2), fixed]).then_some(keys)
    }

    pub fn set(&self, seed: u64) {
        // SAFETY: `find` saw these words follow std's counter. Any value is a valid key, and
        // std holds no reference to them between operations.
        unsafe { self.0.write_volatile([seed, !seed]) }
    }

    fn get(&self) -> Keys {
        // SAFETY: the address is aligned, and among the statics, which are all initialised in Wasm.
        unsafe { self.0.read_volatile() }
    }
}

/// The keys of a new table, which moves the counter on by one.
fn draw() -> Option<Keys> {
    let state = black_box(RandomState::new as fn() -> RandomState)();
    // SAFETY: the sizes match, and `RandomState` is plain integers.
    (size_of::<RandomState>() == size_of::<Keys>())
        .then(|| unsafe { std::mem::transmute_copy(&state) })
}
