//! The server to connect to, and the roles to connect in.

use crate::net::{COACH_PORT, PLAYER_PORT};
use crate::rules::UniformNumber;

/// Connection parameters. The default is rcssserver's ports on `localhost`.
#[derive(Clone, Debug)]
pub struct Options {
    /// The server's host name or address.
    pub host: String,
    /// The server's port for players.
    pub port: u16,
    /// The server's port for online coaches.
    pub coach_port: u16,
    /// 1 to 15 letters, digits, `+`, `-` or `_`.
    pub team_name: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            host: "localhost".to_owned(),
            port: PLAYER_PORT,
            coach_port: COACH_PORT,
            team_name: "Kickchain".to_owned(),
        }
    }
}

/// The role in which a participant connects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A player; player 1 connects as the goalie. The server assigns uniform numbers in order of
    /// arrival, so the actual number is the one in [`crate::protocol::Percept::Joined`].
    Player(UniformNumber),
    /// The online coach.
    Coach,
}

impl Role {
    /// Whether the participant connects with the goalie flag.
    pub fn is_goalie(self) -> bool {
        self == Self::Player(UniformNumber::FIRST)
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Player(uniform_number) => write!(out, "player {uniform_number}"),
            Self::Coach => out.write_str("the coach"),
        }
    }
}
