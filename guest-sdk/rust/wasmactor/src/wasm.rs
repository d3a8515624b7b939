//! The module's exports and imports.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::frame::Op;
use crate::guest::{Instance, Run};
use crate::hash_keys::HashKeys;
use crate::{Actor, operation};

#[link(wasm_import_module = "wasmactor")]
unsafe extern "C" {
    #[link_name = "result"]
    safe fn host_result(address: *const u8, size: usize);
    #[link_name = "log"]
    safe fn host_log(level: u32, address: *const u8, size: usize);
}

struct Module {
    instance: Box<dyn Run>,
    hash_keys: Option<HashKeys>,
    out: Vec<u8>,
}

thread_local! {
    /// Where the host writes operations.
    static ROOM: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static MODULE: RefCell<Option<Module>> = const { RefCell::new(None) };
}

#[unsafe(no_mangle)]
extern "C" fn wasmactor_abi_1() {}

#[unsafe(no_mangle)]
extern "C" fn wasmactor_buffer(size: usize) -> *mut u8 {
    ROOM.with_borrow_mut(|room| {
        if size > room.len() {
            *room = Vec::new(); // Freed first, so that the two never count together.
            *room = vec![0; size];
        }
        room.as_mut_ptr()
    })
}

/// The export `wasmactor_run`, which `#[actor]` declares.
pub fn run<A: Actor>(size: usize) {
    run_batch(size, || Box::new(Instance::<A>::new()));
}

fn run_batch(size: usize, new_instance: fn() -> Box<dyn Run>) {
    MODULE.with_borrow_mut(|module| {
        let Module {
            instance,
            hash_keys,
            out,
        } = module.get_or_insert_with(|| start(new_instance));
        ROOM.with_borrow(|room| {
            let mut operations = &room[..size];
            while !operations.is_empty() {
                let op = Op::read(&mut operations).expect("the host sends whole operations");
                if let Some(keys) = hash_keys {
                    keys.set(op.seed);
                }
                instance.run(&op, out);
                host_result(out.as_ptr(), out.len());
            }
        });
    });
}

fn start(new_instance: fn() -> Box<dyn Run>) -> Module {
    // This target cannot unwind, so a panic ends the instance. Giving a result first would
    // make the host blame the trap on the next operation; a logged panic is tied to this one.
    std::panic::set_hook(Box::new(|panic| {
        write_line(Level::Error, &operation::describe_panic(panic))
    }));
    if log::set_logger(&HostLog).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
    Module {
        hash_keys: HashKeys::find(),
        instance: new_instance(),
        out: Vec::new(),
    }
}

fn write_line(level: Level, line: &str) {
    let level = match level {
        Level::Trace | Level::Debug => 0,
        Level::Info => 1,
        Level::Warn => 2,
        Level::Error => 3,
    };
    host_log(level, line.as_ptr(), line.len());
}

struct HostLog;

impl Log for HostLog {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        write_line(record.level(), &record.args().to_string());
    }

    fn flush(&self) {}
}
