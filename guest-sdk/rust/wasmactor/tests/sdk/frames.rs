//! Talks to a guest as the host does.

use serde_json::Value;
use wasmactor::Actor;
use wasmactor::testing::Guest;

pub const DESCRIBE: u8 = 1;
pub const LOAD: u8 = 2;
pub const APPLY: u8 = 3;
pub const DECIDE: u8 = 4;
pub const STATE: u8 = 6;
pub const SNAPSHOT: u8 = 7;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&u32::try_from(bytes.len()).unwrap().to_le_bytes(), bytes].concat()
}

/// An operation on handle 0.
pub fn op(kind: u8, name: &str, data: &[u8]) -> Vec<u8> {
    [
        vec![kind],
        sized(&[vec![0; 20], sized(name.as_bytes()), sized(data), sized(&[])].concat()),
    ]
    .concat()
}

/// A result's first field: its data if it is ok, or else what is wrong.
pub fn data(result: &[u8]) -> Result<Vec<u8>, String> {
    let length = u32::from_le_bytes(result[5..9].try_into().unwrap()) as usize;
    let field = result[9..9 + length].to_vec();
    if result[0] == 1 {
        Ok(field)
    } else {
        Err(String::from_utf8(field).unwrap())
    }
}

pub fn run(guest: &mut Guest, kind: u8, name: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    data(&guest.run(&op(kind, name, input)))
}

pub fn loaded<A: Actor>() -> Guest {
    let mut guest = Guest::new::<A>();
    run(&mut guest, LOAD, "", &[]).unwrap();
    guest
}

pub fn manifest<A: Actor>() -> Result<Value, String> {
    run(&mut Guest::new::<A>(), DESCRIBE, "", &[])
        .map(|json| serde_json::from_slice(&json).unwrap())
}
