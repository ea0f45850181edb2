//! Goals and possession losses.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::geometry::Vector;
use crate::rules::{PlayerId, Side};

/// The kind of attack that led to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalOrigin {
    /// The conceding team touched the ball last, other than by deflecting a shot.
    OwnGoal,
    /// Within 50 cycles of a restart.
    SetPlay,
    /// Within 50 cycles of gaining possession.
    Turnover,
    /// The last pass came from the wing.
    Cross,
    /// The last pass gained more than 10 m.
    ThroughPass,
    /// The scorer carried the ball at least 10 m.
    Dribble,
    /// Any other attack that ends with a pass.
    Combination,
}

impl fmt::Display for GoalOrigin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OwnGoal => "own goal",
            Self::SetPlay => "set play",
            Self::Turnover => "turnover",
            Self::Cross => "cross",
            Self::ThroughPass => "through pass",
            Self::Dribble => "dribble",
            Self::Combination => "combination",
        })
    }
}

/// A goal or a possession loss. Positions are in the frame of the team concerned, which attacks +x.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A goal.
    Goal {
        /// The cycle.
        time: u32,
        /// The scoring team.
        side: Side,
        /// The position of the scorer's last touch.
        from: Vector,
        /// The kind of attack.
        origin: GoalOrigin,
    },
    /// A possession loss.
    Loss {
        /// The cycle.
        time: u32,
        /// The last player of the losing team to touch the ball.
        player: PlayerId,
        /// The position of that touch.
        from: Vector,
        /// Where the ball was intercepted or went out of play.
        #[serde(rename = "at")]
        position: Vector,
    },
}
