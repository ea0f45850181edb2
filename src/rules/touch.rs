//! Kicks, tackles and catches. `ball` is always the ball's position in the player's frame: relative
//! to the player, with x along the body.

use super::{PlayerType, ServerParams};
use crate::geometry::{Vector, inverse_lerp};

/// The fraction of a kick's power that is lost, and of its noise that is added, per unit of penalty.
const KICK_PENALTY_WEIGHT: f64 = 0.25;
/// The relative increase in noise for a ball at its maximum speed.
const BALL_SPEED_NOISE_WEIGHT: f64 = 0.5;
/// The relative increase in noise for a tackle that is certain to succeed.
const TACKLE_PROBABILITY_NOISE_WEIGHT: f64 = 0.5;
/// The fraction of a tackle's power that is lost for a ball directly behind the player.
const TACKLE_ANGLE_LOSS: f64 = 0.5;

/// The sum of the angle and distance penalties: 0 for a ball in contact with the player's front, up
/// to 2 for one behind it at the edge of the kickable area.
fn compute_kick_penalty(ball: Vector, server: &ServerParams, player_type: &PlayerType) -> f64 {
    let gap = ball.length() - player_type.player_size - server.ball_size;
    ball.to_angle().abs() / 180.0 + gap / player_type.kickable_margin
}

/// `ball_speed` as a fraction of the maximum speed after decay.
fn compute_speed_ratio(ball_speed: f64, server: &ServerParams) -> f64 {
    ball_speed / (server.ball_speed_max * server.ball_decay)
}

/// The ball's acceleration for each unit of a kick's power.
pub fn compute_kick_rate(ball: Vector, server: &ServerParams, player_type: &PlayerType) -> f64 {
    player_type.kick_power_rate
        * (1.0 - KICK_PENALTY_WEIGHT * compute_kick_penalty(ball, server, player_type))
}

/// The maximum length of the noise that a kick adds to the ball's acceleration.
pub fn compute_kick_noise(
    power: f64,
    ball: Vector,
    ball_speed: f64,
    server: &ServerParams,
    player_type: &PlayerType,
) -> f64 {
    let noise_factor = 1.0
        + KICK_PENALTY_WEIGHT * compute_kick_penalty(ball, server, player_type)
        + BALL_SPEED_NOISE_WEIGHT * compute_speed_ratio(ball_speed, server);
    player_type.kick_rand * power / server.maxpower * noise_factor
}

/// The probability that a tackle succeeds. Pass `foul` only if an opponent can kick the ball.
pub fn compute_tackle_probability(ball: Vector, foul: bool, server: &ServerParams) -> f64 {
    let length = if ball.x > 0.0 { server.tackle_dist } else { server.tackle_back_dist };
    if ball.x.abs() >= length || ball.y.abs() >= server.tackle_width {
        return 0.0;
    }
    let exponent = if foul { server.foul_exponent } else { server.tackle_exponent };
    let failure_probability = libm::pow(ball.x.abs() / length, exponent)
        + libm::pow(ball.y.abs() / server.tackle_width, exponent);
    (1.0 - failure_probability).max(0.0)
}

/// Whether a tackle goes through an opponent who faces away from it. Against a running opponent the
/// referee may call that a foul. `ball` and `opponent` are relative to the tackler, `heading` is the
/// opponent's body direction, and `clearance` is the sum of both players' sizes.
pub(crate) fn is_tackle_from_behind(
    ball: Vector,
    opponent: Vector,
    heading: Vector,
    clearance: f64,
) -> bool {
    let offset = opponent.to_local_frame(ball.to_unit_vector());
    offset.length_squared() <= ball.length_squared()
        && offset.x >= 0.0
        && offset.y.abs() <= clearance
        && heading.dot(ball) >= 0.0
}

/// The magnitude of the ball's acceleration from a tackle aimed `degrees` from the body direction.
pub fn compute_tackle_acceleration(ball: Vector, degrees: f64, server: &ServerParams) -> f64 {
    let power = server.max_back_tackle_power
        + (server.max_tackle_power - server.max_back_tackle_power) * (1.0 - degrees.abs() / 180.0);
    scale_tackle_power(power, ball, server)
}

/// The magnitude of the ball's acceleration from a tackle with `power`.
pub(crate) fn scale_tackle_power(power: f64, ball: Vector, server: &ServerParams) -> f64 {
    power * server.tackle_power_rate * (1.0 - TACKLE_ANGLE_LOSS * ball.to_angle().abs() / 180.0)
}

/// The maximum length of the noise that a tackle with this success `probability` adds.
pub fn compute_tackle_noise(
    probability: f64,
    ball_speed: f64,
    server: &ServerParams,
    player_type: &PlayerType,
) -> f64 {
    let noise_factor = 1.0
        + TACKLE_PROBABILITY_NOISE_WEIGHT * probability
        + BALL_SPEED_NOISE_WEIGHT * compute_speed_ratio(ball_speed, server);
    player_type.kick_rand * server.tackle_rand_factor * noise_factor
}

/// The lengths of the rectangles in which a catch is certain, and in which it is possible.
pub fn compute_catch_lengths(server: &ServerParams, player_type: &PlayerType) -> (f64, f64) {
    let stretch = server.catchable_area_l * (player_type.catchable_area_l_stretch - 1.0);
    (server.catchable_area_l - stretch, server.catchable_area_l + stretch)
}

/// The probability of a catch, or `None` if `ball` is outside the catchable rectangle. Here the x
/// of `ball` is along the catch direction.
pub fn compute_catch_probability(
    ball: Vector,
    server: &ServerParams,
    player_type: &PlayerType,
) -> Option<f64> {
    let (certain, possible) = compute_catch_lengths(server, player_type);
    let reached =
        (0.0..=possible).contains(&ball.x) && ball.y.abs() <= server.catchable_area_w / 2.0;
    let fraction = if ball.x <= certain { 1.0 } else { inverse_lerp(ball.x, possible, certain) };
    reached.then_some(server.catch_probability * fraction)
}
