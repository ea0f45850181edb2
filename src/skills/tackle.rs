//! Tackling, which reaches further than a kick and then immobilises the player.

use crate::geometry::{Angle, Vector};
use crate::protocol::Command;
use crate::rules::motion::Motion;
use crate::rules::touch;
use crate::world::WorldModel;

/// The spacing of the candidate directions, in degrees.
const DIRECTION_STEP_DEGREES: usize = 15;
/// The maximum age of the ball's estimate at which a tackle is considered, in cycles.
const MAX_BALL_AGE: u32 = 1;

/// The probability that a tackle in this cycle reaches the ball; `foul` selects a foul tackle.
pub fn compute_success_probability(world: &WorldModel, foul: bool) -> f64 {
    let server = world.get_server_params();
    if world.ball.age > MAX_BALL_AGE
        || world.get_ball_distance() > server.tackle_dist + server.tackle_width
    {
        return 0.0;
    }
    touch::compute_tackle_probability(
        world.me.to_body_frame(world.ball.get_position()),
        foul,
        server,
    )
}

/// The tackle that maximises `score_ball` of the ball's resulting motion, and that score.
pub fn select_best_tackle(
    world: &WorldModel,
    foul: bool,
    score_ball: impl Fn(Motion) -> f64,
) -> (Command, f64) {
    let (server, ball_offset) =
        (world.get_server_params(), world.me.to_body_frame(world.ball.get_position()));
    let (mut best_direction, mut best_score) = (0.0, f64::NEG_INFINITY);
    for direction in (-180..180).step_by(DIRECTION_STEP_DEGREES).map(f64::from) {
        let acceleration = Vector::from_polar(
            touch::compute_tackle_acceleration(ball_offset, direction, server),
            world.me.kinematics.body + Angle::from(direction),
        );
        let ball = world.ball.motion.apply_acceleration(
            acceleration,
            server.ball_accel_max,
            server.ball_speed_max,
        );
        let score = score_ball(ball);
        if score > best_score {
            (best_direction, best_score) = (direction, score);
        }
    }
    (Command::Tackle { direction: best_direction, foul }, best_score)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::test_support::build_world;

    #[test]
    fn success_probability_follows_the_server_formula_for_a_recently_observed_ball() {
        let mut world = build_world(1.0, 0.0);
        // 1 - (x / tackle_dist)^tackle_exponent
        assert!(
            (compute_success_probability(&world, false) - (1.0 - 0.5_f64.powi(6))).abs() < 1e-12
        );
        world.ball.age = 2;
        assert_eq!(compute_success_probability(&world, false), 0.0);
    }

    #[test]
    fn tackle_direction_maximises_the_score() {
        let (command, speed) =
            select_best_tackle(&build_world(1.0, 0.0), false, |ball| ball.velocity.x);
        assert_eq!(command, Command::Tackle { direction: 0.0, foul: false });
        assert!((speed - 2.7).abs() < 1e-9);
    }
}
