//! What a behaviour tells the positioning policy.

use serde::{Deserialize, Serialize};

use crate::geometry::Vector;
use crate::planner::NextAction;

/// The purpose of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Duty {
    /// Be available for a pass.
    Support,
    /// Run to where the next ball holder's best pass needs the player.
    Run,
    /// Stand in the ball holder's way.
    Block,
    /// Close down the ball holder as the second player.
    Press,
    Mark,
    /// Hold the home position, without an opponent to mark.
    Cover,
    GuardGoal,
}

impl Duty {
    pub const ALL: [Self; 7] = [
        Self::Support,
        Self::Run,
        Self::Block,
        Self::Press,
        Self::Mark,
        Self::Cover,
        Self::GuardGoal,
    ];

    pub fn is_attack(self) -> bool {
        matches!(self, Self::Support | Self::Run)
    }

    /// The length of an offset that clearly changes play, in metres.
    pub fn get_offset_scale(self) -> f64 {
        match self {
            Self::Support | Self::Run => 1.4,
            Self::Cover => 1.1,
            Self::Mark | Self::Press => 0.85,
            Self::Block => 0.55,
            Self::GuardGoal => 0.4,
        }
    }
}

/// A target to adjust.
pub(crate) struct OffsetRequest {
    pub duty: Duty,
    pub target: Vector,
    pub home: Vector,
    /// Where the ball is next played from.
    pub ball: Vector,
    /// The pass that the player could receive, or the opponents' action that it could prevent.
    pub next_action: Option<NextAction>,
}

impl OffsetRequest {
    /// The request for `target`, which is also the home position, without a searched action.
    pub fn new(duty: Duty, target: Vector, ball: Vector) -> Self {
        Self { duty, target, home: target, ball, next_action: None }
    }
}
