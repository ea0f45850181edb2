//! A Kalman filter for the ball.
//!
//! The visual sensor is much more precise across the line of sight than along it, so each of these
//! two axes has its own covariance. An outlier is interpreted as a kick.

use super::observer::{Observer, PositionMeasurement};
use crate::geometry::Vector;
use crate::protocol::SeenBall;
use crate::rules::ServerParams;
use crate::rules::motion::Motion;

/// The squared number of standard deviations above which a measurement is an outlier.
const OUTLIER_GATE: f64 = 12.0;
/// The position variance added per cycle by corrections of the observer's own position, in m².
const DRIFT_VARIANCE: f64 = 2e-4;
/// The variance of a velocity observed at close range, in (m per cycle)².
const OBSERVED_VELOCITY_VARIANCE: f64 = 5e-5;
/// The velocity variance per m² of tangential position variance, per cycle².
const VELOCITY_VARIANCE_PER_TANGENTIAL: f64 = 0.01;
/// The lower bound of a squared distance that is used as a divisor, in m².
const MIN_SQUARED_DISTANCE: f64 = 0.01;
/// The variance of a position that a teammate reports, in m².
const REPORTED_POSITION_VARIANCE: f64 = 0.03;
/// The variance of a velocity that a teammate reports, in (m per cycle)².
const REPORTED_VELOCITY_VARIANCE: f64 = 0.003;
/// The maximum variance of a kick that is inferred from positions alone, in (m per cycle)².
const MAX_INFERRED_KICK_VARIANCE: f64 = 1.0;
/// The change of velocity above which the ball was touched, in metres per cycle.
const MIN_DEFLECTION: f64 = 0.4;
/// The age of a ball whose position is unknown, in cycles.
const UNKNOWN_AGE: u32 = 1000;
/// The age above which the player must search for the ball, in cycles.
const MAX_TRACKED_AGE: u32 = 12;

/// The covariance of position and velocity along one axis.
#[derive(Clone, Copy, Debug)]
struct Covariance {
    position: f64,
    cross: f64,
    velocity: f64,
}

/// The Kalman gains of one measurement.
struct Gains {
    position: f64,
    velocity: f64,
}

impl Gains {
    fn correct_motion(&self, motion: &mut Motion, innovation: Vector) {
        motion.position += innovation * self.position;
        motion.velocity += innovation * self.velocity;
    }
}

impl Covariance {
    const UNKNOWN: Self = Self { position: 1e4, cross: 0.0, velocity: 1.0 };

    /// Adds the effect of an unknown acceleration with `variance` in the previous step.
    fn add_acceleration_noise(&mut self, variance: f64, decay: f64) {
        self.position += variance;
        self.cross += variance * decay;
        self.velocity += variance * decay * decay;
    }

    /// The update for a position measurement with `variance`.
    fn observe_position(&mut self, variance: f64) -> Gains {
        let innovation_variance = self.position + variance;
        let gains = Gains {
            position: self.position / innovation_variance,
            velocity: self.cross / innovation_variance,
        };
        self.velocity -= gains.velocity * self.cross;
        self.cross *= 1.0 - gains.position;
        self.position *= 1.0 - gains.position;
        gains
    }

    /// The update for a velocity measurement with `variance`, by symmetry.
    fn observe_velocity(&mut self, variance: f64) -> Gains {
        std::mem::swap(&mut self.position, &mut self.velocity);
        let swapped = self.observe_position(variance);
        std::mem::swap(&mut self.position, &mut self.velocity);
        Gains { position: swapped.velocity, velocity: swapped.position }
    }
}

struct VelocityMeasurement {
    velocity: Vector,
    /// In (m per cycle)².
    variance: f64,
}

/// The estimated state of the ball.
#[derive(Clone, Debug)]
pub struct BallState {
    /// The position and velocity.
    pub motion: Motion,
    /// Cycles since the ball was seen or reported.
    pub age: u32,
    /// Cycles since this player saw the ball.
    pub visual_age: u32,
    /// Cycles since the velocity was seen or reported.
    pub velocity_age: u32,
    /// Whether this cycle's observations show that another player touched the ball.
    pub was_deflected: bool,
    /// Along and across the line of sight.
    covariances: [Covariance; 2],
}

impl Default for BallState {
    fn default() -> Self {
        Self {
            motion: Motion::default(),
            age: UNKNOWN_AGE,
            visual_age: UNKNOWN_AGE,
            velocity_age: UNKNOWN_AGE,
            was_deflected: false,
            covariances: [Covariance::UNKNOWN; 2],
        }
    }
}

impl BallState {
    /// The estimated position.
    pub fn get_position(&self) -> Vector {
        self.motion.position
    }

    /// Whether the estimate is so old that the player must search for the ball.
    pub fn is_lost(&self) -> bool {
        self.age > MAX_TRACKED_AGE
    }

    /// The prediction step, with the `acceleration` of this player's kick and the total variance
    /// of unknown accelerations.
    pub(super) fn advance_cycle(
        &mut self,
        acceleration: Vector,
        acceleration_variance: f64,
        server: &ServerParams,
    ) {
        let decay = server.ball_decay;
        self.motion = self.motion.step_ball(acceleration, server);
        // Noise of length U(0, n) in a uniform direction has variance n²/6 on each axis.
        let noise_variance =
            self.motion.velocity.length_squared() * (server.ball_rand / decay).powi(2) / 6.0;
        for covariance in &mut self.covariances {
            covariance.position += 2.0 * covariance.cross + covariance.velocity + DRIFT_VARIANCE;
            covariance.cross = (covariance.cross + covariance.velocity) * decay;
            covariance.velocity *= decay * decay;
            covariance.add_acceleration_noise(noise_variance + acceleration_variance, decay);
        }
        self.age += 1;
        self.visual_age += 1;
        self.velocity_age += 1;
        self.was_deflected = false;
    }

    /// Replaces the estimate after a collision or a referee's call. `position_variance` is in m².
    pub(super) fn reset_estimate(&mut self, motion: Motion, position_variance: f64) {
        self.motion = motion;
        let velocity = OBSERVED_VELOCITY_VARIANCE;
        self.covariances = [Covariance { position: position_variance, cross: 0.0, velocity }; 2];
    }

    /// Records that the ball is not at its estimated position.
    pub(super) fn mark_lost(&mut self) {
        self.age = self.age.max(UNKNOWN_AGE);
        self.covariances = [Covariance::UNKNOWN; 2];
    }

    pub(super) fn apply_observation(&mut self, ball: &SeenBall, observer: &Observer, decay: f64) {
        let measurement = observer.measure_position(ball.measurement);
        let PositionMeasurement { position, distance, axis, tangential_variance, .. } = measurement;
        let radial_variance = measurement.radial_deviation.powi(2);
        if let Some(change) = ball.change {
            let velocity = observer.measure_velocity(&measurement, change);
            // The error grows with distance, and with speed through the relative distance error.
            let relative_variance =
                radial_variance / (distance * distance).max(MIN_SQUARED_DISTANCE);
            let variance = OBSERVED_VELOCITY_VARIANCE
                + VELOCITY_VARIANCE_PER_TANGENTIAL * tangential_variance
                + relative_variance * (velocity - observer.motion.velocity).length_squared();
            self.update_velocity(VelocityMeasurement { velocity, variance }, axis, decay);
        }
        let variances = [radial_variance, tangential_variance];
        self.update_position(position, variances, axis, ball.change.is_some(), decay);
        self.visual_age = 0;
    }

    /// Applies a teammate's report of the ball.
    pub(super) fn apply_report(&mut self, Motion { position, velocity }: Motion, decay: f64) {
        let (axis, variance) = (Vector::new(1.0, 0.0), REPORTED_VELOCITY_VARIANCE);
        self.update_velocity(VelocityMeasurement { velocity, variance }, axis, decay);
        self.update_position(position, [REPORTED_POSITION_VARIANCE; 2], axis, true, decay);
    }

    fn update_velocity(&mut self, measurement: VelocityMeasurement, axis: Vector, decay: f64) {
        let error = measurement.velocity - self.motion.velocity;
        let squared_error = error.length_squared();
        self.was_deflected |= error.length() > MIN_DEFLECTION;
        for (covariance, axis) in self.covariances.iter_mut().zip([axis, axis.to_perpendicular()]) {
            if squared_error > OUTLIER_GATE * (covariance.velocity + measurement.variance) {
                covariance.add_acceleration_noise(squared_error, decay);
                // The kick may have occurred in any cycle since the last observation.
                covariance.position +=
                    squared_error * f64::from(self.velocity_age.saturating_sub(1));
            }
            let gains = covariance.observe_velocity(measurement.variance);
            gains.correct_motion(&mut self.motion, axis * error.dot(axis));
        }
        self.velocity_age = 0;
    }

    /// `variances` are those of `position` along and across `axis`.
    fn update_position(
        &mut self,
        position: Vector,
        variances: [f64; 2],
        axis: Vector,
        is_velocity_observed: bool,
        decay: f64,
    ) {
        let error = position - self.motion.position;
        let axes = self.covariances.iter_mut().zip([axis, axis.to_perpendicular()]);
        for ((covariance, axis), variance) in axes.zip(variances) {
            let innovation = error.dot(axis);
            if innovation * innovation > OUTLIER_GATE * (covariance.position + variance) {
                covariance.position += innovation * innovation;
                if !is_velocity_observed {
                    let kick_variance = (innovation / f64::from(self.age.max(1))).powi(2);
                    covariance.add_acceleration_noise(
                        kick_variance.min(MAX_INFERRED_KICK_VARIANCE),
                        decay,
                    );
                }
            }
            covariance
                .observe_position(variance)
                .correct_motion(&mut self.motion, axis * innovation);
        }
        self.age = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn position_update_matches_the_kalman_equations() {
        let mut covariance = Covariance { position: 3.0, cross: 1.0, velocity: 2.0 };
        let gains = covariance.observe_position(1.0);
        assert_eq!((gains.position, gains.velocity), (0.75, 0.25));
        assert_eq!(
            (covariance.position, covariance.cross, covariance.velocity),
            (0.75, 0.25, 1.75)
        );
    }

    #[test]
    fn unobserved_ball_decays_and_is_lost_after_12_cycles() {
        let (mut ball, server) =
            (BallState { age: 0, ..BallState::default() }, ServerParams::default());
        ball.motion.velocity = Vector::new(3.0, 0.0);
        (0..12).for_each(|_| ball.advance_cycle(Vector::ZERO, 0.0, &server));
        // 3 (1 - 0.94^12) / 0.06
        assert!((ball.get_position().x - 26.204).abs() < 1e-3 && !ball.is_lost());
        ball.advance_cycle(Vector::ZERO, 0.0, &server);
        assert!(ball.is_lost());
    }

    #[test]
    fn velocity_outlier_is_accepted_as_a_kick() {
        let (mut ball, server) = (BallState::default(), ServerParams::default());
        ball.apply_report(Motion::default(), server.ball_decay);
        ball.advance_cycle(Vector::ZERO, 0.0, &server);
        let kicked = Motion { position: Vector::new(2.0, 0.0), velocity: Vector::new(1.88, 0.0) };
        ball.apply_report(kicked, server.ball_decay);
        assert!(ball.was_deflected);
        assert!(ball.motion.velocity.distance(kicked.velocity) < 0.01, "{ball:?}");
    }
}
