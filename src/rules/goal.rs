//! Whether the ball's path crosses a goal line between the posts.

use super::motion::Motion;
use super::{ServerParams, Side, pitch};
use crate::geometry::Vector;

/// The y at which the line through `path` reaches `x`.
fn compute_crossing_y(path: Motion, x: f64) -> f64 {
    path.position.y + path.velocity.y * (x - path.position.x) / path.velocity.x
}

/// The side whose goal the whole ball enters in one step from `start` to `end`, in the stadium's
/// frame.
pub fn find_entered_goal(start: Vector, end: Vector, server: &ServerParams) -> Option<Side> {
    let line_x = pitch::HALF_LENGTH + server.ball_size;
    let max_y = server.goal_width / 2.0 + pitch::POST_RADIUS;
    let starts_beside_goal = start.x.abs() > pitch::HALF_LENGTH && start.y.abs() > max_y;
    if end.x.abs() <= line_x || start.x.abs() > line_x || starts_beside_goal {
        return None;
    }
    let path = Motion { position: start, velocity: end - start };
    let defender = if end.x < 0.0 { Side::Left } else { Side::Right };
    (compute_crossing_y(path, line_x.copysign(end.x)).abs() <= max_y).then_some(defender)
}

/// Whether an untouched, noise-free `ball` reaches the goal line at +x between the posts, or less
/// than `margin` metres outside one.
pub fn is_on_target(ball: Motion, margin: f64, server: &ServerParams) -> bool {
    ball.compute_final_position(server.ball_decay).x > pitch::HALF_LENGTH
        && compute_crossing_y(ball, pitch::HALF_LENGTH).abs() < server.goal_width / 2.0 + margin
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goal_depends_on_the_crossing_point_and_not_on_the_end_point() {
        let server = ServerParams::default();
        let find =
            |start: [f64; 2], end: [f64; 2]| find_entered_goal(start.into(), end.into(), &server);
        assert_eq!(find([-52.4, 6.0], [-54.0, 8.0]), Some(Side::Left));
        assert_eq!(find([52.4, 8.0], [54.0, 6.0]), None);
        assert_eq!(find([51.0, 0.0], [52.55, 0.0]), None);
    }

    #[test]
    fn ball_is_on_target_only_if_it_reaches_the_goal_line_within_the_margin() {
        let check = |velocity: [f64; 2], margin| {
            let ball = Motion { position: Vector::new(42.5, 0.0), velocity: velocity.into() };
            is_on_target(ball, margin, &ServerParams::default())
        };
        assert!(check([2.0, 1.0], 0.0) && !check([0.5, 0.0], 0.0));
        assert!(check([2.0, 1.5], 0.8) && !check([2.0, 1.5], 0.0));
    }
}
