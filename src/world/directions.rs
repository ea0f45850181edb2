//! Twelve fixed directions, and the cycles since the player observed each.

use serde::{Deserialize, Serialize};

use super::binary_angle::{BinaryAngle, ViewCone};
use crate::geometry::{Angle, Vector};

/// The number of [`DIRECTIONS`].
pub const DIRECTION_COUNT: usize = 12;
/// The value at which an observation age saturates, in cycles.
const MAX_AGE: u8 = 30;
const COS_30: f64 = 0.866_025_403_784_438_6;
const TAN_15: f64 = 2.0 - 2.0 * COS_30;

/// Unit vectors at every 30°, starting from +x.
pub const DIRECTIONS: [Vector; DIRECTION_COUNT] = {
    // sin(angle) = cos(angle + 270°).
    let sine_offset = DIRECTION_COUNT * 3 / 4;
    let cosines = [1.0, COS_30, 0.5, 0.0, -0.5, -COS_30, -1.0, -COS_30, -0.5, 0.0, 0.5, COS_30];
    let mut directions = [Vector::ZERO; DIRECTION_COUNT];
    let mut index = 0;
    while index < DIRECTION_COUNT {
        let sine = cosines[(index + sine_offset) % DIRECTION_COUNT];
        directions[index] = Vector::new(cosines[index], sine);
        index += 1;
    }
    directions
};

/// The angles of [`DIRECTIONS`].
pub(crate) const DIRECTION_ANGLES: [BinaryAngle; DIRECTION_COUNT] = {
    let mut angles = [BinaryAngle::from_degrees(0.0); DIRECTION_COUNT];
    let mut index = 0;
    while index < DIRECTION_COUNT {
        angles[index] = BinaryAngle::from_degrees(index as f64 * 360.0 / DIRECTION_COUNT as f64);
        index += 1;
    }
    angles
};

/// The cycles since each of [`DIRECTIONS`] was in the player's view cone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DirectionObservationAges([u8; DIRECTION_COUNT]);

impl DirectionObservationAges {
    /// The observation age, in cycles, of the direction nearest to that of `offset`.
    pub fn get_age(&self, offset: Vector) -> f64 {
        // The index in the first quadrant is the number of sector boundaries below `offset`.
        let (x, y) = (offset.x.abs(), offset.y.abs());
        let index = usize::from(y > x * TAN_15) + usize::from(y > x) + usize::from(y * TAN_15 > x);
        let index = if offset.x < 0.0 { DIRECTION_COUNT / 2 - index } else { index };
        let index = if offset.y < 0.0 { DIRECTION_COUNT - index } else { index };
        self.0[index % DIRECTION_COUNT].into()
    }

    /// Each direction with its observation age in cycles.
    #[inline]
    pub fn iter_ages(&self) -> impl Iterator<Item = (Vector, u8)> {
        DIRECTIONS.into_iter().zip(self.0)
    }

    /// The observation ages in cycles, in the order of [`DIRECTIONS`].
    pub(crate) fn get_ages(&self) -> &[u8; DIRECTION_COUNT] {
        &self.0
    }

    pub(super) fn advance_cycle(&mut self) {
        self.0 = self.0.map(|age| (age + 1).min(MAX_AGE));
    }

    /// Resets the age of the directions inside a view cone that is `view_degrees` wide.
    pub(super) fn record_view(&mut self, face_direction: Angle, view_degrees: f64) {
        let cone = ViewCone::new(BinaryAngle::from_angle(face_direction), view_degrees / 2.0);
        for (age, angle) in self.0.iter_mut().zip(DIRECTION_ANGLES) {
            *age *= u8::from(!cone.contains(angle));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn view_resets_only_the_directions_in_its_cone_and_other_ages_saturate() {
        let mut ages = DirectionObservationAges::default();
        (0..300).for_each(|_| ages.advance_cycle());
        ages.record_view(Angle::from(90.0), 90.0);
        ages.advance_cycle();
        assert_eq!(ages.0, [30, 30, 1, 1, 1, 30, 30, 30, 30, 30, 30, 30]);
        assert_eq!(ages.get_age(Vector::new(1.0, 9.0)), 1.0);
        assert_eq!(ages.get_age(Vector::new(1.0, -9.0)), 30.0);
    }

    #[test]
    fn age_is_that_of_the_nearest_direction() {
        let ages = DirectionObservationAges(std::array::from_fn(|index| index as u8));
        for (direction, age) in ages.iter_ages() {
            for degrees in [-14.9, 0.0, 14.9] {
                assert_eq!(ages.get_age(direction.rotate_by(degrees.into())), f64::from(age));
            }
        }
    }
}
