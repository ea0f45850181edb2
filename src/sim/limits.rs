//! Clamping of values that clients supply.

use crate::geometry::Vector;

/// Metres. Far outside the pitch, and small enough that no sum or square of coordinates overflows.
const MAX_COORDINATE: f64 = 1e6;

/// Unlike `f64::clamp`, this does not panic if `min` exceeds `max`.
pub(super) fn clamp_between(value: f64, min: f64, max: f64) -> f64 {
    value.max(min).min(max)
}

/// Clamps each coordinate to [`MAX_COORDINATE`]. NaN becomes the lower bound.
pub(super) fn clamp_coordinates(vector: Vector) -> Vector {
    let clamp_value = |value| clamp_between(value, -MAX_COORDINATE, MAX_COORDINATE);
    Vector::new(clamp_value(vector.x), clamp_value(vector.y))
}
