//! The penalty shoot-out. The taker starts `pen_dist_x` from the goal line and may dribble.

use super::areas;
use super::fouls::TackleRuling;
use super::state::ShootOut;
use crate::geometry::Vector;
use crate::protocol::RefereeCall;
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side, pitch};
use crate::sim::NoisePurpose;
use crate::sim::Stadium;
use crate::sim::player::Player;

/// Metres from the ball within which the taker must start.
const MAX_TAKER_DISTANCE: f64 = 2.0;
/// The position of the attacking team's goalie, up to mirroring, and its tolerance in metres.
const GOALIE_WAITING_POSITION: Vector = Vector::new(pitch::HALF_LENGTH + 2.0, 25.0);
const GOALIE_WAITING_RADIUS: f64 = 2.0;
/// The tolerance of a goalie's position, and the margin with which one is moved back, in metres.
const GOALIE_TOLERANCE: f64 = 1.5;
/// The initial position of the goalie who changes ends, mirrored to the goal in use.
const GOALIE_ARRIVAL_POSITION: Vector = Vector::new(pitch::HALF_LENGTH - 10.0, 10.0);

fn is_in_circle(player: &Player) -> bool {
    player.get_position().length() <= pitch::SET_PLAY_DISTANCE - player.size
}

impl Stadium {
    pub(super) fn update_shoot_out(&mut self, ball_start: Vector) {
        let server = &self.rules.server;
        if self.referee.shoot_out.is_none()
            && server.penalty_shoot_outs
            && self.mode != PlayMode::BeforeKickOff
            && self.score[0] == self.score[1]
            && self.is_past_extra_time()
        {
            self.start_shoot_out();
        }
        let (Some(side), Some(state)) =
            (self.mode.get_penalty_taker(), self.referee.shoot_out.clone())
        else {
            return;
        };
        if state.is_decided {
            return self.change_mode(PlayMode::TimeOver);
        }
        let server = &self.rules.server;
        let (allowed, live) = match self.mode {
            PlayMode::PenaltySetup(_) => (server.pen_setup_wait, false),
            PlayMode::PenaltyReady(_) => (server.pen_ready_wait, true),
            PlayMode::PenaltyTaken(_) => (server.pen_taken_wait, true),
            _ => (server.pen_before_setup_wait, false),
        };
        let expired = self.referee.elapsed_cycles as i32 >= allowed;
        self.referee.elapsed_cycles += 1;
        if live || (expired && self.mode == PlayMode::PenaltySetup(side)) {
            self.position_for_penalty(side, &state);
        }
        match self.mode {
            PlayMode::PenaltySetup(_) if expired => self.change_mode(PlayMode::PenaltyReady(side)),
            PlayMode::PenaltySetup(_) => {}
            _ if live && expired => self.record_penalty_result(side, false),
            PlayMode::PenaltyTaken(_)
                if self.is_ball_over_goal_line() || self.is_ball_over_touchline() =>
            {
                let scored = self.find_entered_goal(ball_start) == Some(state.goal_side);
                self.stop_ball();
                self.record_penalty_result(side, scored);
            }
            _ if live => {}
            _ if expired => self.set_up_penalty(side.get_opponent(), &state),
            _ => self.stop_ball(),
        }
    }

    fn stop_ball(&mut self) {
        self.place_ball(Motion::at_rest(self.ball.position));
    }

    fn start_shoot_out(&mut self) {
        let [goal_side, first] = [0, 1].map(|toss| {
            Side::BOTH[usize::from(self.rng.sample_outcome(NoisePurpose::Toss, toss, 0.5))]
        });
        let state = ShootOut {
            goal_side,
            taker: None,
            has_kicked: Default::default(),
            scored: [0; 2],
            missed: [0; 2],
            is_decided: false,
        };
        self.announce_call(RefereeCall::PenaltyOnField(goal_side));
        let arrival = state.mirror_to_goal(GOALIE_ARRIVAL_POSITION);
        self.reposition_team(goal_side.get_opponent(), |player| {
            if player.is_goalie { arrival } else { player.get_position() }
        });
        self.set_up_penalty(first, &state);
        self.referee.shoot_out = Some(state);
    }

    fn set_up_penalty(&mut self, side: Side, state: &ShootOut) {
        let position = Vector::new(pitch::HALF_LENGTH - self.rules.server.pen_dist_x, 0.0);
        self.award_at_position(PlayMode::PenaltySetup(side), state.mirror_to_goal(position));
    }

    /// Repositions a team if any of its players is in an illegal position.
    fn position_for_penalty(&mut self, side: Side, state: &ShootOut) {
        let (ball, taken) = (self.ball.position, self.mode == PlayMode::PenaltyTaken(side));
        let into_circle = |player: &Player| {
            player.get_position().clamp_length(pitch::SET_PLAY_DISTANCE - player.size)
        };
        if !self.are_takers_in_position(side, state) {
            let taker = state.taker.or_else(|| self.select_next_taker(side, state));
            self.reposition_team(side, |player| {
                let point = player.get_position();
                if Some(player.id) == taker {
                    if taken {
                        point
                    } else {
                        ball + (point - ball).clamp_length(MAX_TAKER_DISTANCE)
                    }
                } else if player.is_goalie {
                    let centre = Vector::new(
                        GOALIE_WAITING_POSITION.x,
                        GOALIE_WAITING_POSITION.y * areas::get_y_sign(point),
                    );
                    state.mirror_to_goal(centre)
                        + (point - state.mirror_to_goal(centre)).clamp_length(GOALIE_WAITING_RADIUS)
                } else {
                    into_circle(player)
                }
            });
        }
        let front = pitch::HALF_LENGTH - self.rules.server.pen_max_goalie_dist_x;
        self.reposition_team(side.get_opponent(), |player| {
            if !player.is_goalie {
                into_circle(player)
            } else if !taken && state.mirror_to_goal(player.get_position()).x < front {
                state.mirror_to_goal(Vector::new(front + GOALIE_TOLERANCE, 0.0))
            } else {
                player.get_position()
            }
        });
    }

    fn are_takers_in_position(&self, side: Side, state: &ShootOut) -> bool {
        let Some(goalie) = self.iter_team(side).find(|player| player.is_goalie) else {
            return false;
        };
        let setting_up = self.mode == PlayMode::PenaltySetup(side);
        let is_near_ball = |player: &Player| {
            player.get_position().distance(self.ball.position) <= MAX_TAKER_DISTANCE
        };
        let mut players_outside_circle =
            self.iter_team(side).filter(|player| !player.is_goalie && !is_in_circle(player));
        let Some(taker) = players_outside_circle.next() else {
            return !(setting_up && is_near_ball(goalie) && state.has_taken_attempt(goalie.id));
        };
        goalie.get_position().x.abs() >= pitch::HALF_LENGTH - GOALIE_TOLERANCE
            && goalie.get_position().y.abs() >= pitch::PENALTY_AREA_HALF_WIDTH - GOALIE_TOLERANCE
            && players_outside_circle.next().is_none()
            && (!setting_up || (is_near_ball(taker) && !state.has_taken_attempt(taker.id)))
    }

    /// The player nearest to the ball who has not taken an attempt. The goalie is selected last.
    fn select_next_taker(&self, side: Side, state: &ShootOut) -> Option<PlayerId> {
        let gap = |player: &Player| player.get_position().distance_squared(self.ball.position);
        self.iter_team(side)
            .filter(|player| !state.has_taken_attempt(player.id))
            .min_by(|one, other| {
                one.is_goalie.cmp(&other.is_goalie).then(gap(one).total_cmp(&gap(other)))
            })
            .map(|player| player.id)
    }

    pub(super) fn handle_penalty_kick(&mut self, id: PlayerId, tackle: Option<bool>) {
        let (Some(side), Some(state)) =
            (self.mode.get_penalty_taker(), self.referee.shoot_out.clone())
        else {
            return;
        };
        let ready = self.mode == PlayMode::PenaltyReady(side);
        if matches!(self.mode, PlayMode::PenaltyMiss(_) | PlayMode::PenaltyScore(_)) {
            if tackle.is_none() {
                self.stop_ball();
            }
            return;
        }
        if tackle.is_some_and(|intended| self.classify_tackle(id, intended) != TackleRuling::Fair) {
            return self.call_penalty_foul(id.side, side);
        }
        // After the taker's kick, rcssserver treats any other player's kick as a foul by the
        // attacking side.
        let offender = if self.mode == PlayMode::PenaltySetup(side) {
            Some(id.side)
        } else if (ready && id.side == side && state.has_taken_attempt(id))
            || state.taker.is_some_and(|taker| taker.side == side && taker != id)
        {
            Some(side)
        } else {
            (id.side != side && !self.get_player(id).is_goalie).then_some(id.side)
        };
        if let Some(offender) = offender {
            self.call_penalty_foul(offender, side);
            return self.stop_ball();
        }
        let Some(state) = &mut self.referee.shoot_out else { return };
        state.taker = Some(id);
        if ready {
            let has_kicked = &mut state.has_kicked[side.index()];
            has_kicked[id.uniform_number.index()] = true;
            if has_kicked.iter().all(|&had| had) {
                has_kicked.fill(false);
            }
            self.change_mode(PlayMode::PenaltyTaken(side));
        }
    }

    pub(super) fn handle_penalty_catch(&mut self, goalie: PlayerId) {
        let goal_side = self.referee.shoot_out.as_ref().map(|state| state.goal_side);
        let in_area = goal_side.is_some_and(|goal_side| self.is_ball_in_penalty_area(goal_side));
        match self.mode {
            PlayMode::PenaltyTaken(side) if goalie.side != side && in_area => {
                self.record_penalty_result(side, false);
            }
            PlayMode::PenaltyTaken(side) | PlayMode::PenaltyReady(side) => {
                self.call_penalty_foul(goalie.side, side);
            }
            _ => {}
        }
        self.stop_ball();
    }

    /// Decides the attempt by `side` against `offender`.
    fn call_penalty_foul(&mut self, offender: Side, side: Side) {
        self.announce_call(RefereeCall::PenaltyFoul(offender));
        self.record_penalty_result(side, offender != side);
    }

    fn record_penalty_result(&mut self, side: Side, scored: bool) {
        self.change_mode(if scored {
            PlayMode::PenaltyScore(side)
        } else {
            PlayMode::PenaltyMiss(side)
        });
        let Some(state) = &mut self.referee.shoot_out else { return };
        state.taker = None;
        let counts = if scored { &mut state.scored } else { &mut state.missed };
        counts[side.index()] += 1;
        let server = &self.rules.server;
        let regular = server.pen_nr_kicks.max(0) as u32;
        let rounds = regular.saturating_add(server.pen_max_extra_kicks.max(0) as u32);
        let taken = [0, 1].map(|team| state.scored[team] + state.missed[team]);
        // After the regular rounds, each team takes only the attempt that completes the current
        // round.
        let required_attempts = regular.max(taken[0]).max(taken[1]);
        let winner = Side::BOTH.into_iter().find(|team| {
            let opponent = team.get_opponent().index();
            state.scored[team.index()]
                > state.scored[opponent] + required_attempts - taken[opponent]
        });
        if winner.is_some() || taken[side.index()] > rounds {
            state.is_decided = true;
            self.announce_call(RefereeCall::PenaltyWinner(winner));
            // The server ends a win by the right team in the regular rounds a step sooner.
            if winner == Some(Side::Right) && required_attempts == regular {
                self.change_mode(PlayMode::TimeOver);
            }
        }
    }
}
