//! Measures of a point's position relative to the opponents' goal, from 0 to 1.

use crate::geometry::Vector;
use crate::rules::pitch;

/// The distance scale of goal proximity for a shot, in metres.
pub(super) const SHOT_SCALE: f64 = 9.0;
/// The distance scale of goal proximity for an attack, in metres.
pub(super) const ATTACK_SCALE: f64 = 22.0;
/// The weight of lateral distance, which also narrows the shooting angle.
const LATERAL_WEIGHT: f64 = 1.25;

/// The squared proximity of `point` to the opponents' goal: 1 at its centre, and 0.25 at 22 m.
pub fn compute_attack_proximity(point: Vector) -> f64 {
    compute_goal_proximity(point, ATTACK_SCALE).powi(2)
}

/// The x of `point`, scaled to 0 on our goal line and 1 on the opponents'.
pub fn compute_advance(point: Vector) -> f64 {
    (point.x + pitch::HALF_LENGTH) / (2.0 * pitch::HALF_LENGTH)
}

/// 1 at the centre of the opponents' goal and 0.5 at `scale` metres, with an inverse-square tail.
pub(super) fn compute_goal_proximity(point: Vector, scale: f64) -> f64 {
    let offset = Vector::new(pitch::HALF_LENGTH - point.x, point.y * LATERAL_WEIGHT);
    1.0 / (1.0 + offset.length_squared() / (scale * scale))
}
