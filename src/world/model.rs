//! The world model, and the quantities derived from it in each cycle.

use std::sync::Arc;

use super::ball::BallState;
use super::directions::DirectionObservationAges;
use super::intercept_table::{InterceptTable, MAX_KICKABLE_AGE};
use super::reach::ReachModelBatch;
use super::referee::RefereeState;
use super::self_state::{SelfState, SentCommands};
use super::team_tracks::TeamTracks;
use super::track::PlayerTrack;
use crate::geometry::{Angle, Vector};
use crate::protocol::{Command, Team};
use crate::rules::motion::Motion;
use crate::rules::{Rules, ServerParams, Side, UniformNumber, offside, touch};

/// The allowance for observation error at the edge of the kickable area, in metres.
const KICKABLE_MARGIN: f64 = 0.02;
/// The distance from the ball within which the intercept table is computed in every cycle, in metres.
const MIN_TABLE_REUSE_DISTANCE: f64 = 15.0;
/// The cycles by which a player must trail a teammate to the ball to reuse its intercept table.
const MIN_TABLE_REUSE_DEFICIT: f64 = 4.0;
/// The move of the ball's predicted rest position that invalidates the table, in metres. It
/// corresponds to a change of velocity of 0.24 m per cycle.
const MAX_REST_POSITION_CHANGE: f64 = 4.0;

/// The circumstances in which the intercept table was last computed.
#[derive(Clone, Copy, Debug)]
struct TableSource {
    cycle: u32,
    /// The position at which the ball was predicted to come to rest.
    ball_rest_position: Vector,
}

/// A pass that a teammate has announced with `say`.
#[derive(Clone, Copy, Debug)]
pub struct AnnouncedPass {
    /// The teammate that announced the pass.
    pub passer: UniformNumber,
    /// The intended receiver.
    pub receiver: UniformNumber,
    /// The intended point of reception.
    pub target: Vector,
    /// The teammate to which the receiver is expected to pass next.
    pub next_receiver: Option<UniformNumber>,
    /// False while the passer is still taking a first touch.
    pub is_kicked: bool,
    /// Cycles since the announcement.
    pub age: u32,
}

/// One player's estimate of the state of the match.
#[derive(Clone, Debug)]
pub struct WorldModel {
    /// The server's parameters and player types.
    pub rules: Arc<Rules>,
    /// The side of this player's team.
    pub side: Side,
    /// This player's uniform number.
    pub uniform_number: UniformNumber,
    /// Cycles since the player connected, including those with a stopped clock.
    pub cycle: u32,
    /// Cycles since the last visual observation.
    pub visual_age: u32,
    /// The play mode and the score.
    pub referee: RefereeState,
    /// This player's own state.
    pub me: SelfState,
    /// The estimate of the ball.
    pub ball: BallState,
    /// This player's team, including the player itself.
    pub our_team: TeamTracks,
    /// The opposing team.
    pub their_team: TeamTracks,
    /// The observation age of each direction.
    pub direction_ages: DirectionObservationAges,
    /// Who can reach the ball first.
    pub intercept_table: InterceptTable,
    /// The team that most likely kicked the ball last.
    pub last_kicker_team: Option<Team>,
    /// The most recent pass announcement that is still valid.
    pub announced_pass: Option<AnnouncedPass>,
    /// The side whose coordinate frame is in use. It differs from `side` only in a shoot-out.
    pub(super) frame_side: Side,
    pub(super) sent_commands: SentCommands,
    /// Whether this player connected as the goalie, if that was declared.
    declared_goalie: Option<bool>,
    table_source: Option<TableSource>,
}

impl Default for WorldModel {
    fn default() -> Self {
        Self {
            rules: Arc::default(),
            side: Side::Left,
            uniform_number: UniformNumber::FIRST,
            cycle: 0,
            visual_age: 0,
            referee: RefereeState::default(),
            me: SelfState::default(),
            ball: BallState::default(),
            our_team: TeamTracks::default(),
            their_team: TeamTracks::default(),
            direction_ages: DirectionObservationAges::default(),
            intercept_table: InterceptTable::default(),
            last_kicker_team: None,
            announced_pass: None,
            frame_side: Side::Left,
            sent_commands: SentCommands::without_commands(Angle::ZERO),
            declared_goalie: None,
            table_source: None,
        }
    }
}

impl WorldModel {
    /// The server's parameters.
    pub fn get_server_params(&self) -> &ServerParams {
        &self.rules.server
    }

    /// Whether this player is its team's goalie.
    pub fn is_goalie(&self) -> bool {
        self.uniform_number == self.our_team.goalie
    }

    /// Records whether this player connects as the goalie, which no percept tells it. Without
    /// this call, uniform number 1 is the goalie until another one is observed.
    pub fn declare_goalie(&mut self, is_goalie: bool) {
        self.declared_goalie = Some(is_goalie);
        self.apply_goalie_declaration();
    }

    /// Makes the team's goalie consistent with the declaration and this player's uniform number.
    pub(super) fn apply_goalie_declaration(&mut self) {
        let goalie = match self.declared_goalie {
            Some(true) => Some(self.uniform_number),
            // The lowest other number is a placeholder until the goalie is observed.
            Some(false) => UniformNumber::all().find(|&number| number != self.uniform_number),
            None => None,
        };
        self.our_team.goalie = goalie.unwrap_or(self.our_team.goalie);
    }

    /// The radius of this player's kickable area.
    pub fn get_kickable_distance(&self) -> f64 {
        self.me.player_type.compute_kickable_area(self.get_server_params())
    }

    /// The distance from this player to the ball.
    pub fn get_ball_distance(&self) -> f64 {
        self.me.get_position().distance(self.ball.get_position())
    }

    /// Whether a recent observation puts the ball inside this player's kickable area.
    pub fn can_kick(&self) -> bool {
        self.ball.age <= MAX_KICKABLE_AGE
            && self.get_ball_distance() < self.get_kickable_distance() - KICKABLE_MARGIN
    }

    /// The x beyond which a teammate would be offside.
    pub fn estimate_offside_line(&self) -> f64 {
        offside::estimate_line(self.ball.get_position().x, self.their_team.iter_field_player_xs())
    }

    /// The acceleration that `command` gives the ball, without noise.
    pub(super) fn predict_ball_acceleration(&self, command: &Command) -> Vector {
        let Command::Kick { power, direction } = *command else { return Vector::ZERO };
        let rate = touch::compute_kick_rate(
            self.me.to_body_frame(self.ball.get_position()),
            self.get_server_params(),
            &self.me.player_type,
        );
        Vector::from_polar(power * rate, self.me.kinematics.body + direction.into())
    }

    /// The ball's motion one cycle after this player sends `command`, without noise.
    pub fn predict_ball(&self, command: &Command) -> Motion {
        self.ball
            .motion
            .step_ball(self.predict_ball_acceleration(command), self.get_server_params())
    }

    /// The reach models of the known opponents, each with a head start for its observation age.
    pub fn build_opponent_reach_models(&self) -> ReachModelBatch {
        ReachModelBatch::from_opponents(&self.their_team, &self.rules)
    }

    /// Updates this player's own track and the intercept table. Call it after the percepts of a
    /// cycle and before deciding. A player that is not contending for the ball extrapolates its table
    /// for up to two cycles, unless the ball's trajectory changes.
    pub fn update_intercept_table(&mut self) {
        let SelfState { kinematics, body_sense, .. } = &self.me;
        let type_id = self.our_team[self.uniform_number].type_id;
        self.our_team[self.uniform_number] = PlayerTrack {
            frozen_cycles: body_sense.tackle_cycles.max(body_sense.foul_cycles),
            ..PlayerTrack::from_exact_state(
                kinematics.motion,
                kinematics.body.to_unit_vector(),
                type_id,
            )
        };

        let ball_rest_position =
            self.ball.motion.compute_final_position(self.get_server_params().ball_decay);
        if self.can_reuse_intercept_table(ball_rest_position) {
            self.intercept_table.advance_cycle();
            return;
        }
        self.table_source = Some(TableSource { cycle: self.cycle, ball_rest_position });
        self.intercept_table = InterceptTable::from_tracks(
            self.ball.motion,
            self.uniform_number,
            &self.our_team,
            &self.their_team,
            &self.rules,
        );
    }

    fn can_reuse_intercept_table(&self, ball_rest_position: Vector) -> bool {
        let (Some(source), table) = (self.table_source, &self.intercept_table) else {
            return false;
        };
        // A second extrapolation must not reach the next touch.
        let max_age = 1 + u32::from(table.get_min_cycles() > 1.0);
        let squared_distance = self.me.get_position().distance_squared(self.ball.get_position());
        (1..=max_age).contains(&self.cycle.wrapping_sub(source.cycle))
            & (table.me.cycles > table.teammate.cycles + MIN_TABLE_REUSE_DEFICIT)
            & (squared_distance > MIN_TABLE_REUSE_DISTANCE.powi(2))
            & (ball_rest_position.distance_squared(source.ball_rest_position)
                < MAX_REST_POSITION_CHANGE.powi(2))
    }

    /// Records this cycle's body command, the `rotation` of the body that it is predicted to cause,
    /// and the neck angle, to predict the next cycle.
    pub fn record_commands(&mut self, body_command: Command, rotation: Angle, neck: Angle) {
        self.sent_commands = SentCommands { body_command, rotation, neck };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The teammate that is first to a ball at rest in each of four cycles. Uniform number 3 is
    /// first in cycle 0 and uniform number 4 from cycle 1, when the ball gets `ball_speed`.
    fn list_first_teammates(own_x: f64, ball_speed: f64) -> [u8; 4] {
        let mut world = WorldModel::default();
        world.me.kinematics.motion.position.x = own_x;
        let build_track = |y| {
            PlayerTrack::from_exact_state(Motion::at_rest(Vector::new(0.0, y)), Vector::ZERO, None)
        };
        world.our_team.tracks[2] = build_track(6.0);
        [(); 4].map(|()| {
            world.update_intercept_table();
            world.our_team.tracks[3] = build_track(3.0);
            world.ball.motion.velocity.x = ball_speed;
            world.cycle += 1;
            world.intercept_table.teammate.uniform_number.to_number()
        })
    }

    #[test]
    fn table_is_reused_only_far_from_an_undeflected_ball() {
        assert_eq!(list_first_teammates(30.0, 0.0), [3, 3, 3, 4]);
        assert_eq!(list_first_teammates(14.0, 0.0), [3, 4, 4, 4]);
        assert_eq!(list_first_teammates(30.0, 0.3), [3, 4, 4, 4]);
    }
}
