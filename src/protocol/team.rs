//! A team relative to the observer.

use serde::{Deserialize, Serialize};

/// A team relative to the client that sends or receives a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Team {
    /// The client's own team.
    Ours,
    /// The opposing team.
    Theirs,
}
