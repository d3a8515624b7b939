//! The purse after a rename, a change of unit and a change of state.

use wasmactor::{Decision, actor, data, emit};

#[data]
enum Command {
    Pay {
        cents: i64,
    },
    #[serde(alias = "note")]
    Label {
        text: String,
    },
    Pad {
        text: String,
    },
}

#[data]
enum Event {
    Paid {
        cents: i64,
    },
    #[serde(alias = "noted")]
    Labelled {
        text: String,
    },
    Padded {
        text: String,
    },
}

#[data]
#[derive(Default)]
struct Purse {
    cents: i64,
    labels: Vec<String>,
    migrated: bool,
}

#[data]
struct PaidV1 {
    euros: String,
}

#[data]
struct PurseV1 {
    euros: i64,
    notes: Vec<RemarkV1>,
}

#[data]
struct RemarkV1 {
    text: String,
}

#[actor(
    "purse",
    snapshot_version = "2",
    keep_events = 100_000,
    expire_after = "720h"
)]
impl Purse {
    fn decide(&self, command: Command) -> Decision<Self> {
        emit(match command {
            Command::Pay { cents } => Event::Paid { cents },
            Command::Label { text } => Event::Labelled { text },
            Command::Pad { text } => Event::Padded { text },
        })
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Paid { cents } => self.cents += cents,
            Event::Labelled { text } => self.labels.push(text),
            Event::Padded { .. } => {}
        }
    }

    #[upcast("paid")]
    fn paid_v1(old: PaidV1) -> Event {
        let euros: i64 = old.euros.parse().unwrap_or(0);
        Event::Paid { cents: 100 * euros }
    }

    #[migrate("1")]
    fn from_v1(old: PurseV1) -> Self {
        Self {
            cents: 100 * old.euros,
            labels: old.notes.into_iter().map(|note| note.text).collect(),
            migrated: true,
        }
    }
}
