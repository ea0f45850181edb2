//! The pitch's fixed dimensions, in metres. The origin is the centre mark.

use crate::geometry::Vector;

/// The |x| of the goal lines.
pub const HALF_LENGTH: f64 = 52.5;
/// The |y| of the touchlines.
pub const HALF_WIDTH: f64 = 34.0;
/// The corner at +x and +y.
pub const CORNER: Vector = Vector::new(HALF_LENGTH, HALF_WIDTH);
/// How far outside the lines a player may go.
pub const MARGIN: f64 = 5.0;
/// The |x| of the front of a penalty area.
pub const PENALTY_AREA_X: f64 = HALF_LENGTH - 16.5;
/// The |y| of the sides of a penalty area.
pub const PENALTY_AREA_HALF_WIDTH: f64 = 20.16;
/// The |x| of the front of a goal area.
pub const GOAL_AREA_X: f64 = HALF_LENGTH - 5.5;
/// The |y| of the sides of a goal area.
pub const GOAL_AREA_HALF_WIDTH: f64 = 9.16;
/// The radius of a goal post.
pub const POST_RADIUS: f64 = 0.06;
/// The centre circle's radius, and the opponents' minimum distance at a set play.
pub const SET_PLAY_DISTANCE: f64 = 9.15;
/// The centre of the opponents' goal, in a team's own frame.
pub const THEIR_GOAL: Vector = Vector::new(HALF_LENGTH, 0.0);
/// The centre of a team's own goal, in its own frame.
pub const OUR_GOAL: Vector = Vector::new(-HALF_LENGTH, 0.0);

/// Whether `point` is at least `inset` inside the lines.
pub fn contains(point: Vector, inset: f64) -> bool {
    point.x.abs() <= HALF_LENGTH - inset && point.y.abs() <= HALF_WIDTH - inset
}

/// The nearest point that is at least `inset` inside the lines.
#[inline]
pub fn clamp_point(point: Vector, inset: f64) -> Vector {
    point.clamp_to_box(CORNER - Vector::new(inset, inset))
}

/// Whether `point` is at least `inset` inside the front and sides of the penalty area at +x.
/// Negate the point for the other area.
pub fn is_in_penalty_area(point: Vector, inset: f64) -> bool {
    point.x >= PENALTY_AREA_X + inset && point.y.abs() <= PENALTY_AREA_HALF_WIDTH - inset
}
