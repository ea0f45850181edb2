//! The format-independent records of an rcg.

use crate::protocol::{CommandCounts, Frame};
use crate::rules::{PlayMode, PlayerParams, PlayerType, ServerParams};

/// The name that a text log gives to a team that has not joined.
pub(super) const NO_TEAM: &str = "null";

/// One record of an rcg.
pub(super) enum Record {
    ServerParams(Box<ServerParams>),
    PlayerParams(Box<PlayerParams>),
    PlayerType(Box<PlayerType>),
    Mode(PlayMode),
    Teams(Teams),
    /// Only the time, the ball and the players are set.
    Show(Box<Frame>),
    Other,
}

/// Each field is left, then right.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Teams {
    pub names: [String; 2],
    pub score: [u32; 2],
    pub penalties_scored: [u32; 2],
    pub penalties_missed: [u32; 2],
}

/// The command counters in the order in which logs list them.
pub(super) fn get_logged_counters(counts: &mut CommandCounts) -> [&mut u32; 12] {
    [
        &mut counts.kick,
        &mut counts.dash,
        &mut counts.turn,
        &mut counts.catch,
        &mut counts.moves,
        &mut counts.turn_neck,
        &mut counts.change_view,
        &mut counts.say,
        &mut counts.tackle,
        &mut counts.point_to,
        &mut counts.attention_to,
        &mut counts.change_focus,
    ]
}
