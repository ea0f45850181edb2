//! Kicks, tackles and catches, which are evaluated when the command is received.

use super::NoisePurpose;
use super::Stadium;
use super::limits::clamp_between;
use super::movement::reflect_vector;
use super::player::Player;
use crate::geometry::{Angle, Vector};
use crate::protocol::PlayerState;
use crate::rules::{PlayMode, PlayerId, touch};

/// The argument of a `tackle` command.
#[derive(Clone, Copy)]
pub(super) enum TackleArgument {
    /// Degrees from the body, from protocol 12.
    Direction(f64),
    /// Power along the body, below protocol 12.
    Power(f64),
}

impl Stadium {
    /// Executes the `tackle` of a client below protocol 12, whose argument is a power.
    pub fn tackle_with_power(&mut self, id: PlayerId, power: f64, foul: bool) {
        let player = self.get_player(id);
        if player.is_present && !player.has_body_command && !player.is_frozen() {
            self.execute_tackle(id, TackleArgument::Power(power), foul);
        }
    }

    pub(super) fn can_kick(&self, player: &Player) -> bool {
        let reach = self.get_player_type(player.id).compute_kickable_area(&self.rules.server);
        player.get_position().distance_squared(self.ball.position) <= reach * reach
    }

    /// The ball relative to a player, with x along `facing`.
    fn get_relative_ball(&self, id: PlayerId, facing: Angle) -> Vector {
        (self.ball.position - self.get_player(id).get_position())
            .to_local_frame(facing.to_unit_vector())
    }

    fn clamp_direction(&self, degrees: f64) -> Angle {
        clamp_between(degrees, self.rules.server.minmoment, self.rules.server.maxmoment).into()
    }

    pub(super) fn execute_kick(&mut self, id: PlayerId, power: f64, direction: f64) {
        let player = self.get_player_mut(id);
        player.has_body_command = true;
        player.set_event(PlayerState::KICK);
        if self.mode.stops_clock() || !self.can_kick(self.get_player(id)) {
            self.get_player_mut(id).set_event(PlayerState::KICK_FAULT);
            self.handle_missed_kick(id);
            return;
        }
        let (server, player_type, body) =
            (&self.rules.server, self.get_player_type(id), self.get_player(id).body);
        let ball = self.get_relative_ball(id, body);
        let power = clamp_between(power, server.minpower, server.maxpower);
        let size = power * touch::compute_kick_rate(ball, server, player_type);
        let noise = touch::compute_kick_noise(
            power,
            ball,
            self.ball.velocity.length(),
            server,
            player_type,
        );
        self.apply_kick(
            id,
            Vector::from_polar(size, body + self.clamp_direction(direction)),
            noise,
            None,
        );
        self.get_player_mut(id).counts.kick += 1;
    }

    pub(super) fn execute_tackle(&mut self, id: PlayerId, argument: TackleArgument, foul: bool) {
        let foul =
            foul && self.iter_team(id.side.get_opponent()).any(|opponent| self.can_kick(opponent));
        let body = self.get_player(id).body;
        let ball = self.get_relative_ball(id, body);
        let probability = touch::compute_tackle_probability(ball, foul, &self.rules.server);
        let reached = self.rng.sample_outcome(NoisePurpose::Tackle, id.index(), probability);
        let player = &mut self.players[id.index()];
        (player.has_body_command, player.are_legs_used) = (true, true);
        player.tackle_cycles = self.rules.server.tackle_cycles.max(0) as u32;
        player.counts.tackle += 1;
        if probability > 0.0 {
            player.set_event(PlayerState::TACKLE);
        }
        if !reached {
            player.set_event(PlayerState::TACKLE_FAULT);
            // A tackle with the ball behind is no attempt to play it.
            if ball.x > 0.0 || self.rules.server.tackle_back_dist > 0.0 {
                self.handle_missed_kick(id);
            }
        } else if !self.mode.stops_clock() || matches!(self.mode, PlayMode::CatchFault(_)) {
            // On rcssserver a tackle ends the pause after a catch fault, and no other pause.
            if foul {
                player.tackle_cycles = 0;
            }
            let server = &self.rules.server;
            let noise = touch::compute_tackle_noise(
                probability,
                self.ball.velocity.length(),
                server,
                self.get_player_type(id),
            );
            let (size, kick_angle, noise) = match argument {
                TackleArgument::Direction(direction) => {
                    let kick_angle = self.clamp_direction(direction);
                    (
                        touch::compute_tackle_acceleration(ball, kick_angle.to_degrees(), server),
                        kick_angle,
                        noise,
                    )
                }
                TackleArgument::Power(power) => {
                    let (back, forward) = (server.max_back_tackle_power, server.max_tackle_power);
                    let power = clamp_between(power, -back, forward);
                    let max_power = if power < 0.0 { back } else { forward };
                    let fraction = power.abs() / max_power.max(f64::MIN_POSITIVE);
                    (touch::scale_tackle_power(power, ball, server), Angle::ZERO, noise * fraction)
                }
            };
            self.apply_kick(id, Vector::from_polar(size, body + kick_angle), noise, Some(foul));
        }
    }

    /// `tackle` is `None` for a kick, and otherwise the tackle's foul flag.
    fn apply_kick(&mut self, id: PlayerId, acceleration: Vector, noise: f64, tackle: Option<bool>) {
        let acceleration = acceleration + self.rng.sample_kick_noise(id.index(), noise);
        self.ball_catcher = None;
        self.ball_acceleration += acceleration;
        self.handle_kick(id, acceleration.length(), tackle);
    }

    pub(super) fn execute_catch(&mut self, id: PlayerId, direction: f64) {
        let server = &self.rules.server;
        let is_ball_in_play =
            self.mode == PlayMode::PlayOn || self.mode.get_penalty_taker().is_some();
        let catch_angle = clamp_between(direction, server.min_catch_angle, server.max_catch_angle);
        let catch_angle = self.get_player(id).body + self.clamp_direction(catch_angle);
        let probability = touch::compute_catch_probability(
            self.get_relative_ball(id, catch_angle),
            server,
            self.get_player_type(id),
        );
        let player = &mut self.players[id.index()];
        player.has_body_command = true;
        player.set_event(PlayerState::CATCH);
        let allowed = player.is_goalie && player.catch_ban == 0 && is_ball_in_play;
        if allowed {
            player.catch_ban = server.catch_ban_cycle.max(0) as u32;
        }
        let Some(probability) = probability.filter(|_| allowed) else {
            player.set_event(PlayerState::CATCH_FAULT);
            return;
        };
        player.counts.catch += 1;
        player.moves_since_catch = 0;
        let held = self.rng.sample_outcome(NoisePurpose::Catch, id.index(), probability);
        if held {
            let offset = self.ball.position - player.get_position();
            let displacement =
                offset.to_unit_vector() * (offset.length() - player.size - server.ball_size);
            player.motion.position += displacement;
            player.motion.velocity = Vector::ZERO;
            player.next_body = displacement.to_angle();
        } else {
            player.set_event(PlayerState::CATCH_FAULT);
            self.ball_acceleration +=
                reflect_vector(self.ball.velocity, catch_angle.to_unit_vector())
                    - self.ball.velocity;
        }
        self.handle_catch(id, held);
    }
}
