//! The estimate of one other player.

use serde::{Deserialize, Serialize};

use super::observer::PositionMeasurement;
use crate::geometry::Vector;
use crate::protocol::Pose;
use crate::rules::motion::Motion;
use crate::rules::{PlayerType, Rules};

/// The observation age, in cycles, from which a player's position is unknown.
pub(super) const EXPIRY_AGE: u32 = 40;
/// The position variance of a player that was never observed, in m².
const UNKNOWN_VARIANCE: f64 = 1e4;
/// The variance of one step of an unobserved player, in m².
const STEP_VARIANCE: f64 = 0.25;
/// The fraction of its velocity that an unobserved player keeps per cycle. It exceeds the
/// physical decay, because a running player tends to keep dashing.
const VELOCITY_RETENTION: f64 = 0.6;
/// The number of standard deviations within which a measurement is consistent with a track.
const GATE_DEVIATIONS: f64 = 3.0;
/// The prior variance of a track that a measurement contradicts, per m² of squared error.
const OUTLIER_VARIANCE_FACTOR: f64 = 100.0;
/// The cycles for which a player is assumed to have been frozen when that is first observed.
const FREEZE_OBSERVATION_DELAY: i32 = 2;

/// The estimated state of one player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerTrack {
    /// The position and velocity.
    pub motion: Motion,
    /// The body direction as a vector whose length decays from 1 with age; zero if unknown.
    pub heading: Vector,
    /// Cycles since the player was seen or reported.
    pub age: u32,
    /// The variance of the position, in m².
    pub variance: f64,
    /// The heterogeneous player type, if it is known.
    pub type_id: Option<usize>,
    /// The remaining cycles for which a tackle or a foul immobilises the player.
    #[serde(rename = "frozen")]
    pub frozen_cycles: u32,
    /// Whether the player was seen to kick or tackle in the previous cycle.
    pub touched_ball: bool,
    /// Whether the player has received a red card.
    pub sent_off: bool,
    /// False if the track was matched to an observation without a uniform number.
    pub identified: bool,
}

impl Default for PlayerTrack {
    fn default() -> Self {
        let track = Self::from_exact_state(Motion::default(), Vector::ZERO, None);
        Self { age: EXPIRY_AGE, variance: UNKNOWN_VARIANCE, ..track }
    }
}

impl PlayerTrack {
    /// The track of a player whose state is known exactly.
    pub fn from_exact_state(motion: Motion, heading: Vector, type_id: Option<usize>) -> Self {
        Self {
            motion,
            heading,
            age: 0,
            variance: 0.0,
            type_id,
            frozen_cycles: 0,
            touched_ball: false,
            sent_off: false,
            identified: true,
        }
    }

    /// The estimated position.
    pub fn get_position(&self) -> Vector {
        self.motion.position
    }

    /// Whether the player is on the pitch and the estimate has not expired.
    pub fn is_known(&self) -> bool {
        (self.age < EXPIRY_AGE) & !self.sent_off
    }

    /// The player's type, or the default type if it is unknown.
    #[inline]
    pub fn get_player_type<'a>(&self, rules: &'a Rules) -> &'a PlayerType {
        rules.get_player_type(self.type_id.unwrap_or(0))
    }

    /// Whether the distance to `measurement` is at most `max_mismatch` times the maximum that is
    /// consistent with this track: 1 m per cycle since the observation, including the current one,
    /// plus the sensor's error.
    #[inline(always)]
    pub(super) fn is_consistent(
        &self,
        measurement: &PositionMeasurement,
        max_mismatch: f64,
    ) -> bool {
        let max_distance = max_mismatch
            * (1.0 + f64::from(self.age) + GATE_DEVIATIONS * measurement.radial_deviation);
        self.get_position().distance_squared(measurement.position) <= max_distance * max_distance
    }

    /// The Kalman update of the position.
    #[inline(always)]
    pub(super) fn update_position(&mut self, measurement: &PositionMeasurement) {
        let &PositionMeasurement { position, axis, tangential_variance, .. } = measurement;
        let radial_variance = measurement.radial_deviation.powi(2);
        let error = (position - self.get_position()).to_local_frame(axis);
        let is_outlier = error.length_squared()
            > GATE_DEVIATIONS * GATE_DEVIATIONS * (self.variance + radial_variance);
        let prior_variance = if is_outlier {
            error.length_squared() * OUTLIER_VARIANCE_FACTOR
        } else {
            self.variance
        };
        let [radial_gain, tangential_gain] = [radial_variance, tangential_variance]
            .map(|variance| prior_variance / (prior_variance + variance).max(f64::MIN_POSITIVE));
        self.motion.position +=
            Vector::new(error.x * radial_gain, error.y * tangential_gain).to_global_frame(axis);
        self.variance = prior_variance * (1.0 - radial_gain);
        self.age = 0;
    }

    #[inline]
    pub(super) fn update_pose(&mut self, pose: Pose, rules: &Rules) {
        if pose == Pose::Standing {
            (self.touched_ball, self.frozen_cycles) = (false, 0);
            return;
        }
        let freeze_cycles = match pose {
            Pose::Tackling => rules.server.tackle_cycles,
            Pose::Fouled => rules.server.foul_cycles,
            Pose::Standing | Pose::Kicking => 0,
        };
        self.touched_ball =
            pose == Pose::Kicking || (pose == Pose::Tackling && self.frozen_cycles == 0);
        if freeze_cycles == 0 || self.frozen_cycles == 0 {
            self.frozen_cycles = (freeze_cycles - FREEZE_OBSERVATION_DELAY).max(0) as u32;
        }
    }

    /// The prediction step of the filter.
    #[inline(always)]
    pub(super) fn advance_cycle(&mut self) {
        self.age = (self.age + 1).min(EXPIRY_AGE);
        self.variance += STEP_VARIANCE * f64::from(self.age);
        self.motion.position += self.motion.velocity * (1.0 / VELOCITY_RETENTION);
        self.motion.velocity *= VELOCITY_RETENTION;
        self.heading *= VELOCITY_RETENTION;
        self.frozen_cycles = self.frozen_cycles.saturating_sub(1);
        self.touched_ball = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn position_update_weights_each_axis_by_its_variance() {
        let mut track = PlayerTrack { variance: 1.0, ..PlayerTrack::default() };
        track.update_position(&PositionMeasurement {
            position: Vector::new(2.0, 2.0),
            distance: 20.0,
            axis: Vector::new(1.0, 0.0),
            radial_deviation: 3.0,
            tangential_variance: 1.0,
        });
        assert_eq!(
            (track.get_position(), track.variance, track.age),
            (Vector::new(0.2, 1.0), 0.9, 0)
        );
    }

    #[test]
    fn track_expires_after_40_unobserved_cycles() {
        let mut track = PlayerTrack::from_exact_state(Motion::default(), Vector::ZERO, None);
        (0..39).for_each(|_| track.advance_cycle());
        assert!(track.is_known());
        track.advance_cycle();
        assert!(!track.is_known());
    }
}
