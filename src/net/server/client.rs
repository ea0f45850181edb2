//! The server's record of each connected client.

use super::async_vision::AsyncVision;
use super::transport::Peer;
use crate::protocol::Wire;
use crate::rules::{PlayerId, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClientRole {
    Player(PlayerId),
    Coach(Side),
    Trainer,
}

/// A connected player, coach or trainer.
pub(super) struct Client {
    pub peer: Peer,
    pub role: ClientRole,
    pub codec: Wire,
    /// The client's name in the rcl.
    pub label: String,
    /// Whether the current cycle waits for this client's `(done)`.
    pub is_pending: bool,
    /// The consecutive cycles in which the wait for `(done)` timed out.
    pub timeout_count: u32,
    /// The trainer's `eye` setting. The stadium stores that of a coach.
    pub is_eye_on: bool,
    /// Whether the client receives every player's `say`: a coach, or a trainer after `(ear on)`.
    pub hears_all_players: bool,
    /// Protocol 7, by the speaker's side: whether the player has heard a message in this cycle.
    pub has_heard_side: [bool; 2],
}

impl Client {
    pub fn new(peer: Peer, role: ClientRole, codec: Wire, label: String) -> Self {
        Self {
            peer,
            role,
            codec,
            label,
            is_pending: false,
            timeout_count: 0,
            is_eye_on: false,
            hears_all_players: matches!(role, ClientRole::Coach(_)),
            has_heard_side: [false; 2],
        }
    }

    pub fn get_player_id(&self) -> Option<PlayerId> {
        match self.role {
            ClientRole::Player(id) => Some(id),
            _ => None,
        }
    }

    /// Handles `(done)`.
    pub fn mark_done(&mut self) {
        (self.is_pending, self.timeout_count) = (false, 0);
    }
}

/// A player's protocol settings. They outlive the connection, because `reconnect` states none.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlayerSession {
    pub protocol_version: u32,
    /// `None` under synchronous vision.
    pub async_vision: Option<AsyncVision>,
    /// The minimum and the maximum of the last `(clang (ver MIN MAX))`.
    pub coach_language_versions: Option<(u32, u32)>,
}

/// A connected monitor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Monitor {
    pub peer: Peer,
    pub protocol_version: i32,
}
