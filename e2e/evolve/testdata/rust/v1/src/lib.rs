//! The purse as it first was.

use wasmactor::{Decision, actor, data, emit};

#[data]
enum Command {
    Pay { euros: i64 },
    Note { text: String },
    Pad { text: String },
}

#[data]
enum Event {
    Paid { euros: String },
    Noted { text: String },
    Padded { text: String },
}

#[data]
#[derive(Default)]
struct Purse {
    euros: i64,
    notes: Vec<Remark>,
}

#[data]
struct Remark {
    text: String,
}

#[actor("purse", snapshot_version = "1")]
impl Purse {
    fn decide(&self, command: Command) -> Decision<Self> {
        emit(match command {
            Command::Pay { euros } => Event::Paid {
                euros: euros.to_string(),
            },
            Command::Note { text } => Event::Noted { text },
            Command::Pad { text } => Event::Padded { text },
        })
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Paid { euros } => self.euros += euros.parse::<i64>().unwrap_or(0),
            Event::Noted { text } => self.notes.push(Remark { text }),
            Event::Padded { .. } => {}
        }
    }
}
