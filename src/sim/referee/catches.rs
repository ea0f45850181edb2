//! Catches, back passes and catch faults.

use super::areas;
use crate::protocol::{PlayerState, RefereeCall};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side, pitch};
use crate::sim::Stadium;

impl Stadium {
    /// Handles a catch attempt that reached the ball, which was either `held` or deflected.
    pub(in crate::sim) fn handle_catch(&mut self, goalie: PlayerId, held: bool) {
        let in_shoot_out = self.mode.get_penalty_taker().is_some();
        if held {
            if !in_shoot_out {
                self.announce_call(RefereeCall::GoalieCatch(goalie.side));
            }
            self.resolve_collisions();
        }
        if self.referee.is_disabled {
            if held {
                self.place_ball(Motion::at_rest(self.ball.position));
            }
            return;
        }
        if in_shoot_out {
            return self.handle_penalty_catch(goalie);
        }
        self.handle_touch(goalie);
        let back_passer = self.referee.kick_history.find_back_passer(goalie, self.time, held);
        if !self.is_ball_in_penalty_area(goalie.side) {
            self.call_catch_fault(goalie.side);
        } else if let Some(passer) = back_passer.filter(|_| self.rules.server.back_passes) {
            self.get_player_mut(passer).set_event(PlayerState::BACK_PASS);
            self.award_at_position(
                PlayMode::BackPass(goalie.side),
                areas::move_out_of_goal_areas(self.ball.position),
            );
        } else if held {
            self.award_at_position(
                PlayMode::FreeKick(goalie.side),
                pitch::clamp_point(self.ball.position, 0.0),
            );
            self.ball_catcher = Some(goalie);
        } else {
            self.referee.kick_history.clear_kickers();
        }
    }

    /// A goalie may not carry the ball out of its area.
    pub(super) fn check_ball_catcher(&mut self) {
        if let Some(ball_catcher) = self.ball_catcher
            && !self.mode.stops_clock()
            && !self.is_ball_in_penalty_area(ball_catcher.side)
        {
            self.call_catch_fault(ball_catcher.side);
        }
    }

    fn call_catch_fault(&mut self, side: Side) {
        self.award_at_position(
            PlayMode::CatchFault(side),
            areas::move_out_of_penalty_area(side, self.ball.position),
        );
    }
}
