//! The noise-free motion of players and the ball in one cycle.

use serde::{Deserialize, Serialize};

use super::{PlayerType, ServerParams};
use crate::geometry::{Angle, Vector, quantize};

/// The factor by which a collision multiplies a velocity.
pub const COLLISION_VELOCITY_FACTOR: f64 = -0.1;
/// A dash that costs less stamina than this has no effect.
const MIN_DASH_COST: f64 = 1e-5;

/// The state of a moving object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Metres.
    pub position: Vector,
    /// Metres per cycle, after the cycle's decay.
    pub velocity: Vector,
}

impl Motion {
    /// An object at `position` with zero velocity.
    pub fn at_rest(position: Vector) -> Self {
        Self { position, velocity: Vector::ZERO }
    }

    /// Adds `acceleration` to the velocity. `max_speed` applies only if `acceleration` is not zero.
    #[inline]
    pub fn apply_acceleration(
        self,
        acceleration: Vector,
        max_acceleration: f64,
        max_speed: f64,
    ) -> Self {
        if acceleration == Vector::ZERO {
            return self;
        }
        Self {
            velocity: (self.velocity + acceleration.clamp_length(max_acceleration))
                .clamp_length(max_speed),
            ..self
        }
    }

    /// The state one cycle later, without acceleration.
    pub fn apply_inertia(self, decay: f64) -> Self {
        Self { position: self.position + self.velocity, velocity: self.velocity * decay }
    }

    /// The limit of the position as the velocity decays.
    pub fn compute_final_position(self, decay: f64) -> Vector {
        self.position + self.velocity / (1.0 - decay)
    }

    /// The ball's state one cycle after `acceleration`.
    #[inline]
    pub fn step_ball(self, acceleration: Vector, server: &ServerParams) -> Self {
        self.apply_acceleration(acceleration, server.ball_accel_max, server.ball_speed_max)
            .apply_inertia(server.ball_decay)
    }

    /// A player's state one cycle after `acceleration`.
    #[inline]
    pub fn step_player(
        self,
        acceleration: Vector,
        server: &ServerParams,
        player_type: &PlayerType,
    ) -> Self {
        self.apply_acceleration(acceleration, server.player_accel_max, player_type.player_speed_max)
            .apply_inertia(player_type.player_decay)
    }
}

/// The dash parameters of one leg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    /// 0 to 100 by default.
    pub power: f64,
    /// Degrees from the body direction.
    pub direction: f64,
}

/// The effect of a dash.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DashEffect {
    /// The acceleration, with x along the body as it faced before the dash.
    pub acceleration: Vector,
    /// Degrees that the body turns.
    pub rotation: f64,
    /// Units of stamina.
    pub stamina_cost: f64,
}

/// The fraction of a dash's power that is effective at `degrees` from the body direction.
pub fn compute_dash_rate(degrees: f64, server: &ServerParams) -> f64 {
    let right_angles = degrees.abs() / 90.0;
    let end = if right_angles > 1.0 { server.back_dash_rate } else { 1.0 };
    (server.side_dash_rate + (end - server.side_dash_rate) * (right_angles - 1.0).abs())
        .clamp(0.0, 1.0)
}

/// The effect of a dash by a player who has `stamina` and `effort`.
#[inline]
pub fn compute_dash_effect(
    [left, right]: [Leg; 2],
    stamina: f64,
    effort: f64,
    server: &ServerParams,
    player_type: &PlayerType,
) -> DashEffect {
    let is_plain = left == right && left.direction == 0.0 && left.power >= MIN_DASH_COST;
    let max_power = server.max_dash_power.min(stamina + player_type.extra_stamina);
    if is_plain && left.power <= max_power {
        // The common case: a forward dash that no limit affects. y has the sign of the sine.
        let size = left.power * effort * player_type.dash_power_rate;
        let acceleration = Vector::new(1.0, left.direction) * size;
        return DashEffect { acceleration, rotation: 0.0, stamina_cost: left.power };
    }
    compute_general_dash_effect([left, right], stamina, effort, server, player_type)
}

fn compute_general_dash_effect(
    [left, right]: [Leg; 2],
    stamina: f64,
    effort: f64,
    server: &ServerParams,
    player_type: &PlayerType,
) -> DashEffect {
    let limit = |power: f64| power.max(server.min_dash_power).min(server.max_dash_power);
    // A leg costs half of a positive power, and the full magnitude of a negative power.
    let cost = |leg: Leg| limit(leg.power).abs() * if leg.power < 0.0 { 1.0 } else { 0.5 };
    let requested_cost = cost(left) + cost(right);
    if requested_cost < MIN_DASH_COST {
        return DashEffect::default();
    }
    let stamina_cost = requested_cost.min(stamina + player_type.extra_stamina);
    let (mut left_cost, mut right_cost) = (cost(left), cost(right));
    if stamina_cost < requested_cost {
        // rcssserver normalises the right leg's cost with the left leg's already reduced cost, so a
        // dash limited by stamina rotates the body to the left.
        left_cost = stamina_cost * left_cost / requested_cost;
        right_cost = stamina_cost * right_cost / (left_cost + right_cost).max(f64::MIN_POSITIVE);
    }
    let compute_acceleration = |leg: Leg, actual_cost: f64| {
        let power = limit(if leg.power < 0.0 { -actual_cost } else { 2.0 * actual_cost });
        let size = power * effort * player_type.dash_power_rate;
        let mut degrees = leg.direction.max(server.min_dash_angle).min(server.max_dash_angle);
        if server.dash_angle_step > 0.0 {
            degrees = quantize(degrees, server.dash_angle_step);
        }
        Vector::from_polar(size * compute_dash_rate(degrees, server), Angle::from_degrees(degrees))
    };
    let left_acceleration = compute_acceleration(left, left_cost);
    if left == right && left_cost == right_cost {
        return DashEffect { acceleration: left_acceleration, rotation: 0.0, stamina_cost };
    }
    let right_acceleration = compute_acceleration(right, right_cost);
    DashEffect {
        acceleration: (left_acceleration + right_acceleration) * 0.5,
        rotation: ((left_acceleration.x - right_acceleration.x) / (2.0 * player_type.player_size))
            .to_degrees(),
        stamina_cost,
    }
}

/// The degrees that the body turns for each degree of a `turn` command's moment.
pub fn compute_turn_rate(speed: f64, player_type: &PlayerType) -> f64 {
    1.0 / (1.0 + player_type.inertia_moment * speed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_effect(left: (f64, f64), right: (f64, f64), stamina: f64) -> DashEffect {
        let legs = [left, right].map(|(power, direction)| Leg { power, direction });
        compute_dash_effect(legs, stamina, 1.0, &ServerParams::default(), &PlayerType::default())
    }

    #[test]
    fn two_legged_dashes_match_the_server() {
        for (right, rotation, forward, cost) in [
            ((100.0, 0.0), 0.0, 0.6, 100.0),
            ((50.0, 0.0), 28.6, 0.45, 75.0),
            ((0.0, 0.0), 57.3, 0.3, 50.0),
            ((100.0, 180.0), 97.4, 0.09, 100.0),
        ] {
            let effect = compute_effect((100.0, 0.0), right, 8000.0);
            assert!((effect.rotation - rotation).abs() < 0.06, "{effect:?}");
            assert!((effect.acceleration.x - forward).abs() < 1e-9, "{effect:?}");
            assert_eq!(effect.stamina_cost, cost);
        }
    }

    #[test]
    fn dash_at_zero_stamina_rotates_left() {
        assert!((compute_effect((100.0, 0.0), (100.0, 0.0), 0.0).rotation + 9.5).abs() < 0.06);
    }
}
