//! Goals, and the ball going out of play.

use super::areas;
use super::state::{IndirectKickState, Touch};
use crate::geometry::Vector;
use crate::protocol::RefereeCall;
use crate::rules::{PlayMode, PlayerId, Side, goal, pitch};
use crate::sim::Stadium;

/// The duration of the stopped clock after a goal.
const GOAL_PAUSE_STEPS: u32 = 51;

impl Stadium {
    pub(super) fn record_touch(&mut self, player: PlayerId, strength: f64) {
        if self.is_ball_over_goal_line() {
            return;
        }
        let touches = &mut self.referee.touches;
        touches.indirect = match touches.indirect {
            IndirectKickState::TakenBy(taker)
                if taker != player && self.mode == PlayMode::PlayOn =>
            {
                IndirectKickState::No
            }
            IndirectKickState::No => IndirectKickState::No,
            _ => IndirectKickState::TakenBy(player),
        };
        // Within a cycle the strongest touch counts as the last.
        if touches.last.is_none_or(|last| last.time != self.time || last.strength <= strength) {
            touches.last = Some(Touch { player, time: self.time, strength });
        }
    }

    pub(super) fn is_ball_over_goal_line(&self) -> bool {
        self.ball.position.x.abs() > pitch::HALF_LENGTH + self.rules.server.ball_size
    }

    pub(super) fn is_ball_over_touchline(&self) -> bool {
        self.ball.position.y.abs() > pitch::HALF_WIDTH + self.rules.server.ball_size
    }

    /// The side whose goal the ball has entered in the step from `start`.
    pub(super) fn find_entered_goal(&self, start: Vector) -> Option<Side> {
        goal::find_entered_goal(start, self.ball.position, &self.rules.server)
    }

    pub(super) fn check_boundaries(&mut self, ball_start: Vector) {
        match self.mode {
            PlayMode::TimeOver => return,
            PlayMode::Goal(scorer) => return self.update_goal_pause(scorer),
            _ => {}
        }
        let ball = self.ball.position;
        let defender = areas::get_defending_side(ball);
        let toucher = self.get_last_toucher().map(|id| id.side);
        if self.is_ball_over_goal_line() {
            if self.find_entered_goal(ball_start).is_some()
                && self.referee.touches.indirect == IndirectKickState::No
                && self.ball_catcher.is_none_or(|ball_catcher| ball_catcher.side == defender)
            {
                self.award_goal(defender.get_opponent());
            } else if toucher == Some(defender) {
                let margin = self.rules.server.ckick_margin;
                let x = (pitch::HALF_LENGTH - margin).copysign(ball.x);
                let y = (pitch::HALF_WIDTH - margin) * areas::get_y_sign(ball);
                self.award_at_position(
                    PlayMode::CornerKick(defender.get_opponent()),
                    Vector::new(x, y),
                );
            } else if self.ball_catcher.is_none() {
                self.award_goal_kick(defender);
            }
        } else if self.is_ball_over_touchline() {
            match toucher {
                Some(side) => self.award_at_position(
                    PlayMode::KickIn(side.get_opponent()),
                    pitch::clamp_point(ball, 0.0),
                ),
                None => self.drop_ball(ball),
            }
        }
    }

    fn award_goal(&mut self, side: Side) {
        self.score[side.index()] += 1;
        self.announce_call(RefereeCall::Goal { side, total: self.score[side.index()] });
        let decides = self.rules.server.golden_goal && self.time >= self.get_normal_time();
        self.award_at_position(
            if decides { PlayMode::TimeOver } else { PlayMode::Goal(side) },
            self.ball.position,
        );
    }

    fn update_goal_pause(&mut self, scorer: Side) {
        self.referee.elapsed_cycles += 1;
        if self.referee.elapsed_cycles >= GOAL_PAUSE_STEPS {
            self.award_at_position(PlayMode::KickOff(scorer.get_opponent()), Vector::ZERO);
            self.enforce_kick_off_positions(scorer.get_opponent());
        }
    }
}
