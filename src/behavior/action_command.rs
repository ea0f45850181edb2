//! Converts a planned action into this cycle's body command.

use crate::geometry::Vector;
use crate::planner::{Action, ActionKind};
use crate::protocol::Command;
use crate::rules::pitch;
use crate::skills::kick::{self, Kicker};
use crate::skills::run;
use crate::world::WorldModel;

/// The fraction of an action's speed that one kick must reach to make a set-up kick unnecessary.
const MIN_ONE_TOUCH_SPEED_RATIO: f64 = 0.97;

/// Returns the command for `action`, and whether it releases the ball. With `must_release` there is
/// no set-up kick.
pub(super) fn select_action_command(
    world: &WorldModel,
    action: &Action,
    must_release: bool,
) -> (Command, bool) {
    let kicker = Kicker::from_world(world);
    let direction = (action.target - world.ball.get_position()).to_unit_vector();
    let velocity = direction * action.speed;
    match action.kind {
        ActionKind::Hold => (hold_ball(world, &kicker, velocity), false),
        ActionKind::Dribble => {
            (run_with_ball(world, velocity).unwrap_or_else(|| kicker.build_kick(velocity)), false)
        }
        _ if must_release
            || !action.two_touches
            || kicker.compute_max_speed(direction, kicker.compute_max_acceleration())
                >= MIN_ONE_TOUCH_SPEED_RATIO * action.speed =>
        {
            (kicker.build_kick(velocity), true)
        }
        _ => match kicker.plan_first_touch(action.target, action.speed, &world.their_team) {
            Some(placement) => (kicker.build_kick(placement.velocity), false),
            None => (kicker.build_kick(velocity), true),
        },
    }
}

/// Kicks the ball to `velocity`, or turns to the opponents' goal if the ball is safe without a kick.
fn hold_ball(world: &WorldModel, kicker: &Kicker, velocity: Vector) -> Command {
    let next_ball = world.ball.get_position() + world.ball.motion.velocity;
    if kicker.is_kickable_next_cycle()
        && kick::estimate_loss_risk(next_ball, &world.their_team) == 0.0
    {
        run::turn_to_point(world, pitch::THEIR_GOAL)
    } else {
        kicker.build_kick(velocity)
    }
}

/// A dash of a dribble, if the ball's velocity is close enough to `target_velocity` without a kick.
fn run_with_ball(world: &WorldModel, target_velocity: Vector) -> Option<Command> {
    /// Accepted ratios of the ball's speed along the dribble to the target speed.
    const SPEED_RATIO_RANGE: std::ops::Range<f64> = 0.6..1.35;
    /// The maximum ratio of the ball's lateral speed to its speed along the dribble.
    const MAX_LATERAL_SPEED_RATIO: f64 = 0.33;
    /// The probability of losing the ball that is accepted to save a kick.
    const MAX_LOSS_PROBABILITY: f64 = 0.1;
    /// Metres between the ball and the body that avoid a collision.
    const MIN_BODY_CLEARANCE: f64 = 0.08;
    /// Metres by which the ball may trail the player's centre.
    const MAX_TRAILING_DISTANCE: f64 = 0.1;
    let (ball, direction) = (world.ball.motion, target_velocity.to_unit_vector());
    let local_velocity = ball.velocity.to_local_frame(direction);
    if !SPEED_RATIO_RANGE.contains(&(local_velocity.x / target_velocity.length()))
        || local_velocity.y.abs() > MAX_LATERAL_SPEED_RATIO * local_velocity.x
    {
        return None;
    }
    let power = run::limit_dash_power(world, f64::INFINITY);
    let command =
        run::run_in_direction(world, world.me.kinematics, ball.velocity.to_angle(), power);
    let next_ball = ball.position + ball.velocity;
    let offset = next_ball
        - world
            .me
            .predict_kinematics(world.me.kinematics, &command, world.get_server_params())
            .motion
            .position;
    let avoids_collision = offset.length()
        > world.me.player_type.player_size
            + world.get_server_params().ball_size
            + MIN_BODY_CLEARANCE;
    (avoids_collision
        && offset.dot(direction) > -MAX_TRAILING_DISTANCE
        && kick::estimate_loss_risk(next_ball, &world.their_team) < MAX_LOSS_PROBABILITY)
        .then_some(command)
}
