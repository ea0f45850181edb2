//! Kicking the ball to a target velocity in one or two touches, and shielding it from opponents.

use crate::geometry::Vector;
use crate::protocol::Command;
use crate::rules::motion::Motion;
use crate::rules::{PlayerType, ServerParams, pitch, touch};
use crate::world::directions::DIRECTIONS;
use crate::world::{KinematicState, TeamTracks, WorldModel};

/// The margin for noise inside the edge of the kickable area and of the pitch, in metres.
const EDGE_MARGIN: f64 = 0.22;
/// The margin against a collision between the ball and the player, in metres.
const COLLISION_MARGIN: f64 = 0.17;
/// The cost of a certain loss of the ball in a first touch, in metres per cycle of kick speed.
const RISK_WEIGHT: f64 = 3.0;
/// The weight of speed above the target speed, which is useful because a first touch is noisy.
const SURPLUS_SPEED_WEIGHT: f64 = 0.1;
/// The distance above which an opponent cannot take the ball in the next cycle, in metres.
const MAX_THREAT_DISTANCE: f64 = 4.0;
/// The distance in front of an opponent at which it can kick or tackle the ball after one more
/// step with probability 0.5, in metres.
const FRONT_THREAT_DISTANCE: f64 = 2.0;
/// The same distance beside or behind the opponent, in metres.
const SIDE_THREAT_DISTANCE: f64 = 1.3;
/// The distance over which that probability falls from 1 to 0, in metres.
const THREAT_TRANSITION_WIDTH: f64 = 1.1;
/// The minimum probability of keeping the ball from one opponent.
const MIN_KEEP_PROBABILITY: f64 = 0.1;
/// The lower bound of a distance that is used as a divisor, in metres.
const MIN_DISTANCE: f64 = 1e-6;

/// A player with the ball in its kickable area.
#[derive(Clone, Copy)]
pub struct Kicker<'a> {
    /// The player's position, velocity and body direction.
    pub kinematics: KinematicState,
    /// The ball's position and velocity.
    pub ball: Motion,
    /// The server's parameters.
    pub server: &'a ServerParams,
    /// The player's type.
    pub player_type: &'a PlayerType,
}

/// A kick after which the ball is still kickable in the next cycle.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The ball's velocity after the kick.
    pub velocity: Vector,
    /// The ball's position in the next cycle.
    pub point: Vector,
    /// The probability that an opponent can kick or tackle the ball at `point`.
    pub risk: f64,
}

impl<'a> Kicker<'a> {
    /// The player whose model `world` is.
    pub fn from_world(world: &'a WorldModel) -> Self {
        Self {
            kinematics: world.me.kinematics,
            ball: world.ball.motion,
            server: world.get_server_params(),
            player_type: &world.me.player_type,
        }
    }

    fn compute_kick_rate(&self) -> f64 {
        let offset = self.ball.position - self.kinematics.motion.position;
        touch::compute_kick_rate(
            offset.rotate_by(-self.kinematics.body),
            self.server,
            self.player_type,
        )
    }

    /// The maximum change of the ball's velocity from one kick.
    pub fn compute_max_acceleration(&self) -> f64 {
        (self.compute_kick_rate() * self.server.maxpower).min(self.server.ball_accel_max)
    }

    /// The maximum speed along the unit vector `direction` from a kick of `max_acceleration`; zero
    /// if no kick sends the ball in that direction.
    pub fn compute_max_speed(&self, direction: Vector, max_acceleration: f64) -> f64 {
        let velocity = self.ball.velocity.to_local_frame(direction);
        let squared_gain = max_acceleration * max_acceleration - velocity.y * velocity.y;
        if squared_gain < 0.0 {
            0.0
        } else {
            (velocity.x + squared_gain.sqrt()).min(self.server.ball_speed_max).max(0.0)
        }
    }

    /// The kick that best approximates `velocity`. If possible, it keeps the direction and reduces
    /// the speed.
    pub fn build_kick(&self, velocity: Vector) -> Command {
        let max_speed =
            self.compute_max_speed(velocity.to_unit_vector(), self.compute_max_acceleration());
        let feasible_velocity =
            if max_speed > 0.0 { velocity.clamp_length(max_speed) } else { velocity };
        let acceleration = feasible_velocity - self.ball.velocity;
        Command::Kick {
            power: (acceleration.length() / self.compute_kick_rate()).min(self.server.maxpower),
            direction: (acceleration.to_angle() - self.kinematics.body).to_degrees(),
        }
    }

    fn predict_position(&self) -> Vector {
        self.kinematics.motion.position + self.kinematics.motion.velocity
    }

    /// The feasible placements on two circles around the player's next position.
    pub fn iter_placements(&self, opponents: &TeamTracks) -> impl Iterator<Item = Placement> {
        let centre = self.predict_position();
        let inner_radius = self.player_type.player_size + self.server.ball_size + COLLISION_MARGIN;
        let outer_radius = self.player_type.compute_kickable_area(self.server) - EDGE_MARGIN;
        let max_acceleration = self.compute_max_acceleration();
        let points = [inner_radius, outer_radius]
            .into_iter()
            .flat_map(move |radius| DIRECTIONS.map(|direction| centre + direction * radius));
        points.filter_map(move |point| {
            let velocity = point - self.ball.position;
            (velocity.distance(self.ball.velocity) <= max_acceleration
                && pitch::contains(point, EDGE_MARGIN))
            .then(|| Placement { velocity, point, risk: estimate_loss_risk(point, opponents) })
        })
    }

    /// The first touch that best prepares a kick towards `target` at `speed`.
    pub fn plan_first_touch(
        &self,
        target: Vector,
        speed: f64,
        opponents: &TeamTracks,
    ) -> Option<Placement> {
        let motion = self.kinematics.motion.apply_inertia(self.player_type.player_decay);
        let score_placement = |placement: &Placement| {
            let ball = Motion {
                position: placement.point,
                velocity: placement.velocity * self.server.ball_decay,
            };
            let next =
                Kicker { kinematics: KinematicState { motion, ..self.kinematics }, ball, ..*self };
            let max_speed = next.compute_max_speed(
                (target - ball.position).to_unit_vector(),
                next.compute_max_acceleration(),
            );
            max_speed.min(speed) + SURPLUS_SPEED_WEIGHT * max_speed - RISK_WEIGHT * placement.risk
        };
        self.iter_placements(opponents)
            .map(|placement| (placement, score_placement(&placement)))
            .max_by(|(_, left), (_, right)| left.total_cmp(right))
            .map(|(placement, _)| placement)
    }

    /// Whether a ball kicked to `velocity` would collide with the kicker.
    pub fn would_collide(&self, velocity: Vector) -> bool {
        let radius = self.player_type.player_size + self.server.ball_size + COLLISION_MARGIN / 2.0;
        (self.ball.position + velocity).distance_squared(self.predict_position()) < radius * radius
    }

    /// Whether the ball remains kickable in the next cycle without a kick, and does not collide.
    pub fn is_kickable_next_cycle(&self) -> bool {
        let distance = (self.ball.position + self.ball.velocity).distance(self.predict_position());
        distance < self.player_type.compute_kickable_area(self.server) - EDGE_MARGIN
            && !self.would_collide(self.ball.velocity)
    }
}

/// The probability that one of `opponents` can take a ball that is at `point` in the next cycle.
pub fn estimate_loss_risk(point: Vector, opponents: &TeamTracks) -> f64 {
    let mut keep_probability = 1.0;
    for (_, track) in opponents.iter_known() {
        let offset = point - track.get_position() - track.motion.velocity;
        if track.frozen_cycles > 1
            || offset.length_squared() > MAX_THREAT_DISTANCE * MAX_THREAT_DISTANCE
        {
            continue;
        }
        let distance = offset.length();
        // An opponent whose body direction is unknown may be facing the ball.
        let alignment = offset.dot(track.heading) / distance.max(MIN_DISTANCE);
        let alignment = (alignment + 1.0 - track.heading.length()).max(0.0);
        let threat_distance = SIDE_THREAT_DISTANCE
            + (FRONT_THREAT_DISTANCE - SIDE_THREAT_DISTANCE) * alignment * alignment;
        keep_probability *= ((distance - threat_distance) / THREAT_TRANSITION_WIDTH + 0.5)
            .clamp(MIN_KEEP_PROBABILITY, 1.0);
    }
    1.0 - keep_probability
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::test_support::{build_world, execute_command};
    use crate::world::PlayerTrack;

    #[test]
    fn kick_cancels_the_incoming_velocity() {
        let (mut world, velocity) = (build_world(0.6, 0.0), Vector::new(1.0, 1.0));
        world.ball.motion.velocity = Vector::new(-0.5, 0.3);
        let command = Kicker::from_world(&world).build_kick(velocity);
        execute_command(&mut world, &command);
        assert!(world.ball.get_position().distance(Vector::new(1.6, 1.0)) < 1e-9);
    }

    #[test]
    fn max_speed_is_the_acceleration_left_after_cancelling_lateral_velocity() {
        let mut world = build_world(0.6, 0.0);
        world.ball.motion.velocity = Vector::new(0.25, 1.5);
        let (kicker, direction) = (Kicker::from_world(&world), Vector::new(1.0, 0.0));
        assert_eq!(kicker.compute_max_speed(direction, 2.5), 2.25);
        assert_eq!(kicker.compute_max_speed(direction, 1.0), 0.0);
    }

    #[test]
    fn first_touch_keeps_the_ball_kickable_and_enables_a_faster_kick() {
        let (mut world, direction) = (build_world(-0.9, 0.0), Vector::new(1.0, 0.0));
        let kicker = Kicker::from_world(&world);
        assert!(kicker.compute_max_speed(direction, kicker.compute_max_acceleration()) < 1.6);
        let placement = kicker.plan_first_touch(direction * 50.0, 2.8, &world.their_team).unwrap();
        let command = kicker.build_kick(placement.velocity);
        execute_command(&mut world, &command);
        let kicker = Kicker::from_world(&world);
        assert!(
            world.can_kick()
                && kicker.compute_max_speed(direction, kicker.compute_max_acceleration()) >= 2.8
        );
    }

    #[test]
    fn loss_risk_depends_on_the_opponents_body_direction() {
        let mut opponents = TeamTracks::default();
        opponents.tracks[1] =
            PlayerTrack::from_exact_state(Motion::default(), Vector::new(1.0, 0.0), None);
        assert_eq!(estimate_loss_risk(Vector::new(2.0, 0.0), &opponents), 0.5);
        assert_eq!(estimate_loss_risk(Vector::new(-2.0, 0.0), &opponents), 0.0);
        opponents.tracks[1].frozen_cycles = 5;
        assert_eq!(estimate_loss_risk(Vector::new(2.0, 0.0), &opponents), 0.0);
    }
}
