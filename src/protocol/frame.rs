//! The true state of one cycle, as an rcg log records it, in the stadium's frame.

use super::{CommandCounts, Focus};
use crate::geometry::{Angle, Vector};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Stamina, TEAM_SIZE};

/// The true state of one cycle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The cycle.
    pub time: u32,
    /// Cycles for which the clock has been stopped at `time`.
    pub stoppage: u32,
    /// The play mode.
    pub mode: PlayMode,
    /// Goals: left, then right.
    pub score: [u32; 2],
    /// Successful shoot-out attempts: left, then right.
    pub penalties_scored: [u32; 2],
    /// Failed shoot-out attempts: left, then right.
    pub penalties_missed: [u32; 2],
    /// The ball's position and velocity.
    pub ball: Motion,
    /// Indexed by [`PlayerId::index`].
    pub players: [PlayerFrame; 2 * TEAM_SIZE],
}

impl Frame {
    /// Whether any attempt of a penalty shoot-out has ended.
    pub fn has_penalties(&self) -> bool {
        self.penalties_scored != [0; 2] || self.penalties_missed != [0; 2]
    }

    /// The players who are on the pitch.
    pub fn iter_active_players(&self) -> impl Iterator<Item = (PlayerId, &PlayerFrame)> {
        PlayerId::all()
            .zip(&self.players)
            .filter(|(_, player)| player.state.has_any(PlayerState::STAND))
    }
}

/// The true state of one player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerFrame {
    /// The id of the player type.
    pub type_id: usize,
    /// The state flags.
    pub state: PlayerState,
    /// The position and velocity.
    pub motion: Motion,
    /// The body direction.
    pub body: Angle,
    /// The neck angle, relative to the body.
    pub neck: Angle,
    /// The target of the arm, while the player is pointing.
    pub pointing_at: Option<Vector>,
    /// The view cone's full angle in degrees.
    pub view_degrees: f64,
    /// The focus point.
    pub focus: Focus,
    /// Stamina, effort, recovery and capacity.
    pub stamina: Stamina,
    /// The target of `attentionto`.
    pub attention: Option<PlayerId>,
    /// The numbers of executed commands.
    pub counts: CommandCounts,
}

/// The state bits of an rcg log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayerState(pub u32);

impl PlayerState {
    /// The player is connected and on the pitch.
    pub const STAND: Self = Self(0x1);
    /// Kicked in this cycle.
    pub const KICK: Self = Self(0x2);
    /// Failed to kick in this cycle.
    pub const KICK_FAULT: Self = Self(0x4);
    /// The player is a goalie.
    pub const GOALIE: Self = Self(0x8);
    /// Attempted a catch in this cycle.
    pub const CATCH: Self = Self(0x10);
    /// The catch failed.
    pub const CATCH_FAULT: Self = Self(0x20);
    /// Always set together with [`Self::BALL_COLLIDE`].
    pub const BALL_TO_PLAYER: Self = Self(0x40);
    /// Removed from the pitch.
    pub const DISCARD: Self = Self(0x100);
    /// Collided with the ball.
    pub const BALL_COLLIDE: Self = Self(0x400);
    /// Collided with a player.
    pub const PLAYER_COLLIDE: Self = Self(0x800);
    /// Immobile after a tackle.
    pub const TACKLE: Self = Self(0x1000);
    /// The tackle failed.
    pub const TACKLE_FAULT: Self = Self(0x2000);
    /// Committed a back pass.
    pub const BACK_PASS: Self = Self(0x4000);
    /// Committed a free-kick fault.
    pub const FREE_KICK_FAULT: Self = Self(0x8000);
    /// Collided with a goal post.
    pub const POST_COLLIDE: Self = Self(0x1_0000);
    /// Immobile after being fouled.
    pub const FOUL_CHARGED: Self = Self(0x2_0000);
    /// Has a yellow card.
    pub const YELLOW_CARD: Self = Self(0x4_0000);
    /// Has a red card.
    pub const RED_CARD: Self = Self(0x8_0000);
    /// Counts towards an illegal defence.
    pub const ILLEGAL_DEFENSE: Self = Self(0x10_0000);

    /// Whether any of `bits` is set.
    pub fn has_any(self, bits: Self) -> bool {
        self.0 & bits.0 != 0
    }
}
