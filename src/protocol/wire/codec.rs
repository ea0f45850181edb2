//! The per-connection state that parsing and formatting depend on.

use std::borrow::Cow;

use super::versions::{PROTOCOL_VERSION, ProtocolFeature};
use crate::protocol::syntax::decode_text;
use crate::protocol::{Team, ViewQuality};
use crate::rules::Side;

/// The size of rcssserver's message buffers, in bytes. No message is longer.
pub const MAX_DATAGRAM_BYTES: usize = 8192;
const MAX_TEAM_NAME_LENGTH: usize = 15;

/// Parses and formats the messages of one client's connection, for either end of it.
/// Message text excludes the NUL that terminates each datagram.
#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    /// The name of the client's team.
    pub team_name: String,
    /// The name of the opposing team. Parsing percepts does not use it.
    pub opponent_name: String,
    /// The client's side.
    pub side: Side,
    /// The protocol version, which selects the message formats.
    pub protocol_version: u32,
    /// The quality at which `see` messages are formatted.
    pub view_quality: ViewQuality,
}

impl Wire {
    /// Creates a codec for the latest protocol version and high view quality.
    pub fn new(side: Side, team_name: &str, opponent_name: &str) -> Self {
        Self {
            team_name: team_name.to_owned(),
            opponent_name: opponent_name.to_owned(),
            side,
            protocol_version: PROTOCOL_VERSION,
            view_quality: ViewQuality::High,
        }
    }

    pub(crate) fn has_feature(&self, feature: ProtocolFeature) -> bool {
        self.protocol_version >= feature.get_first_version()
    }

    /// Returns the team on `side`, relative to the client.
    pub(crate) fn get_team_on_side(&self, side: Side) -> Team {
        if side == self.side { Team::Ours } else { Team::Theirs }
    }

    pub(super) fn get_team_by_name(&self, name: &str) -> Team {
        if name == self.team_name { Team::Ours } else { Team::Theirs }
    }

    pub(crate) fn get_team_name(&self, team: Team) -> &str {
        if team == Team::Ours { &self.team_name } else { &self.opponent_name }
    }
}

/// Whether `name` is a valid team name: 1 to 15 letters, digits, `+`, `-` or `_`.
pub fn is_team_name(name: &str) -> bool {
    (1..=MAX_TEAM_NAME_LENGTH).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-_".contains(&byte))
}

/// Returns the text of a datagram, up to its first NUL.
pub fn decode_datagram(bytes: &[u8]) -> Cow<'_, str> {
    decode_text(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}
