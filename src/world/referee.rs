//! The state of the match according to the referee's messages.

use crate::protocol::RefereeCall;
use crate::rules::{PlayMode, Side};

/// The play mode, the score and the progress of a shoot-out.
#[derive(Clone, Debug, Default)]
pub struct RefereeState {
    /// The current play mode.
    pub mode: PlayMode,
    /// Cycles since the play mode began.
    pub mode_age: u32,
    /// The goals of the left and the right team.
    pub score: [u32; 2],
    /// The side whose goalie has caught the ball and still holds it.
    pub caught_by: Option<Side>,
    /// In a shoot-out, the side that defended the goal in use.
    pub shootout_goal: Option<Side>,
    /// The shoot-out attempts that the left and the right team have begun.
    pub shootout_attempts: [u32; 2],
}

impl RefereeState {
    pub(super) fn apply_call(&mut self, call: &RefereeCall) {
        match *call {
            RefereeCall::Mode(mode) => self.set_mode(mode),
            RefereeCall::Goal { side, total } => {
                self.score[side.index()] = total;
                self.set_mode(PlayMode::Goal(side));
            }
            RefereeCall::GoalieCatch(side) => self.caught_by = Some(side),
            RefereeCall::PenaltyOnField(side) => self.shootout_goal = Some(side),
            _ => {}
        }
    }

    fn set_mode(&mut self, mode: PlayMode) {
        if self.caught_by.map(PlayMode::FreeKick) != Some(mode) {
            self.caught_by = None;
        }
        if let PlayMode::PenaltySetup(side) = mode
            && mode != self.mode
        {
            self.shootout_attempts[side.index()] += 1;
        }
        (self.mode, self.mode_age) = (mode, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn catch_lasts_until_its_free_kick_ends() {
        let mut referee = RefereeState::default();
        referee.apply_call(&RefereeCall::GoalieCatch(Side::Right));
        referee.apply_call(&RefereeCall::Mode(PlayMode::FreeKick(Side::Right)));
        assert_eq!(referee.caught_by, Some(Side::Right));
        referee.apply_call(&RefereeCall::Mode(PlayMode::PlayOn));
        assert_eq!(referee.caught_by, None);
    }

    #[test]
    fn repeated_penalty_setup_counts_as_one_attempt() {
        let mut referee = RefereeState::default();
        for side in [Side::Left, Side::Left, Side::Right, Side::Left] {
            referee.apply_call(&RefereeCall::Mode(PlayMode::PenaltySetup(side)));
        }
        assert_eq!(referee.shootout_attempts, [2, 1]);
    }
}
