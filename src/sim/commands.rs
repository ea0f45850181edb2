//! Executes a player's commands. Those that touch the ball are in `touches`.

use std::ops::RangeInclusive;

use super::Stadium;
use super::limits::{clamp_between, clamp_coordinates};
use super::touches::TackleArgument;
use crate::geometry::{Angle, Vector};
use crate::protocol::{Command, Percept, Team};
use crate::rules::motion::{Leg, compute_turn_rate};
use crate::rules::{MAX_FOCUS_DISTANCE, PlayMode, PlayerId, Side};

/// The versions of the coach language that have freeform messages.
const FREEFORM_VERSIONS: RangeInclusive<u32> = 7..=8;

/// Whether all of the command's numbers are finite, as the protocol requires.
fn is_finite(command: &Command) -> bool {
    let both = |first: f64, second: f64| first.is_finite() && second.is_finite();
    match *command {
        Command::Dash(Leg { power, direction }) | Command::Kick { power, direction } => {
            both(power, direction)
        }
        Command::DashLegs { left, right } => {
            left.into_iter().chain(right).all(|leg| both(leg.power, leg.direction))
        }
        Command::Turn { moment } | Command::TurnNeck { moment } => moment.is_finite(),
        Command::Tackle { direction, .. } | Command::Catch { direction } => direction.is_finite(),
        Command::Move(point) => both(point.x, point.y),
        Command::ChangeFocus { distance, direction }
        | Command::PointTo(Some((distance, direction))) => both(distance, direction),
        _ => true,
    }
}

fn resolve_side(team: Team, own: Side) -> Side {
    if team == Team::Ours { own } else { own.get_opponent() }
}

impl Stadium {
    /// Executes a player's command and queues any reply.
    pub fn command(&mut self, id: PlayerId, command: &Command) {
        let player = &mut self.players[id.index()];
        if !player.is_present {
            return;
        }
        if !is_finite(command) {
            player.pending_percepts.push(Percept::Error("illegal_command_form".into()));
            return;
        }
        let is_free = !player.has_body_command && !player.is_frozen();
        match *command {
            Command::Dash(leg) if is_free => self.execute_dash(id, [Some(leg); 2]),
            // rcssserver accepts this form even after a kick or a catch, and from a frozen player.
            Command::DashLegs { left, right } if !player.are_legs_used => {
                self.execute_dash(id, [left, right]);
            }
            Command::Turn { moment } if is_free => self.execute_turn(id, moment),
            Command::Kick { power, direction } if is_free => {
                self.execute_kick(id, power, direction)
            }
            Command::Tackle { direction, foul } if is_free => {
                self.execute_tackle(id, TackleArgument::Direction(direction), foul)
            }
            Command::Catch { direction } if is_free => self.execute_catch(id, direction),
            Command::Move(point) if is_free => self.execute_move(id, clamp_coordinates(point)),
            Command::Say(speech) => self.execute_say(id, speech),
            Command::Bye => self.leave(id),
            _ => self.execute_sensor_command(id, command),
        }
    }

    fn execute_dash(&mut self, id: PlayerId, [left, right]: [Option<Leg>; 2]) {
        let player = self.get_player_mut(id);
        player.legs = [player.legs[0].or(left), player.legs[1].or(right)];
        player.has_body_command |= player.is_dashing();
    }

    fn execute_turn(&mut self, id: PlayerId, moment: f64) {
        let server = &self.rules.server;
        let degrees = clamp_between(moment, server.minmoment, server.maxmoment)
            * compute_turn_rate(
                self.get_player(id).motion.velocity.length(),
                self.get_player_type(id),
            );
        let turn = self.rng.sample_turn(id.index(), degrees, server.player_rand);
        let player = self.get_player_mut(id);
        player.next_body = player.body + turn;
        player.counts.turn += 1;
        (player.has_body_command, player.are_legs_used) = (true, true);
    }

    /// `move` is valid before a kick-off, and for a goalie who holds the ball.
    fn execute_move(&mut self, id: PlayerId, point: Vector) {
        let server = &self.rules.server;
        let player = &mut self.players[id.index()];
        let is_before_kick_off = matches!(self.mode, PlayMode::BeforeKickOff | PlayMode::Goal(_));
        if is_before_kick_off {
            let is_in_opponent_half = server.forbid_kick_off_offside && point.x >= -player.size;
            if self.mode == PlayMode::BeforeKickOff && is_in_opponent_half {
                player.pending_percepts.push(Percept::Warning("moving_to_opponent_field".into()));
            }
            player.motion.position = id.side.orient_vector(point);
        } else if !matches!(self.mode, PlayMode::FreeKick(_)) || self.ball_catcher != Some(id) {
            return;
        } else if (0..=player.moves_since_catch).contains(&server.goalie_max_moves) {
            player.pending_percepts.push(Percept::Error("too_many_moves".into()));
        } else {
            player.moves_since_catch += 1;
            player.motion.position = id.side.orient_vector(point);
        }
        player.counts.moves += 1;
        (player.has_body_command, player.are_legs_used) = (true, true);
        if is_before_kick_off {
            self.resolve_collisions();
        }
    }

    /// The commands for the neck, the sensors and the arm, which also work while the player is
    /// frozen.
    fn execute_sensor_command(&mut self, id: PlayerId, command: &Command) {
        if let Command::AttentionTo(target) = *command {
            let target = target.map(|(team, uniform_number)| PlayerId {
                side: resolve_side(team, id.side),
                uniform_number,
            });
            if target.is_none_or(|target| target != id && self.has_joined(target)) {
                let player = self.get_player_mut(id);
                player.attention = target;
                player.counts.attention_to += 1;
            }
            return;
        }
        let server = &self.rules.server;
        let player = &mut self.players[id.index()];
        match *command {
            Command::TurnNeck { moment } if !player.has_turned_neck => {
                let degrees = player.neck.to_degrees()
                    + clamp_between(moment, server.minneckmoment, server.maxneckmoment);
                player.next_neck =
                    clamp_between(degrees, server.minneckang, server.maxneckang).into();
                player.has_turned_neck = true;
                player.counts.turn_neck += 1;
            }
            Command::ChangeView(width) => {
                player.view = width;
                player.counts.change_view += 1;
            }
            Command::ChangeFocus { distance, direction } => {
                player.focus.distance =
                    (player.focus.distance + distance).clamp(0.0, MAX_FOCUS_DISTANCE);
                player.focus.direction += Angle::from_degrees(direction);
                player.counts.change_focus += 1;
            }
            Command::PointTo(target)
                if player.arm.is_none_or(|(_, age)| age >= server.point_to_ban) =>
            {
                player.arm = target.map(|(distance, direction)| {
                    let offset =
                        Vector::from_polar(distance, player.get_head_angle() + direction.into());
                    (player.get_position() + clamp_coordinates(offset), 0)
                });
                player.counts.point_to += 1;
            }
            Command::Ear { on, team: None } => player.listens_to = [on; 2],
            Command::Ear { on, team: Some(team) } => {
                player.listens_to[resolve_side(team, id.side).index()] = on;
            }
            Command::CoachLanguage { min_version, max_version } => {
                player.supports_freeform = min_version <= *FREEFORM_VERSIONS.end()
                    && max_version >= *FREEFORM_VERSIONS.start();
                player
                    .pending_percepts
                    .push(Percept::Ok(format!("clang (ver {min_version} {max_version})")));
            }
            Command::SynchSee => player.pending_percepts.push(Percept::Ok("synch_see".into())),
            Command::GaussianSee => {
                player.has_gaussian_vision = true;
                player.pending_percepts.push(Percept::Ok("gaussian_see".into()));
            }
            Command::Eye(_) | Command::ChangePlayerType { .. } | Command::Freeform(_) => {
                player.pending_percepts.push(Percept::Error("illegal_command_form".into()));
            }
            _ => return,
        }
        // The focus point stays within the view cone, whichever of the two changed.
        let edge = player.view.compute_angle(server) / 2.0;
        player.focus.direction =
            clamp_between(player.focus.direction.to_degrees(), -edge, edge).into();
    }
}
