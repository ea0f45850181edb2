//! Updates the world model from each kind of percept.

use std::sync::Arc;

use super::lanes::IndexSet;
use super::model::{AnnouncedPass, WorldModel};
use super::observer::{MAX_OBSERVED_PLAYER_COUNT, MeasurementBatch, Observer};
use super::self_state::SentCommands;
use super::team_tracks::{TeamObservation, TeamTracks};
use super::track::PlayerTrack;
use crate::geometry::Vector;
use crate::protocol::{
    AudioMessage, BodySense, Card, Command, Percept, RefereeCall, Team, VisualObservation,
};
use crate::rules::motion::{COLLISION_VELOCITY_FACTOR, Motion};
use crate::rules::{PlayMode, Side, UniformNumber, pitch, touch};
use crate::tactics::{Message, OpponentTypes, PlayerObservation};

/// The variance of the acceleration from another player near the ball, in (m per cycle)².
const UNKNOWN_KICK_VARIANCE: f64 = 0.5;
/// The maximum noise of this player's own kick, squared, divided by the variance assumed for it.
const KICK_NOISE_VARIANCE_RATIO: f64 = 4.0;
/// The distance from the ball within which another player may kick it, including a margin for
/// observation error, in metres.
const POSSIBLE_KICK_DISTANCE: f64 = 1.4;
/// The distance from the ball's previous position within which a player may have touched it, in
/// metres.
const KICKER_SEARCH_RADIUS: f64 = 2.5;
/// The variance of the ball's position after a collision with this player, in m².
const COLLISION_VARIANCE: f64 = 0.1;
/// The variance of the ball's position after the referee has placed it, in m².
const SET_PLAY_VARIANCE: f64 = 25.0;
/// The age at which a pass announcement expires, in cycles.
const MAX_ANNOUNCEMENT_AGE: u32 = 30;
/// The maximum mismatch at which a player of unknown team matches an opponent first.
const OPPONENT_MAX_MISMATCH: f64 = 0.5;
/// The maximum mismatch at which a player of unknown team matches a teammate.
const TEAMMATE_MAX_MISMATCH: f64 = 0.8;
/// The position error of the ball that is allowed for when expecting to observe it, in metres.
const BALL_ERROR_RADIUS: f64 = 1.5;
/// The age up to which a ball that is missing from the view cone is not yet lost, in cycles.
const MAX_MISSED_BALL_AGE: u32 = 2;

impl WorldModel {
    /// Updates the model with `percept`.
    pub fn apply_percept(&mut self, percept: &Percept) {
        match percept {
            &Percept::Joined { side, uniform_number, mode } => {
                (self.side, self.frame_side, self.referee.mode) = (side, side, mode);
                self.uniform_number = uniform_number.unwrap_or(self.uniform_number);
                self.apply_goalie_declaration();
            }
            &Percept::TypeChange { uniform_number, type_id } => {
                let team =
                    if type_id.is_some() { &mut self.our_team } else { &mut self.their_team };
                team[uniform_number].type_id = type_id;
                self.update_player_type();
            }
            Percept::ServerParams(_) | Percept::PlayerParams(_) | Percept::PlayerType(_) => {
                percept.apply_parameters(Arc::make_mut(&mut self.rules));
                self.update_player_type();
            }
            Percept::Body(body_sense) => {
                self.predict_missed_cycles(body_sense.time.saturating_sub(1));
                self.begin_cycle(body_sense);
            }
            Percept::Visual(observation) => {
                self.predict_missed_cycles(observation.time);
                self.apply_visual_observation(observation);
            }
            Percept::Hear { time, message } => {
                // Only players' messages arrive after the cycle's `sense_body`.
                if matches!(message, AudioMessage::Teammate { .. }) {
                    self.predict_missed_cycles(*time);
                }
                self.apply_aural_message(message);
            }
            _ => {}
        }
    }

    fn update_player_type(&mut self) {
        self.me.player_type =
            self.our_team[self.uniform_number].get_player_type(&self.rules).clone();
    }

    pub(super) fn begin_cycle(&mut self, body_sense: &BodySense) {
        if body_sense.time > self.me.body_sense.time {
            self.infer_missed_set_play(body_sense.time);
        }
        let no_commands = SentCommands::without_commands(self.me.neck);
        let sent_commands = std::mem::replace(&mut self.sent_commands, no_commands);
        let body_command = &sent_commands.body_command;
        let server = &self.rules.server;
        let (mut acceleration, mut acceleration_variance) = (Vector::ZERO, 0.0);
        if let Command::Kick { power, .. } = *body_command
            && body_sense.counts.kick != self.me.body_sense.counts.kick
        {
            let ball_offset = self.me.to_body_frame(self.ball.get_position());
            let ball_speed = self.ball.motion.velocity.length();
            let noise = touch::compute_kick_noise(
                power,
                ball_offset,
                ball_speed,
                server,
                &self.me.player_type,
            );
            acceleration = self.predict_ball_acceleration(body_command);
            acceleration_variance = noise.powi(2) / KICK_NOISE_VARIANCE_RATIO;
            self.last_kicker_team = Some(Team::Ours);
            self.announced_pass = None;
        }
        if self.is_other_player_near_ball() || matches!(body_command, Command::Tackle { .. }) {
            acceleration_variance += UNKNOWN_KICK_VARIANCE;
        }
        self.me.apply_body_sense(body_sense, &sent_commands, server);
        self.ball.advance_cycle(acceleration, acceleration_variance, server);
        if body_sense.collisions.ball {
            let normal = (self.ball.get_position() - self.me.get_position()).to_unit_vector();
            let position = self.me.get_position()
                + normal * (self.me.player_type.player_size + server.ball_size);
            let velocity = self.ball.motion.velocity * COLLISION_VELOCITY_FACTOR;
            self.ball.reset_estimate(Motion { position, velocity }, COLLISION_VARIANCE);
        }
        self.our_team.advance_cycle();
        self.their_team.advance_cycle();
        self.direction_ages.advance_cycle();
        self.cycle += 1;
        self.visual_age += 1;
        self.referee.mode_age += 1;
        self.announced_pass = self
            .announced_pass
            .filter(|pass| pass.age < MAX_ANNOUNCEMENT_AGE)
            .map(|pass| AnnouncedPass { age: pass.age + 1, ..pass });
    }

    fn is_other_player_near_ball(&self) -> bool {
        let is_near_ball = |track: &PlayerTrack| {
            track.get_position().distance_squared(self.ball.get_position())
                < POSSIBLE_KICK_DISTANCE.powi(2)
                && track.is_known()
        };
        let mut teammates = UniformNumber::all().zip(&self.our_team.tracks);
        self.their_team.tracks.iter().any(is_near_ball)
            || teammates.any(|(number, track)| is_near_ball(track) && number != self.uniform_number)
    }

    fn apply_visual_observation(&mut self, observation: &VisualObservation) {
        self.visual_age = 0;
        let focus = self.me.compute_focus_offset();
        self.me.apply_landmarks(observation, focus, self.frame_side);
        let server = &self.rules.server;
        let observer = Observer::from_self_state(&self.me, focus, server);
        self.direction_ages
            .record_view(observer.face_direction, self.me.body_sense.view.compute_angle(server));
        self.update_players(observation, &observer);
        self.update_ball(observation, &observer);
        self.infer_last_kicker();
    }

    fn update_players(&mut self, observation: &VisualObservation, observer: &Observer) {
        let (rules, own_number) = (&*self.rules, Some(self.uniform_number));
        let players = &observation.players[..];
        let mut measurements = MeasurementBatch::default();
        measurements.measure_players(observer, players);
        let [mut ours, mut theirs, mut unknown, mut detailed] = [IndexSet::default(); 4];
        for (index, player) in players.iter().enumerate().take(MAX_OBSERVED_PLAYER_COUNT) {
            ours.insert_if(index, player.team == Some(Team::Ours));
            theirs.insert_if(index, player.team == Some(Team::Theirs));
            unknown.insert_if(index, player.team.is_none());
            detailed.insert_if(index, player.detail.is_some());
        }
        let select_team = |members: IndexSet| TeamObservation {
            players,
            measurements: &measurements,
            identified: members.intersect(detailed),
            unidentified: members.subtract(detailed),
        };
        self.our_team.apply_observation(&select_team(ours), own_number, observer, rules);
        self.their_team.apply_observation(&select_team(theirs), None, observer, rules);
        for measurement in unknown.map(|index| measurements.get_measurement(index)) {
            // Without a close match in either team, assuming an opponent is the safer error.
            let _ = self.their_team.try_associate(&measurement, None, OPPONENT_MAX_MISMATCH)
                || self.our_team.try_associate(&measurement, own_number, TEAMMATE_MAX_MISMATCH)
                || self.their_team.try_associate(&measurement, None, f64::INFINITY);
        }
    }

    fn update_ball(&mut self, observation: &VisualObservation, observer: &Observer) {
        let (server, predicted) = (&self.rules.server, self.ball.get_position());
        if let Some(ball) = &observation.ball {
            self.ball.apply_observation(ball, observer, server.ball_decay);
        } else if self.ball.age > 0 {
            let is_within_visible_distance = predicted.distance(observer.motion.position)
                < server.visible_distance - BALL_ERROR_RADIUS;
            if is_within_visible_distance
                || (self.ball.age > MAX_MISSED_BALL_AGE
                    && observer.is_in_view(predicted, BALL_ERROR_RADIUS))
            {
                self.ball.mark_lost();
            }
        }
        self.ball.motion.velocity = self.ball.motion.velocity.clamp_length(server.ball_speed_max);
        self.infer_missed_play_on();
        if !matches!(
            self.referee.mode,
            PlayMode::PlayOn | PlayMode::GoalKick(_) | PlayMode::PenaltyTaken(_)
        ) {
            self.ball.motion.velocity = Vector::ZERO;
        }
    }

    /// Determines which team touched the ball in the previous cycle, if one did.
    fn infer_last_kicker(&mut self) {
        let origin = self.ball.get_position()
            - self.ball.motion.velocity / self.get_server_params().ball_decay;
        let has_observed_kicker = |team: &TeamTracks| {
            team.tracks.iter().any(|track| {
                track.touched_ball
                    && track.is_known()
                    && track.get_position().distance(origin) < KICKER_SEARCH_RADIUS
            })
        };
        if has_observed_kicker(&self.their_team) {
            self.last_kicker_team = Some(Team::Theirs);
        } else if has_observed_kicker(&self.our_team) {
            self.last_kicker_team = Some(Team::Ours);
        } else if self.ball.was_deflected {
            let max_distance =
                self.their_team.compute_nearest_distance(origin).min(KICKER_SEARCH_RADIUS);
            let is_teammate = self.our_team.compute_nearest_distance(origin) < max_distance;
            self.last_kicker_team = Some(if is_teammate { Team::Ours } else { Team::Theirs });
        }
        if self.ball.was_deflected {
            // The deflection within a cycle of an announcement is the pass itself.
            self.announced_pass = self.announced_pass.filter(|pass| pass.age <= 1);
        }
    }

    fn apply_aural_message(&mut self, message: &AudioMessage) {
        match message {
            AudioMessage::Referee(call) => self.apply_referee_call(call),
            AudioMessage::Teammate { uniform_number: sender, speech: text, .. }
                if self.referee.shootout_goal.is_none() =>
            {
                if let Some(message) = Message::from_speech(text) {
                    self.apply_teammate_message(*sender, &message);
                }
            }
            AudioMessage::Coach { side, text } if *side == self.side => {
                if let Some(OpponentTypes(type_ids)) = OpponentTypes::from_text(text) {
                    for (track, type_id) in self.their_team.tracks.iter_mut().zip(type_ids) {
                        track.type_id = type_id;
                    }
                }
            }
            _ => {}
        }
    }

    fn apply_teammate_message(&mut self, sender: UniformNumber, message: &Message) {
        let decay = self.get_server_params().ball_decay;
        match *message {
            Message::Pass { receiver, ball, target, next_receiver }
            | Message::PassComing { receiver, ball, target, next_receiver } => {
                let is_kicked = matches!(message, Message::Pass { .. });
                self.ball.apply_report(ball, decay);
                self.our_team.apply_report(sender, ball.position - ball.velocity / decay, 1);
                self.announced_pass = Some(AnnouncedPass {
                    passer: sender,
                    receiver,
                    target,
                    next_receiver,
                    is_kicked,
                    age: 0,
                });
                self.last_kicker_team = Some(Team::Ours);
            }
            Message::Ball { ball, player } => {
                self.ball.apply_report(ball, decay);
                self.infer_missed_play_on();
                self.apply_player_report(&player);
            }
            Message::Players(players) => {
                players.iter().for_each(|player| self.apply_player_report(player));
            }
        }
    }

    fn apply_player_report(&mut self, report: &PlayerObservation) {
        let team =
            if report.team == Team::Ours { &mut self.our_team } else { &mut self.their_team };
        team.apply_report(report.uniform_number, report.position, report.age + 1);
    }

    fn apply_referee_call(&mut self, call: &RefereeCall) {
        self.referee.apply_call(call);
        match *call {
            RefereeCall::Card { card: Card::Red, player } => {
                let team = if player.side == self.side {
                    &mut self.our_team
                } else {
                    &mut self.their_team
                };
                team[player.uniform_number].sent_off = true;
            }
            RefereeCall::Mode(PlayMode::PlayOn) => {}
            RefereeCall::Mode(_) | RefereeCall::Goal { .. } => self.begin_stoppage(),
            _ => {}
        }
    }

    /// Resets the state of play at the start of a play mode other than `play_on`.
    fn begin_stoppage(&mut self) {
        (self.announced_pass, self.last_kicker_team) = (None, None);
        if let (PlayMode::PenaltySetup(taker), Some(goal)) =
            (self.referee.mode, self.referee.shootout_goal)
        {
            // Both teams shoot at one goal. It is at +x for the taker's team and -x for the other.
            self.set_frame_side(if taker == self.side { goal.get_opponent() } else { goal });
        }
        let ball = self.ball.get_position();
        let in_ball_quadrant = |x: f64, y: f64| Vector::new(x.copysign(ball.x), y.copysign(ball.y));
        let margin = self.get_server_params().ckick_margin;
        let position = match self.referee.mode {
            PlayMode::PenaltyTaken(_) => return,
            PlayMode::BeforeKickOff | PlayMode::KickOff(_) | PlayMode::Goal(_) => Vector::ZERO,
            PlayMode::GoalKick(_) => {
                in_ball_quadrant(pitch::GOAL_AREA_X, pitch::GOAL_AREA_HALF_WIDTH)
            }
            PlayMode::CornerKick(_) => {
                in_ball_quadrant(pitch::HALF_LENGTH - margin, pitch::HALF_WIDTH - margin)
            }
            PlayMode::PenaltySetup(taker) => {
                let penalty_mark =
                    Vector::new(pitch::HALF_LENGTH - self.get_server_params().pen_dist_x, 0.0);
                if taker == self.side { penalty_mark } else { -penalty_mark }
            }
            _ => pitch::clamp_point(ball, 0.0),
        };
        self.ball.reset_estimate(Motion::at_rest(position), SET_PLAY_VARIANCE);
    }

    fn set_frame_side(&mut self, frame_side: Side) {
        if frame_side != self.frame_side {
            self.frame_side = frame_side;
            self.me.flip_frame();
            for track in self.our_team.tracks.iter_mut().chain(&mut self.their_team.tracks) {
                track.motion = Motion::at_rest(-track.get_position());
                track.heading = -track.heading;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join_as(world: &mut WorldModel, index: usize) {
        let uniform_number = Some(UniformNumber::from_index(index));
        let mode = PlayMode::PlayOn;
        world.apply_percept(&Percept::Joined { side: Side::Left, uniform_number, mode });
    }

    #[test]
    fn goalie_declaration_overrides_the_uniform_number() {
        for (index, declaration, expected) in [
            (0, None, true),
            (1, None, false),
            (0, Some(false), false),
            (1, Some(false), false),
            (1, Some(true), true),
        ] {
            let mut world = WorldModel::default();
            declaration.into_iter().for_each(|is_goalie| world.declare_goalie(is_goalie));
            join_as(&mut world, index);
            assert_eq!(world.is_goalie(), expected, "index {index}, declared {declaration:?}");
        }
    }

    #[test]
    fn corner_kick_moves_the_ball_to_the_nearest_corner() {
        let mut world = WorldModel::default();
        world.ball.motion.position = Vector::new(53.0, -12.0);
        world.apply_referee_call(&RefereeCall::Mode(PlayMode::CornerKick(Side::Left)));
        assert_eq!(world.ball.motion, Motion::at_rest(Vector::new(51.5, -33.0)));
    }

    #[test]
    fn missed_body_senses_are_predicted_for_at_most_5_cycles() {
        for (time, expected_cycles) in [(1, 1), (6, 6), (7, 1)] {
            let mut world = WorldModel::default();
            join_as(&mut world, 1);
            world.apply_percept(&Percept::Body(BodySense { time, ..BodySense::default() }));
            assert_eq!(world.cycle, expected_cycles, "time {time}");
        }
    }
}
