//! What a world shows, with the fields of the HTTP API. One that does not apply is empty.

use serde::{Deserialize, Deserializer};

use crate::{Json, Timestamp};

/// A message, and what has become of it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Letter {
    /// Its id.
    pub message_id: String,
    /// Such as `queued`, `done` or `dead`.
    pub status: String,
    /// What it waits for, besides its turn.
    pub waiting: String,
    /// Its receiver's type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its receiver's id.
    pub id: String,
    /// The command's name.
    pub command: String,
    /// The command's body.
    pub body: Json,
    /// How often it has failed.
    pub attempts: u32,
    /// The reply, once it is done.
    pub reply: Json,
    /// Why it was rejected, or failed.
    pub error: Problem,
}

/// Why the host or a behaviour refused something.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// For programs.
    pub code: String,
    /// For people.
    pub detail: String,
}

/// What an actor waits for, as `wasmactord why` prints it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Mailbox {
    /// Such as `idle` or `stopped`.
    pub status: String,
    /// How many messages are queued.
    pub depth: u64,
    /// How many are stashed.
    pub stashed: u64,
    /// The reason, in words.
    pub explanation: String,
    /// What to do about it.
    pub advice: String,
    /// The first message.
    pub head: Option<Letter>,
}

/// A pending timer.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Timer {
    /// Its name.
    pub name: String,
    /// The command that it delivers.
    pub command: String,
    /// That command's body.
    pub body: Json,
    /// When it fires next.
    pub due: Timestamp,
}

/// A value in a topic.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The key that it was published under.
    pub key: String,
    /// The value.
    pub data: Json,
    /// When it joined the topic.
    pub time: Timestamp,
}

/// A request that waits for its response.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Fetch {
    /// The same on every try.
    pub message_id: String,
    /// The endpoint's name.
    pub endpoint: String,
    /// Such as `POST`.
    pub method: String,
    /// The path, with its query.
    pub path: String,
    /// The body, if it has one.
    #[serde(default, deserialize_with = "even_null")]
    pub body: Option<Json>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub name: String,
    pub data: Json,
}
