//! Running and turning with the two-legged dash, and stamina management.

use crate::geometry::{Angle, Vector};
use crate::protocol::Command;
use crate::rules::motion::{self, Leg};
use crate::world::{KinematicState, WorldModel};

/// The direction error that is not corrected, in degrees.
const DIRECTION_TOLERANCE_DEGREES: f64 = 2.0;
/// The direction error above which a turn is better than a turning dash, in degrees.
const MAX_DASH_TURN_DEGREES: f64 = 65.0;
/// The dash direction that is opposite to the body direction, in degrees.
const BACKWARD_DEGREES: f64 = 180.0;
/// The distance below which a sideways or backward dash is faster than turning, in metres.
const MAX_SIDESTEP_DISTANCE: f64 = 1.2;
/// The stamina kept above the threshold at which recovery decays for the rest of the half.
const STAMINA_RESERVE: f64 = 150.0;
/// The fraction of its recovery per cycle that a player may spend even below that reserve.
const MIN_RECOVERY_SPENT: f64 = 0.3;
/// The duration of the sprint for which a sustainable speed is computed, in cycles.
const SPRINT_CYCLES: f64 = 8.0;
/// The speed ratio of an exhausted player, which still has its `extra_stamina`.
const MIN_SPEED_RATIO: f64 = 0.3;

/// `power`, limited to `max_dash_power` and to what the player can spend without a lasting loss of
/// recovery or effort.
pub fn limit_dash_power(world: &WorldModel, power: f64) -> f64 {
    power.min(world.get_server_params().max_dash_power).min(compute_spare_stamina(world))
}

/// The fraction of its top speed that the player can sustain for a short sprint.
pub fn compute_sustainable_speed_ratio(world: &WorldModel) -> f64 {
    let (player_type, body_sense) = (&world.me.player_type, &world.me.body_sense);
    let power = compute_spare_stamina(world) / SPRINT_CYCLES + player_type.stamina_inc_max;
    let power_ratio = (power / world.get_server_params().max_dash_power).min(1.0);
    (power_ratio * body_sense.effort / player_type.effort_max).max(MIN_SPEED_RATIO)
}

/// The stamina that the player can plan with. It is below the sensed stamina if the player has
/// consumed its stamina capacity faster than the half has elapsed.
pub fn compute_stamina_budget(world: &WorldModel) -> f64 {
    let (server, body_sense) = (world.get_server_params(), &world.me.body_sense);
    let time = f64::from(body_sense.time);
    let half_cycles = f64::from(server.convert_to_cycles(server.half_time));
    let is_normal_time = time < half_cycles * f64::from(server.nr_normal_halfs);
    if server.stamina_capacity < 0.0 || !is_normal_time {
        return body_sense.stamina;
    }
    let reserved =
        (server.stamina_capacity + server.stamina_max) * (1.0 - (time / half_cycles).fract());
    let budget = server.stamina_max + body_sense.capacity + body_sense.stamina - reserved;
    // Without capacity there is no recovery, so a high stamina level has no benefit.
    if body_sense.capacity == 0.0 { budget } else { budget.min(body_sense.stamina) }
}

fn compute_spare_stamina(world: &WorldModel) -> f64 {
    let (server, body_sense) = (world.get_server_params(), &world.me.body_sense);
    let min_stamina =
        server.recover_dec_thr.max(server.effort_dec_thr) * server.stamina_max + STAMINA_RESERVE;
    // Without capacity there is no recovery to protect.
    if body_sense.capacity == 0.0 {
        body_sense.stamina + world.me.player_type.extra_stamina
    } else {
        (body_sense.stamina - min_stamina)
            .max(MIN_RECOVERY_SPENT * world.me.player_type.stamina_inc_max)
    }
}

/// The acceleration of a forward dash per unit of power.
pub fn compute_dash_rate(world: &WorldModel) -> f64 {
    world.me.player_type.dash_power_rate * world.me.body_sense.effort
}

fn build_turn(world: &WorldModel, start: KinematicState, direction: Angle) -> Command {
    let rate = motion::compute_turn_rate(start.motion.velocity.length(), &world.me.player_type);
    let limit = world.get_server_params().maxmoment;
    Command::Turn { moment: ((direction - start.body).to_degrees() / rate).max(-limit).min(limit) }
}

/// Turns the body towards `direction`, compensating for inertia.
pub fn turn_to_direction(world: &WorldModel, direction: Angle) -> Command {
    build_turn(world, world.me.kinematics, direction)
}

/// Turns the body towards `point`, from the player's position in the next cycle.
pub fn turn_to_point(world: &WorldModel, point: Vector) -> Command {
    turn_to_direction(
        world,
        (point - world.me.get_position() - world.me.kinematics.motion.velocity).to_angle(),
    )
}

/// The dash, turning dash or turn that best moves a player in the state `start` along `direction`.
pub fn run_in_direction(
    world: &WorldModel,
    start: KinematicState,
    direction: Angle,
    power: f64,
) -> Command {
    let (server, player_type) = (world.get_server_params(), &world.me.player_type);
    let error = direction - start.body;
    if error.abs() < DIRECTION_TOLERANCE_DEGREES {
        return Command::Dash(Leg { power, direction: 0.0 });
    }
    let max_turn =
        server.maxmoment * motion::compute_turn_rate(start.motion.velocity.length(), player_type);
    // The difference in forward power between the legs that removes the whole error.
    let power_difference =
        error.to_radians().abs() * 2.0 * player_type.player_size / compute_dash_rate(world);
    let outer_power =
        power_difference.max(power).min(limit_dash_power(world, server.max_dash_power));
    let max_power_difference = outer_power * (1.0 + server.back_dash_rate);
    let max_dash_turn = error.abs() * (max_power_difference / power_difference).min(1.0);
    let is_sprint = power > server.max_dash_power / 2.0;
    if (error.abs() > MAX_DASH_TURN_DEGREES || power_difference > 2.0 * power)
        && (max_turn >= max_dash_turn || !is_sprint)
    {
        return build_turn(world, start, direction);
    }
    let inner = if power_difference <= outer_power {
        Leg { power: outer_power - power_difference, direction: 0.0 }
    } else {
        let power = ((power_difference - outer_power) / server.back_dash_rate).min(outer_power);
        Leg { power, direction: BACKWARD_DEGREES }
    };
    let outer = Leg { power: outer_power, direction: 0.0 };
    let (left, right) = if error.to_degrees() > 0.0 { (outer, inner) } else { (inner, outer) };
    Command::DashLegs { left: Some(left), right: Some(right) }
}

/// A dash in any direction, without turning, that gives as much of `acceleration` as `max_power`
/// allows.
pub fn dash_without_turning(world: &WorldModel, acceleration: Vector, max_power: f64) -> Command {
    let direction = (acceleration.to_angle() - world.me.kinematics.body).to_degrees();
    let rate =
        compute_dash_rate(world) * motion::compute_dash_rate(direction, world.get_server_params());
    Command::Dash(Leg { power: (acceleration.length() / rate).min(max_power), direction })
}

/// Runs so as to come to rest at `target`. Returns `None` if the player will stop within
/// `tolerance` metres of it.
pub fn run_to_point(
    world: &WorldModel,
    target: Vector,
    power: f64,
    tolerance: f64,
) -> Option<Command> {
    let offset = target - world.me.predict_rest_position();
    let (distance, power) = (offset.length(), limit_dash_power(world, power));
    // An acceleration displaces the player by 1 / (1 - decay) times its size in total.
    let acceleration = offset * (1.0 - world.me.player_type.player_decay);
    (distance > tolerance).then(|| {
        if distance < MAX_SIDESTEP_DISTANCE {
            dash_without_turning(world, acceleration, power)
        } else {
            let power = power.min(acceleration.length() / compute_dash_rate(world));
            run_in_direction(world, world.me.kinematics, offset.to_angle(), power)
        }
    })
}

/// Runs to `target`, and within `tolerance` metres of it turns towards `face_point`.
pub fn run_and_face(
    world: &WorldModel,
    target: Vector,
    power: f64,
    tolerance: f64,
    face_point: Vector,
) -> Command {
    run_to_point(world, target, power, tolerance)
        .unwrap_or_else(|| turn_to_point(world, face_point))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::test_support::{build_world, execute_command};

    #[test]
    fn dash_power_is_limited_near_the_recovery_threshold() {
        // The threshold is 0.3 * 8000 = 2400, the reserve 150, and recovery 45 per cycle.
        for (stamina, expected) in [(8000.0, 100.0), (2600.0, 50.0), (2000.0, 13.5)] {
            let mut world = build_world(0.0, 0.0);
            world.me.body_sense.stamina = stamina;
            assert!((limit_dash_power(&world, 200.0) - expected).abs() < 1e-9, "stamina {stamina}");
        }
    }

    #[test]
    fn turn_moment_compensates_for_inertia() {
        let mut world = build_world(0.0, 0.0);
        world.me.kinematics.motion.velocity = Vector::new(0.2, 0.0);
        // The inertia factor is 1 + 5 * 0.2 = 2.
        assert_eq!(turn_to_direction(&world, Angle::from(40.0)), Command::Turn { moment: 80.0 });
        assert_eq!(
            turn_to_direction(&world, Angle::from(-120.0)),
            Command::Turn { moment: -180.0 }
        );
    }

    #[test]
    fn turning_dash_corrects_a_small_error_while_accelerating() {
        let mut world = build_world(0.0, 0.0);
        let command = run_in_direction(&world, world.me.kinematics, Angle::from(20.0), 100.0);
        execute_command(&mut world, &command);
        assert!((world.me.kinematics.body.to_degrees() - 20.0).abs() < 1e-6, "{command:?}");
        assert!(world.me.get_position().x > 0.4);
    }

    #[test]
    fn run_comes_to_rest_at_the_target() {
        let (mut world, target) = (build_world(0.0, 0.0), Vector::new(-6.0, 8.0));
        for _ in 0..13 {
            let command = run_to_point(&world, target, 100.0, 0.1).unwrap_or(Command::Done);
            execute_command(&mut world, &command);
        }
        assert!(
            world.me.predict_rest_position().distance(target) <= 0.1,
            "{:?}",
            world.me.kinematics
        );
    }
}
