//! Play modes and their protocol names.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Side;

/// The side in a set play is the taker, in `Goal` the scorer, and in an offense the offender.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum PlayMode {
    /// Before each half. Players may `move`.
    #[default]
    BeforeKickOff,
    /// The match has ended.
    TimeOver,
    /// Open play.
    PlayOn,
    /// The referee drops the ball; `play_on` follows in the same cycle.
    DropBall,
    /// A kick-off.
    KickOff(Side),
    /// A kick-in from a touchline.
    KickIn(Side),
    /// A direct free kick, or the goalie's kick after a catch.
    FreeKick(Side),
    /// A free kick that cannot score without a second touch.
    IndirectFreeKick(Side),
    /// A corner kick.
    CornerKick(Side),
    /// A goal kick, until the ball leaves the penalty area.
    GoalKick(Side),
    /// The pause after a goal.
    Goal(Side),
    /// The pause after an offside call.
    Offside(Side),
    /// The pause after a foul by a tackle.
    FoulCharge(Side),
    /// The pause after a goalie catches a teammate's pass.
    BackPass(Side),
    /// The pause after a taker's second touch.
    FreeKickFault(Side),
    /// The pause after a catch outside the penalty area.
    CatchFault(Side),
    /// The pause after a violation of the [illegal-defense rule](super::illegal_defense).
    IllegalDefense(Side),
    /// Shoot-out: the players move to their positions.
    PenaltySetup(Side),
    /// Shoot-out: the taker may kick.
    PenaltyReady(Side),
    /// Shoot-out: the attempt is in progress.
    PenaltyTaken(Side),
    /// Shoot-out: the attempt has failed.
    PenaltyMiss(Side),
    /// Shoot-out: the attempt has scored.
    PenaltyScore(Side),
    /// Set only by a trainer.
    PenaltyKick(Side),
    /// Set only by a trainer.
    FirstHalfOver,
    /// Set only by a trainer. The clock runs.
    Pause,
    /// Set only by a trainer.
    HumanJudge,
    /// Set only by a trainer, and handled like `FoulCharge`.
    FoulPush(Side),
    /// Set only by a trainer.
    FoulMultipleAttack(Side),
    /// Set only by a trainer.
    FoulBallOut(Side),
}

impl PlayMode {
    /// All modes, with `side` in those that have one.
    fn list_for_side(side: Side) -> [Self; 29] {
        [
            Self::BeforeKickOff,
            Self::TimeOver,
            Self::PlayOn,
            Self::DropBall,
            Self::KickOff(side),
            Self::KickIn(side),
            Self::FreeKick(side),
            Self::IndirectFreeKick(side),
            Self::CornerKick(side),
            Self::GoalKick(side),
            Self::Goal(side),
            Self::Offside(side),
            Self::FoulCharge(side),
            Self::BackPass(side),
            Self::FreeKickFault(side),
            Self::CatchFault(side),
            Self::IllegalDefense(side),
            Self::PenaltySetup(side),
            Self::PenaltyReady(side),
            Self::PenaltyTaken(side),
            Self::PenaltyMiss(side),
            Self::PenaltyScore(side),
            Self::PenaltyKick(side),
            Self::FirstHalfOver,
            Self::Pause,
            Self::HumanJudge,
            Self::FoulPush(side),
            Self::FoulMultipleAttack(side),
            Self::FoulBallOut(side),
        ]
    }

    /// The name without its `_l` or `_r`, and the side that the suffix stands for.
    pub fn split_name(self) -> (&'static str, Option<Side>) {
        match self {
            Self::BeforeKickOff => ("before_kick_off", None),
            Self::TimeOver => ("time_over", None),
            Self::PlayOn => ("play_on", None),
            Self::DropBall => ("drop_ball", None),
            Self::KickOff(side) => ("kick_off", Some(side)),
            Self::KickIn(side) => ("kick_in", Some(side)),
            Self::FreeKick(side) => ("free_kick", Some(side)),
            Self::IndirectFreeKick(side) => ("indirect_free_kick", Some(side)),
            Self::CornerKick(side) => ("corner_kick", Some(side)),
            Self::GoalKick(side) => ("goal_kick", Some(side)),
            Self::Goal(side) => ("goal", Some(side)),
            Self::Offside(side) => ("offside", Some(side)),
            Self::FoulCharge(side) => ("foul_charge", Some(side)),
            Self::BackPass(side) => ("back_pass", Some(side)),
            Self::FreeKickFault(side) => ("free_kick_fault", Some(side)),
            Self::CatchFault(side) => ("catch_fault", Some(side)),
            Self::IllegalDefense(side) => ("illegal_defense", Some(side)),
            Self::PenaltySetup(side) => ("penalty_setup", Some(side)),
            Self::PenaltyReady(side) => ("penalty_ready", Some(side)),
            Self::PenaltyTaken(side) => ("penalty_taken", Some(side)),
            Self::PenaltyMiss(side) => ("penalty_miss", Some(side)),
            Self::PenaltyScore(side) => ("penalty_score", Some(side)),
            Self::PenaltyKick(side) => ("penalty_kick", Some(side)),
            Self::FirstHalfOver => ("first_half_over", None),
            Self::Pause => ("pause", None),
            Self::HumanJudge => ("human_judge", None),
            Self::FoulPush(side) => ("foul_push", Some(side)),
            Self::FoulMultipleAttack(side) => ("foul_multiple_attack", Some(side)),
            Self::FoulBallOut(side) => ("foul_ballout", Some(side)),
        }
    }

    /// The mode that the server calls `name`, such as `kick_in_l`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name_parts = Side::split_suffix(name);
        Self::list_for_side(name_parts.1.unwrap_or(Side::Left))
            .into_iter()
            .find(|mode| mode.split_name() == name_parts)
    }

    /// The side that takes the current set play.
    pub fn get_set_play_taker(self) -> Option<Side> {
        match self {
            Self::KickOff(side)
            | Self::KickIn(side)
            | Self::FreeKick(side)
            | Self::IndirectFreeKick(side)
            | Self::CornerKick(side)
            | Self::GoalKick(side) => Some(side),
            _ => None,
        }
    }

    /// The side whose offense has stopped the clock. Its opponent gets a free kick next.
    pub fn get_offender(self) -> Option<Side> {
        match self {
            Self::Offside(side)
            | Self::FoulCharge(side)
            | Self::FoulPush(side)
            | Self::BackPass(side)
            | Self::FreeKickFault(side)
            | Self::CatchFault(side)
            | Self::IllegalDefense(side) => Some(side),
            _ => None,
        }
    }

    /// The side that takes the set play, now or after the pause for an offense.
    pub fn get_awarded_side(self) -> Option<Side> {
        self.get_set_play_taker().or(self.get_offender().map(Side::get_opponent))
    }

    /// In a shoot-out, the side whose attempt it is.
    pub fn get_penalty_taker(self) -> Option<Side> {
        match self {
            Self::PenaltySetup(side)
            | Self::PenaltyReady(side)
            | Self::PenaltyTaken(side)
            | Self::PenaltyMiss(side)
            | Self::PenaltyScore(side) => Some(side),
            _ => None,
        }
    }

    /// Whether only a trainer sets this mode. The clock runs, and play resumes when the ball moves.
    pub(crate) fn is_trainer_only(self) -> bool {
        use PlayMode::*;
        matches!(self, PenaltyKick(_) | FoulMultipleAttack(_) | FoulBallOut(_))
            || matches!(self, FirstHalfOver | Pause | HumanJudge)
    }

    /// Whether the time stays constant across cycles in this mode. Kicks then have no effect.
    pub fn stops_clock(self) -> bool {
        matches!(self, Self::BeforeKickOff | Self::TimeOver | Self::Goal(_))
            || self.get_offender().is_some()
    }
}

impl fmt::Display for PlayMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.split_name() {
            (stem, Some(side)) => write!(formatter, "{stem}_{}", side.to_letter()),
            (name, None) => formatter.write_str(name),
        }
    }
}

/// A name that is not one of rcssserver's play modes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown play mode {0:?}")]
pub struct UnknownPlayMode(String);

impl TryFrom<String> for PlayMode {
    type Error = UnknownPlayMode;
    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::from_name(&name).ok_or(UnknownPlayMode(name))
    }
}

impl From<PlayMode> for String {
    fn from(mode: PlayMode) -> Self {
        mode.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mode_names_round_trip() {
        for mode in Side::BOTH.into_iter().flat_map(PlayMode::list_for_side) {
            assert_eq!(PlayMode::from_name(&mode.to_string()), Some(mode));
        }
        assert_eq!(PlayMode::from_name("kick_in_r"), Some(PlayMode::KickIn(Side::Right)));
        assert_eq!(PlayMode::from_name("play_on_l"), None);
    }
}
