//! The contents of `sense_body`.

use serde::{Deserialize, Serialize};

use super::Card;
use crate::geometry::Angle;
use crate::rules::{PlayerId, ViewWidth};

/// A `sense_body` message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodySense {
    /// The simulation time, in cycles.
    pub time: u32,
    /// The current view width.
    pub view: ViewWidth,
    /// The current stamina.
    pub stamina: f64,
    /// The factor on dash power.
    pub effort: f64,
    /// The stamina that can still be recovered.
    pub capacity: f64,
    /// In metres per cycle, rounded to 0.01.
    pub speed: f64,
    /// The velocity's direction relative to the head, truncated to whole degrees.
    pub speed_direction: Angle,
    /// The head's direction relative to the body, truncated to whole degrees.
    pub neck: Angle,
    /// The executed commands.
    pub counts: CommandCounts,
    /// The state of `pointto`.
    pub arm: Arm,
    /// The target of `attentionto`.
    pub attention: Option<PlayerId>,
    /// The remaining cycles for which the player's own tackle freezes it.
    pub tackle_cycles: u32,
    /// The remaining cycles for which an opponent's foul freezes the player.
    pub foul_cycles: u32,
    /// The collisions in the last step.
    pub collisions: Collisions,
    /// The player's card, if any.
    pub card: Option<Card>,
    /// The focus point.
    pub focus: Focus,
}

/// The number of commands of each kind that the server has executed for a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandCounts {
    /// `kick` commands that reached the ball.
    pub kick: u32,
    /// Cycles with a `dash` command.
    pub dash: u32,
    /// `turn` commands.
    pub turn: u32,
    /// `catch` commands with the ball in the catchable area.
    pub catch: u32,
    /// `move` commands.
    pub moves: u32,
    /// `turn_neck` commands.
    pub turn_neck: u32,
    /// `change_view` commands.
    pub change_view: u32,
    /// `say` commands.
    pub say: u32,
    /// `tackle` commands, failed ones included.
    pub tackle: u32,
    /// `pointto` commands.
    pub point_to: u32,
    /// `attentionto` commands.
    pub attention_to: u32,
    /// `change_focus` commands.
    pub change_focus: u32,
}

/// The state of `pointto`. All fields are zero while the player is not pointing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Arm {
    /// Cycles until the next `pointto` is accepted.
    pub movable_in: u32,
    /// Cycles until the player stops pointing.
    pub expires_in: u32,
    /// The target's distance, in metres.
    pub distance: f64,
    /// The target's direction, relative to the head.
    pub direction: Angle,
}

/// What a player collided with in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collisions {
    /// The ball.
    pub ball: bool,
    /// Another player.
    pub player: bool,
    /// A goal post.
    pub post: bool,
}

/// The focus point: the noise on an observed distance is lowest near it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    /// From the player, in metres.
    pub distance: f64,
    /// Relative to the head.
    pub direction: Angle,
}
