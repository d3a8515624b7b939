use crate::{Json, data};

/// The host's question about a prepared tell that is still undecided. Reply with a [`Verdict`].
///
/// Declare it among the commands as `#[data(private)] CheckBack(CheckBack)`.
#[data]
pub struct CheckBack {
    /// The prepared tell's id.
    pub message_id: String,
    /// The type of the actor that it is for.
    #[serde(rename = "type")]
    pub type_name: String,
    /// That actor's id.
    pub id: String,
    /// The tell's command.
    pub command: String,
    /// The tell's body.
    pub body: Json,
    /// Empty if the tell had none.
    pub idempotency_key: String,
}

/// The reply to a [`CheckBack`].
#[data]
#[derive(Copy, Eq)]
#[serde(tag = "decision")]
pub enum Verdict {
    /// Release the message.
    Commit,
    /// Withdraw it.
    Cancel,
    /// Ask again later.
    Unknown,
}
