//! What the probe reads and writes. `../../README.md` says what each command does.

use wasmactor::serde::{Deserialize, Deserializer};
use wasmactor::{Answer, CheckBack, ChildFailed, Ended, Json, data};

#[data]
pub enum Command {
    Append {
        value: Json,
    },
    Echo {
        value: Json,
    },
    Reject,
    Log {
        text: String,
    },
    Draw,

    Crash,
    CrashUntil {
        attempt: i64,
        value: Json,
    },
    Spin,
    Hog,
    Recurse,

    Send {
        to: Vec<Delivery>,
    },
    Relay {
        to: String,
        hops: i64,
    },
    Call {
        r#type: String,
        id: String,
        command: String,
        body: Json,
        #[serde(default)]
        timeout_ms: i64,
    },
    Answered(#[data(callback)] Answer<Json>),
    #[data(private)]
    CheckBack(CheckBack),

    Publish {
        topic: String,
        key: String,
        value: Json,
        #[serde(default)]
        after_ms: i64,
    },
    Fetch(Outbound),

    Remind(Reminder),
    Forget {
        name: String,
    },
    StashUntil {
        count: i64,
        value: Json,
        #[serde(default)]
        expiry_ms: i64,
    },
    Hold,
    Release {
        value: Json,
    },

    Spawn {
        id: String,
    },
    ChildFailed(#[data(callback)] ChildFailed),
    Direct {
        id: String,
        directive: String,
    },
    Watch {
        r#type: String,
        id: String,
    },
    Unwatch {
        r#type: String,
        id: String,
    },
    Ended(#[data(callback)] Ended),
    Stop,
}

#[data]
pub struct Delivery {
    pub r#type: String,
    pub id: String,
    pub command: String,
    pub body: Json,
    #[serde(default)]
    pub delay_ms: i64,
}

#[data]
pub struct Outbound {
    pub endpoint: String,
    pub method: String,
    pub path: String,
    #[serde(
        default,
        deserialize_with = "given",
        skip_serializing_if = "Option::is_none"
    )]
    pub body: Option<Json>,
    #[serde(default)]
    pub timeout_ms: i64,
}

/// Takes `null` for a body too, which serde would take for none.
fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

#[data]
pub struct Reminder {
    pub name: String,
    pub value: Json,
    #[serde(default)]
    pub after_ms: i64,
    #[serde(default)]
    pub every_ms: i64,
    #[serde(default)]
    pub cron: String,
    #[serde(default)]
    pub zone: String,
}

#[data]
pub enum Event {
    Appended { value: Json },
    Drawn,
    Held { message_id: String },
    Released,
}

/// The usual reply: the log's length after the turn.
#[data]
pub struct Count {
    pub count: i64,
}

/// What a callback appends.
#[data]
pub enum Note {
    Reply(Json),
    Error(String),
    ChildFailed(String),
    Ended(String),
}

/// What a draw appends.
#[data]
pub struct Drawing {
    pub time_ms: i64,
    pub random: u64,
}
