use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use log::{LevelFilter, Log, Metadata, Record};

use crate::draft::Refusal;
use crate::frame::Op;
use crate::guest::{Instance, Run};
use crate::{Actor, operation};

/// What one Wasm instance of a behaviour is, run natively. It is for test hosts.
pub struct Guest {
    instance: Box<dyn Run>,
    /// What the last operation logged.
    pub(super) lines: Vec<String>,
}

/// What an operation says besides its result.
#[derive(Default)]
struct Output {
    lines: Vec<String>,
    panic: String,
}

thread_local! {
    /// Set only during an operation.
    static OUTPUT: RefCell<Option<Output>> = const { RefCell::new(None) };
}

impl Guest {
    /// A guest that holds no state yet.
    pub fn new<A: Actor>() -> Self {
        static CAPTURE: Once = Once::new();
        CAPTURE.call_once(capture_output);
        Self {
            instance: Box::new(Instance::<A>::new()),
            lines: Vec::new(),
        }
    }

    /// Carries out an operation's frame, and returns its result's frame.
    pub fn run(&mut self, mut frame: &[u8]) -> Vec<u8> {
        match Op::read(&mut frame) {
            Ok(op) => self.perform(&op),
            Err(error) => refusal(&Refusal::Invalid(format!(
                "cannot read the operation: {error}"
            ))),
        }
    }

    pub(super) fn perform(&mut self, op: &Op) -> Vec<u8> {
        let mut out = Vec::new();
        OUTPUT.set(Some(Output::default()));
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.instance.run(op, &mut out)));
        let output = OUTPUT.take().unwrap_or_default();
        self.lines = output.lines;
        result.map_or_else(|_| refusal(&Refusal::Mistake(output.panic)), |()| out)
    }
}

fn refusal(refusal: &Refusal) -> Vec<u8> {
    let mut out = Vec::new();
    refusal.write(&mut out);
    out
}

fn capture_output() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !record(|output| output.panic = operation::describe_panic(panic)) {
            usual_hook(panic);
        }
    }));
    // A logger that the test has set stays.
    if log::set_logger(&TestLog).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

/// Reports whether an operation is under way on this thread.
fn record(change: impl FnOnce(&mut Output)) -> bool {
    OUTPUT
        .try_with(|output| output.borrow_mut().as_mut().map(change).is_some())
        .unwrap_or(false)
}

struct TestLog;

impl Log for TestLog {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, entry: &Record) {
        let line = entry.args().to_string();
        eprintln!("{} {line}", entry.level());
        record(|output| output.lines.push(line));
    }

    fn flush(&self) {}
}
