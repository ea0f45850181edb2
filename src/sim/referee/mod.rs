//! The referee. Each rule has its own file; this one defines the order in which they are applied.

mod areas;
mod boundaries;
mod catches;
mod clock;
mod fouls;
mod illegal_defense;
mod offside;
mod placement;
mod set_plays;
mod shoot_out;
mod state;

pub(super) use state::Referee;

use super::Stadium;
use crate::geometry::Vector;
use crate::protocol::RefereeCall;
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side, free_kick};

/// The duration of the stopped clock after an offense.
const OFFENSE_PAUSE_STEPS: u32 = 31;
/// The number of final steps of that pause in which offenders are moved away from the ball.
const CLEARING_STEPS: u32 = 6;

impl Stadium {
    /// Applies all rules after a step in which the ball started at `ball_start`.
    pub(super) fn run_referee(&mut self, ball_start: Vector) {
        if self.referee.is_disabled {
            return;
        }
        self.check_clock();
        self.check_stuck_ball();
        if self.mode.get_penalty_taker().is_none() {
            // A free kick for offside is enforced from its first step, others from their second.
            let offside = matches!(self.mode, PlayMode::Offside(_));
            if offside {
                self.update_offense_pause();
            }
            self.enforce_set_play();
            if !offside {
                self.update_offense_pause();
            }
            self.check_boundaries(ball_start);
            self.check_ball_catcher();
            self.check_illegal_defense();
        }
        self.referee.kick_history.next_cycle();
        self.update_shoot_out(ball_start);
    }

    /// Handles a kick or tackle with an acceleration of magnitude `strength`. `tackle` is `None`
    /// for a kick, and otherwise the tackle's foul flag.
    pub(super) fn handle_kick(&mut self, id: PlayerId, strength: f64, tackle: Option<bool>) {
        if self.referee.is_disabled {
            return;
        }
        if self.mode.get_penalty_taker().is_some() {
            return self.handle_penalty_kick(id, tackle);
        }
        self.check_offside(id, strength);
        self.handle_set_play_kick(id);
        self.record_touch(id, strength);
        self.referee.kick_history.record_kick(id, self.time);
        self.referee.illegal_defense.record_kick(id.side, self.time);
        if let Some(intended) = tackle {
            self.check_foul(id, intended);
        }
    }

    /// Handles a collision with the ball, or a catch.
    pub(super) fn handle_touch(&mut self, id: PlayerId) {
        if self.referee.is_disabled || self.mode.get_penalty_taker().is_some() {
            return;
        }
        self.check_offside(id, 0.0);
        self.handle_set_play_touch(id);
        self.record_touch(id, 0.0);
        self.referee.kick_history.record_touch(id.side);
    }

    /// Changes and announces the mode, and resets the state that belongs to the previous one.
    pub(super) fn change_mode(&mut self, mode: PlayMode) {
        self.mode = mode;
        self.referee.elapsed_cycles = 0;
        if mode == PlayMode::PlayOn {
            self.referee.play_on_since = self.time;
        } else {
            self.referee.offside.clear_marks();
            self.referee.set_play.clear_taker();
            self.referee.touches.handle_stoppage(mode);
            self.referee.kick_history.clear_kickers();
        }
        if mode.get_offender().is_some() {
            self.ball_catcher = None;
        }
        if !self.referee.is_disabled {
            if let Some(taker) = mode.get_set_play_taker() {
                self.clear_from_ball(Some(taker.get_opponent()));
            } else if mode == PlayMode::DropBall {
                self.clear_from_ball(None);
            }
        }
        if !matches!(mode, PlayMode::Goal(_)) {
            self.announce_call(RefereeCall::Mode(mode));
        }
    }

    /// Puts the ball at rest at `position` and changes to `mode`.
    fn award_at_position(&mut self, mode: PlayMode, position: Vector) {
        self.place_ball(Motion::at_rest(position));
        self.change_mode(mode);
    }

    fn update_offense_pause(&mut self) {
        let Some(offender) = self.mode.get_offender() else { return };
        self.referee.elapsed_cycles += 1;
        if self.referee.elapsed_cycles > OFFENSE_PAUSE_STEPS - CLEARING_STEPS {
            self.clear_from_ball(Some(offender));
        }
        if let PlayMode::Offside(_) = self.mode {
            self.move_offenders_onside(offender);
        }
        if self.referee.elapsed_cycles >= OFFENSE_PAUSE_STEPS {
            self.change_mode(if self.is_offense_indirect() {
                PlayMode::IndirectFreeKick(offender.get_opponent())
            } else {
                PlayMode::FreeKick(offender.get_opponent())
            });
        }
    }

    fn is_offense_indirect(&self) -> bool {
        let offender = self.mode.get_offender();
        offender.is_some_and(|side| {
            free_kick::is_indirect(self.mode, self.is_ball_in_penalty_area(side))
        })
    }

    /// Whether any part of the ball is in the penalty area of `defender`.
    fn is_ball_in_penalty_area(&self, defender: Side) -> bool {
        areas::get_penalty_area(defender)
            .expand_by(self.rules.server.ball_size)
            .contains(self.ball.position)
    }
}
