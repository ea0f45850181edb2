//! Angles as 16-bit fractions of a turn. Integer overflow normalizes them, and one SIMD register
//! holds 16.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x16, i32x16};

use super::lanes::PointLanes;
use crate::geometry::Angle;

/// The units in 180°.
pub(crate) const HALF_TURN_UNITS: f32 = 32768.0;

/// A direction in units of 1/65536 turn.
#[derive(Clone, Copy)]
pub(crate) struct BinaryAngle(pub i16);

impl BinaryAngle {
    #[inline(always)]
    pub const fn from_degrees(degrees: f64) -> Self {
        Self((degrees * (HALF_TURN_UNITS as f64 / 180.0)) as i32 as i16)
    }

    #[inline(always)]
    pub fn from_angle(angle: Angle) -> Self {
        Self::from_degrees(angle.to_degrees())
    }
}

/// The directions within an angle of an axis.
#[derive(Clone, Copy)]
pub(crate) struct ViewCone {
    axis: i16,
    half_width: u16,
}

impl ViewCone {
    #[inline(always)]
    pub fn new(axis: BinaryAngle, half_degrees: f64) -> Self {
        let half_width = BinaryAngle::from_degrees(half_degrees.clamp(0.0, 180.0)).0 as u16;
        Self { axis: axis.0, half_width }
    }

    #[inline(always)]
    pub fn contains(self, direction: BinaryAngle) -> bool {
        direction.0.wrapping_sub(self.axis).unsigned_abs() < self.half_width
    }
}

/// Truncates each of `values` to an integer, modulo 2¹⁶.
#[inline(always)]
pub(crate) fn truncate_lanes<S: Simd>(values: f32x16<S>) -> i16x16<S> {
    let (low, high) = values.to_int::<i32x16<S>>().split();
    low.narrow(high)
}

/// The directions of `offsets` in the units of [`BinaryAngle`], with an error below 0.5°.
#[inline(always)]
pub(crate) fn approximate_directions<S: Simd>(offsets: PointLanes<S>) -> i16x16<S> {
    /// With these coefficients, an odd cubic approximates atan(t) / 45° for t from -1 to 1.
    const LINEAR_COEFFICIENT: f32 = 1.2365;
    const CUBIC_COEFFICIENT: f32 = 1.0 - LINEAR_COEFFICIENT;
    const EIGHTH_TURN_UNITS: f32 = HALF_TURN_UNITS / 4.0;
    let (x, y) = (offsets.x.abs(), offsets.y.abs());
    // The tangent of the angle from the first quadrant's diagonal.
    let tangent = (y - x) / (y + x + f32::MIN_POSITIVE);
    let from_diagonal = (tangent * tangent * CUBIC_COEFFICIENT + LINEAR_COEFFICIENT) * tangent;
    let from_y_axis = (-from_diagonal + 1.0).copysign(offsets.x);
    truncate_lanes(((-from_y_axis + 2.0) * EIGHTH_TURN_UNITS).copysign(offsets.y))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Vector;
    use crate::geometry::simd::dispatch_simd;

    #[test]
    fn approximate_direction_is_within_its_error_bound() {
        for angle in (-180..=180).map(|degrees| Angle::from(f64::from(degrees))) {
            let offsets = [Vector::from_polar(7.0, angle)];
            let [direction, ..] = dispatch_simd!(|simd| {
                approximate_directions(PointLanes::from_items(simd, &offsets, |offset| *offset))
                    .to_array()
            });
            let cone = ViewCone::new(BinaryAngle::from_angle(angle), 0.5);
            assert!(cone.contains(BinaryAngle(direction)), "{angle:?}: {direction}");
        }
    }
}
