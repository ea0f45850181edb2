//! Kick-offs, kick-ins, corners, goal kicks, free kicks and dropped balls, until play is on again.

use super::areas;
use super::state::StuckBall;
use crate::geometry::Vector;
use crate::protocol::PlayerState;
use crate::rules::{PlayMode, PlayerId, Side};
use crate::sim::Stadium;
use crate::sim::limits::clamp_coordinates;

impl Stadium {
    /// Drops the ball at `point`, or at the corner of a penalty area that contains it, and resumes
    /// play.
    pub fn drop_ball(&mut self, point: Vector) {
        let point = clamp_coordinates(point);
        self.award_at_position(
            PlayMode::DropBall,
            areas::move_out_of_penalty_area(areas::get_defending_side(point), point),
        );
        self.clamp_players_to_bounds();
        self.change_mode(PlayMode::PlayOn);
    }

    pub(super) fn award_goal_kick(&mut self, taker: Side) {
        self.award_at_position(
            PlayMode::GoalKick(taker),
            areas::get_goal_area(taker).get_front_corner(self.ball.position),
        );
    }

    pub(super) fn check_stuck_ball(&mut self) {
        let (server, ball, stuck) =
            (&self.rules.server, self.ball.position, &mut self.referee.stuck);
        let is_stuck = self.mode == PlayMode::PlayOn
            && server.ball_stuck_area > 0.0
            && ball.distance(stuck.position) <= server.ball_stuck_area;
        stuck.cycles += 1;
        let is_timed_out = is_stuck && stuck.cycles == server.drop_ball_time;
        if !is_stuck || is_timed_out {
            *stuck = StuckBall { position: ball, cycles: 0 };
        }
        if is_timed_out {
            self.drop_ball(ball);
        }
    }

    /// Enforces the players' positions, and ends a set play that is taken or has timed out.
    pub(super) fn enforce_set_play(&mut self) {
        let mode = self.mode;
        let kick_off_side = match mode {
            PlayMode::BackPass(_) | PlayMode::CatchFault(_) | PlayMode::FreeKickFault(_) => return,
            PlayMode::BeforeKickOff => Some(self.get_kick_off_side()),
            PlayMode::KickOff(taker) => Some(taker),
            _ => None,
        };
        let server = &self.rules.server;
        if let Some(taker) =
            kick_off_side.filter(|_| server.use_offside && server.forbid_kick_off_offside)
        {
            self.enforce_kick_off_positions(taker);
        }
        if let PlayMode::GoalKick(taker) = mode {
            self.clear_penalty_area(taker);
        }
        self.clamp_players_to_bounds();
        let taken = match mode {
            PlayMode::GoalKick(_) => {
                !Side::BOTH.iter().any(|&side| self.is_ball_in_penalty_area(side))
            }
            _ => {
                (mode.get_set_play_taker().is_some() || mode.is_trainer_only())
                    && self.ball.velocity != Vector::ZERO
            }
        };
        if taken {
            self.change_mode(PlayMode::PlayOn);
        }
        let cleared_side = match mode {
            PlayMode::GoalKick(_) => None,
            PlayMode::Goal(scorer) => Some(scorer),
            _ => mode.get_set_play_taker().or(kick_off_side).map(Side::get_opponent),
        };
        if cleared_side.is_some() {
            self.clear_from_ball(cleared_side);
        }
        if self.mode.get_set_play_taker().is_some() {
            self.referee.elapsed_cycles += 1;
            if self.referee.elapsed_cycles as i32 == self.rules.server.drop_ball_time {
                self.drop_ball(self.ball.position);
            }
        }
    }

    pub(super) fn handle_set_play_kick(&mut self, id: PlayerId) {
        let mode = self.mode;
        if matches!(mode, PlayMode::PlayOn | PlayMode::GoalKick(_)) {
            self.handle_set_play_touch(id);
        }
        if (mode.get_set_play_taker().is_some() || matches!(mode, PlayMode::CatchFault(_)))
            && !self.is_goal_kick_opponent(id)
        {
            self.referee.set_play.taker = Some((id, self.get_player(id).counts.dash));
            // A goal kick lasts until the ball has left the area.
            if !matches!(mode, PlayMode::GoalKick(_)) {
                self.change_mode(PlayMode::PlayOn);
            }
        }
    }

    /// The taker may touch the ball again only as long as it has not dashed.
    pub(super) fn handle_set_play_touch(&mut self, id: PlayerId) {
        if self.is_goal_kick_opponent(id) {
            return self.award_goal_kick(id.side.get_opponent());
        }
        match self.referee.set_play.taker {
            Some((taker, dashes)) if taker == id && self.rules.server.free_kick_faults => {
                if self.get_player(id).counts.dash > dashes {
                    self.get_player_mut(id).set_event(PlayerState::FREE_KICK_FAULT);
                    let position = areas::move_out_of_penalty_area(id.side, self.ball.position);
                    self.award_at_position(PlayMode::FreeKickFault(id.side), position);
                }
            }
            _ => self.referee.set_play.clear_taker(),
        }
    }

    fn is_goal_kick_opponent(&self, id: PlayerId) -> bool {
        self.mode == PlayMode::GoalKick(id.side.get_opponent())
    }
}
