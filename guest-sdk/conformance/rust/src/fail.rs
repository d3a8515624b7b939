//! The ways to fail. `black_box` keeps the optimiser from seeing that they are pointless.

use std::hint::black_box;

pub fn crash() -> ! {
    panic!("the probe was asked to crash")
}

pub fn spin() -> ! {
    loop {
        black_box(());
    }
}

pub fn hog() -> ! {
    loop {
        black_box(Vec::<u8>::with_capacity(4 << 20).leak());
    }
}

pub fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX {
        0
    } else {
        black_box(recurse(depth + 1))
    }
}
