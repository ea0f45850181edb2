//! Intercepting a moving ball, by testing each of its future positions with the server's dash
//! model.

use super::run;
use crate::geometry::Vector;
use crate::protocol::Command;
use crate::rules::motion::{self, Motion};
use crate::rules::pitch;
use crate::world::{MAX_INTERCEPT_CYCLES, WorldModel};

/// The maximum duration of an interception that dashes without turning, in cycles.
const MAX_SIDESTEP_CYCLES: u32 = 5;
/// The number of simulated turning cycles, after which a run is assumed to be straight.
const MAX_TURN_CYCLES: u32 = 3;
/// The margin for noise that is subtracted from the reach in the next cycle, in metres.
const BASE_REACH_MARGIN: f64 = 0.08;
/// The growth of that margin per later cycle, in metres.
const REACH_MARGIN_PER_CYCLE: f64 = 0.05;
/// The upper bound of that margin, in metres.
const MAX_REACH_MARGIN: f64 = 0.4;
/// The best distance of a received ball from the player's centre, in metres: far enough to avoid
/// a collision, and near enough for a strong kick.
const RECEPTION_DISTANCE: f64 = 0.6;
/// The excess over [`RECEPTION_DISTANCE`] for which the player does not dash, in metres.
const RECEPTION_TOLERANCE: f64 = 0.2;
/// The maximum shortfall of a run that is attempted when none succeeds, in metres.
const MAX_SHORTFALL: f64 = 1.5;

/// A plan to intercept the ball.
#[derive(Clone, Debug)]
pub struct Interception {
    /// Cycles until the ball is within reach.
    pub cycles: u32,
    /// The ball's position at that time.
    pub point: Vector,
    /// The command for the current cycle.
    pub command: Command,
}

/// The parameters of an interception.
#[derive(Clone, Copy, Debug)]
pub struct InterceptOptions {
    /// The distance from the ball at which the player controls it, in metres.
    pub reach: f64,
    /// The dash power.
    pub power: f64,
    /// The earliest cycle of the interception, counted from now.
    pub min_cycles: u32,
    /// The point to turn towards if there is spare time.
    pub face_point: Vector,
}

impl InterceptOptions {
    /// The options for the earliest interception at full power, facing the opponents' goal.
    pub fn at_full_power(world: &WorldModel) -> Self {
        let power = run::limit_dash_power(world, f64::INFINITY);
        Self {
            reach: world.get_kickable_distance(),
            power,
            min_cycles: 1,
            face_point: pitch::THEIR_GOAL,
        }
    }
}

/// The earliest interception on the pitch. If there is none, the result has the run with the
/// smallest shortfall, and the prediction horizon as its `cycles`.
pub fn plan_interception(world: &WorldModel, options: InterceptOptions) -> Interception {
    let (mut ball, position) = (world.ball.motion, world.me.get_position());
    let max_speed = world.me.player_type.player_speed_max;
    let (mut best_shortfall, mut best_command) = (MAX_SHORTFALL, None);
    for cycles in 1..=MAX_INTERCEPT_CYCLES {
        let next_ball = ball.apply_inertia(world.get_server_params().ball_decay);
        if cycles > 1 && !pitch::contains(next_ball.position, -world.get_server_params().ball_size)
        {
            break;
        }
        ball = next_ball;
        let min_shortfall =
            position.distance(ball.position) - options.reach - max_speed * f64::from(cycles);
        if cycles >= options.min_cycles && min_shortfall < best_shortfall {
            let (shortfall, command) = simulate_run(world, ball.position, cycles, options);
            if shortfall <= 0.0 {
                return Interception { cycles, point: ball.position, command };
            } else if shortfall < best_shortfall {
                (best_shortfall, best_command) = (shortfall, Some(command));
            }
        }
    }
    let command = best_command.unwrap_or_else(|| {
        let face_point = world.ball.get_position();
        run::run_and_face(world, ball.position, options.power, RECEPTION_DISTANCE, face_point)
    });
    Interception { cycles: MAX_INTERCEPT_CYCLES, point: ball.position, command }
}

/// The displacement per unit of initial velocity in `steps` cycles, at most [`MAX_INTERCEPT_CYCLES`].
fn compute_inertia_distance(decay: f64, steps: u32) -> f64 {
    // Exponentiation by squaring: `powi` may round differently on another platform.
    let (mut power, mut factor) = (1.0, decay);
    for bit in 0..=MAX_INTERCEPT_CYCLES.ilog2() {
        power *= std::hint::select_unpredictable(steps >> bit & 1 == 1, factor, 1.0);
        factor *= factor;
    }
    (1.0 - power) / (1.0 - decay)
}

/// The displacement in `steps` cycles per unit of acceleration applied in each.
fn compute_dash_distance(decay: f64, steps: u32) -> f64 {
    (f64::from(steps) - decay * compute_inertia_distance(decay, steps)) / (1.0 - decay)
}

/// Turns towards `face_point`, but only so far that the neck can still follow the ball.
fn turn_for_reception(world: &WorldModel, face_point: Vector) -> Command {
    let (position, max_neck) = (world.me.get_position(), world.get_server_params().maxneckang);
    let ball_direction = (world.ball.get_position() - position).to_angle();
    let offset = ((face_point - position).to_angle() - ball_direction).to_degrees();
    run::turn_to_direction(world, ball_direction + offset.clamp(-max_neck, max_neck).into())
}

/// The distance by which the best run of `cycles` falls short of `target`, and its first command.
fn simulate_run(
    world: &WorldModel,
    target: Vector,
    cycles: u32,
    options: InterceptOptions,
) -> (f64, Command) {
    let (me, server) = (&world.me, world.get_server_params());
    let decay = me.player_type.player_decay;
    let margin = BASE_REACH_MARGIN + REACH_MARGIN_PER_CYCLE * f64::from(cycles - 1);
    let reach = options.reach - margin.min(MAX_REACH_MARGIN);
    let predict_offset = |motion: Motion, steps: u32| {
        target - motion.position - motion.velocity * compute_inertia_distance(decay, steps)
    };
    let offset = predict_offset(me.kinematics.motion, cycles);
    let distance = offset.length();
    let max_acceleration = options.power * run::compute_dash_rate(world);

    let collides =
        cycles == 1 && distance < me.player_type.player_size + server.ball_size + BASE_REACH_MARGIN;
    if distance < reach.min(RECEPTION_DISTANCE + RECEPTION_TOLERANCE) && !collides {
        return (0.0, turn_for_reception(world, options.face_point));
    }
    let direction_error = offset.to_angle() - me.kinematics.body;
    let sidestep_distance = max_acceleration
        * motion::compute_dash_rate(direction_error.to_degrees(), server)
        * compute_dash_distance(decay, cycles);
    let build_sidestep = || {
        let size = (distance - RECEPTION_DISTANCE) / compute_inertia_distance(decay, cycles);
        run::dash_without_turning(world, offset.to_unit_vector() * size, options.power)
    };
    let sidestep_shortfall = if cycles <= MAX_SIDESTEP_CYCLES {
        distance - reach - sidestep_distance
    } else {
        f64::INFINITY
    };
    if cycles == 1 || sidestep_shortfall <= RECEPTION_DISTANCE - reach {
        return (sidestep_shortfall, build_sidestep());
    }

    let (mut kinematics, mut first_command, mut remaining_cycles) = (me.kinematics, None, cycles);
    while remaining_cycles > 0 && cycles - remaining_cycles < MAX_TURN_CYCLES {
        let direction = predict_offset(kinematics.motion, remaining_cycles).to_angle();
        let command = run::run_in_direction(world, kinematics, direction, options.power);
        let is_straight = matches!(command, Command::Dash(_));
        kinematics = me.predict_kinematics(kinematics, &command, server);
        first_command.get_or_insert(command);
        remaining_cycles -= 1;
        if is_straight {
            break;
        }
    }
    let remaining_offset = predict_offset(kinematics.motion, remaining_cycles);
    let dash_distance = max_acceleration * compute_dash_distance(decay, remaining_cycles);
    let displacement = Vector::from_polar(dash_distance, kinematics.body);
    // Over several cycles, turning dashes correct a small direction error at negligible cost.
    let final_distance = if remaining_cycles > 1 {
        remaining_offset.length() - displacement.length()
    } else {
        remaining_offset.distance(remaining_offset.project_onto_segment(Vector::ZERO, displacement))
    };
    let shortfall = final_distance - reach;
    match first_command {
        Some(command) if shortfall <= sidestep_shortfall.max(0.0) => (shortfall, command),
        _ => (sidestep_shortfall, build_sidestep()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::test_support::{build_world, execute_command};

    #[test]
    fn resting_ball_is_reached_after_the_minimum_number_of_dashes() {
        // n dashes cover n - (1 - 0.4^n) 2/3 metres, and the reach is 1.085 - 0.4 m.
        let world = build_world(10.0, 0.0);
        assert_eq!(plan_interception(&world, InterceptOptions::at_full_power(&world)).cycles, 10);
        assert_eq!(
            plan_interception(
                &world,
                InterceptOptions { min_cycles: 14, ..InterceptOptions::at_full_power(&world) }
            )
            .cycles,
            14
        );
    }

    #[test]
    fn moving_ball_is_kickable_by_the_predicted_cycle() {
        let mut world = build_world(-15.0, 6.0);
        world.ball.motion.velocity = Vector::new(2.0, 0.0);
        let predicted_cycles =
            plan_interception(&world, InterceptOptions::at_full_power(&world)).cycles;
        assert!(predicted_cycles < 10, "{predicted_cycles}");
        let is_reached = (0..predicted_cycles).any(|_| {
            let command =
                plan_interception(&world, InterceptOptions::at_full_power(&world)).command;
            execute_command(&mut world, &command);
            world.can_kick()
        });
        assert!(is_reached);
    }

    #[test]
    fn ball_that_leaves_the_pitch_has_no_interception() {
        let mut world = build_world(0.0, 30.0);
        world.ball.motion.velocity = Vector::new(0.0, 2.0);
        assert_eq!(
            plan_interception(&world, InterceptOptions::at_full_power(&world)).cycles,
            MAX_INTERCEPT_CYCLES
        );
    }
}
