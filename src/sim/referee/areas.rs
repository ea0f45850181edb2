//! The areas of the pitch, and the ball's position for each set play.

use crate::geometry::Vector;
use crate::rules::{Side, pitch};

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    centre: Vector,
    half: Vector,
}

impl Area {
    pub const PITCH: Self = Self { centre: Vector::ZERO, half: pitch::CORNER };

    /// From the goal line of `defender` to `front`, which is an x in that team's own frame.
    pub fn from_goal_line(defender: Side, front: f64, half_width: f64) -> Self {
        let half_depth = (front + pitch::HALF_LENGTH) / 2.0;
        Self {
            centre: defender.orient_vector(Vector::new(front - half_depth, 0.0)),
            half: Vector::new(half_depth, half_width),
        }
    }

    pub fn expand_by(self, margin: f64) -> Self {
        Self { half: self.half + Vector::new(margin, margin), ..self }
    }

    pub fn contains(self, point: Vector) -> bool {
        let offset = point - self.centre;
        offset.x.abs() <= self.half.x && offset.y.abs() <= self.half.y
    }

    /// `point` moved onto the nearer of the two edges that run across the pitch.
    pub fn project_to_end(self, point: Vector) -> Vector {
        let offset = point - self.centre;
        let y = offset.y.max(-self.half.y).min(self.half.y);
        self.centre + Vector::new(self.half.x.copysign(offset.x), y)
    }

    /// `point` moved onto the edge whose line is nearest.
    pub fn project_to_edge(self, point: Vector) -> Vector {
        let offset = point - self.centre;
        if (offset.x.abs() - self.half.x).abs() < (offset.y.abs() - self.half.y).abs() {
            return self.project_to_end(point);
        }
        let x = offset.x.max(-self.half.x).min(self.half.x);
        self.centre + Vector::new(x, self.half.y.copysign(offset.y))
    }

    /// The corner that faces the halfway line, with the same sign of y as `point`.
    pub fn get_front_corner(self, point: Vector) -> Vector {
        Vector::new(
            self.centre.x - self.half.x.copysign(self.centre.x),
            self.half.y * get_y_sign(point),
        )
    }
}

pub(super) fn get_penalty_area(defender: Side) -> Area {
    Area::from_goal_line(defender, -pitch::PENALTY_AREA_X, pitch::PENALTY_AREA_HALF_WIDTH)
}

pub(super) fn get_goal_area(defender: Side) -> Area {
    Area::from_goal_line(defender, -pitch::GOAL_AREA_X, pitch::GOAL_AREA_HALF_WIDTH)
}

/// The sign of y, which is -1 for zero.
pub(super) fn get_y_sign(point: Vector) -> f64 {
    if point.y > 0.0 { 1.0 } else { -1.0 }
}

/// The side in whose half `point` lies.
pub(super) fn get_defending_side(point: Vector) -> Side {
    if point.x < 0.0 { Side::Left } else { Side::Right }
}

/// Clamps `point` to the pitch. If it is in the penalty area of `defender`, returns the area's
/// front corner.
pub(super) fn move_out_of_penalty_area(defender: Side, point: Vector) -> Vector {
    let (point, area) = (pitch::clamp_point(point, 0.0), get_penalty_area(defender));
    if area.contains(point) { area.get_front_corner(point) } else { point }
}

/// Clamps `point` to the pitch. If it is in a goal area, projects it onto the area's front edge.
pub(super) fn move_out_of_goal_areas(point: Vector) -> Vector {
    let (point, area) = (pitch::clamp_point(point, 0.0), get_goal_area(get_defending_side(point)));
    if area.contains(point) { Vector::new(area.get_front_corner(point).x, point.y) } else { point }
}

/// The point at `radius` from `centre` that is nearest to `point`.
pub(super) fn project_to_circle(point: Vector, centre: Vector, radius: f64) -> Vector {
    let offset = if point == centre { Vector::new(1.0, 1.0) } else { point - centre };
    centre + offset.to_unit_vector() * radius
}
