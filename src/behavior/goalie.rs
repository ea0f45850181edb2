//! The goalie without the ball in its hands: catch, tackle, intercept, or guard the goal.

use super::back_pass::BackPassGuard;
use super::context::BehaviorContext;
use super::interface::Behavior;
use super::offset::adjustment::adjust_target;
use super::offset::request::{Duty, OffsetRequest};
use super::output::BehaviorOutput;
use super::phase;
use super::tackle::{is_heading_into_our_goal, tackle_ball};
use crate::geometry::{Angle, Vector, inverse_lerp};
use crate::protocol::Command;
use crate::rules::{pitch, touch};
use crate::skills::intercept::{self, InterceptOptions, Interception};
use crate::skills::{run, tackle};
use crate::world::{MAX_INTERCEPT_CYCLES, WorldModel};

/// Acts for the goalie in every cycle, and falls through for field players.
#[derive(Clone, Debug, Default)]
pub(super) struct Goalie {
    /// The cycle of the last catch command, which starts the server's catch ban.
    last_catch_cycle: Option<u32>,
    back_pass_guard: BackPassGuard,
}

impl Behavior for Goalie {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        if !world.is_goalie() {
            return None;
        }
        if phase::is_set_play(world) {
            return Some(guard_goal(context, world.ball.get_position()));
        }
        self.back_pass_guard.observe_touch(world);
        let is_shot = is_heading_into_our_goal(world, world.ball.motion)
            && world.intercept_table.opponent.cycles > 0.0;
        if !is_shot && is_ball_out_of_range(world) {
            return Some(guard_goal(context, world.intercept_table.get_next_touch_point()));
        }
        let is_banned = self.last_catch_cycle.is_some_and(|cycle| {
            world.cycle - cycle <= world.get_server_params().catch_ban_cycle as u32
        });
        let may_catch = self.back_pass_guard.allows_catch(world, is_shot) && !is_banned;
        let plan = plan_interception(world, may_catch);
        if may_catch && let Some(direction) = select_catch_direction(world, &plan) {
            self.last_catch_cycle = Some(world.cycle);
            return Some(BehaviorOutput::watch_ball(world, Command::Catch { direction }));
        }
        if context.may_touch_ball() {
            if world.can_kick() {
                return context.play_ball();
            }
            if should_tackle(context, &plan, is_shot) {
                return Some(tackle_ball(world));
            }
            if should_intercept(context, &plan, is_shot, may_catch) {
                return Some(BehaviorOutput::watch_ball(world, plan.command));
            }
        }
        Some(guard_goal(context, world.intercept_table.get_next_touch_point()))
    }
}

/// Whether the goalie can neither touch the ball now nor have priority for it, so that it needs no
/// interception plan.
fn is_ball_out_of_range(world: &WorldModel) -> bool {
    /// Metres from the ball beyond which no catch, kick or tackle succeeds.
    const MAX_TOUCH_DISTANCE: f64 = 5.0;
    /// Cycles by which the goalie may trail, plus the most that its plan gains on the table.
    const MAX_DEFICIT: f64 = 5.0;
    let table = &world.intercept_table;
    world.get_ball_distance() > MAX_TOUCH_DISTANCE
        && table.me.cycles.min(MAX_INTERCEPT_CYCLES.into())
            > table.teammate.cycles.min(table.opponent.cycles) + MAX_DEFICIT
}

fn is_in_catch_area(point: Vector) -> bool {
    /// Metres inside the penalty area from which a catch is legal despite localisation error.
    const PENALTY_AREA_INSET: f64 = 0.25;
    pitch::is_in_penalty_area(-point, PENALTY_AREA_INSET)
}

fn plan_interception(world: &WorldModel, may_catch: bool) -> Interception {
    let reach = if may_catch && is_in_catch_area(world.intercept_table.me.point) {
        world.get_kickable_distance().max(world.get_server_params().catchable_area_l)
    } else {
        world.get_kickable_distance()
    };
    let power = world.get_server_params().max_dash_power;
    intercept::plan_interception(
        world,
        InterceptOptions { reach, power, face_point: world.ball.get_position(), min_cycles: 1 },
    )
}

/// The direction of a catch, in degrees from the body, if a catch is this cycle's best option.
fn select_catch_direction(world: &WorldModel, plan: &Interception) -> Option<f64> {
    /// Degrees from the ball's bearing that are tried: the catch rectangle is longest diagonally.
    const DIRECTION_OFFSETS: [f64; 5] = [15.0, -15.0, 8.0, -8.0, 0.0];
    /// Metres added to the ball's distance for observation error.
    const DISTANCE_MARGIN: f64 = 0.03;
    /// The success probability above which a catch is preferred to waiting for the next cycle.
    const SAFE_CATCH_PROBABILITY: f64 = 0.95;
    if world.ball.visual_age > 0 || !is_in_catch_area(world.ball.get_position()) {
        return None;
    }
    let (server, ball) =
        (world.get_server_params(), world.me.to_body_frame(world.ball.get_position()));
    let ball = ball + ball.to_unit_vector() * DISTANCE_MARGIN;
    let candidates = DIRECTION_OFFSETS.into_iter().filter_map(|offset| {
        let direction = (ball.to_angle().to_degrees() + offset)
            .max(server.min_catch_angle)
            .min(server.max_catch_angle);
        let local_ball = ball.rotate_by(-Angle::from(direction));
        Some((
            direction,
            touch::compute_catch_probability(local_ball, server, &world.me.player_type)?,
        ))
    });
    let (direction, probability) = candidates.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let is_last_opportunity = plan.cycles > 1 || world.intercept_table.opponent.cycles <= 1.0;
    (probability > SAFE_CATCH_PROBABILITY
        || (is_last_opportunity
            && !world.can_kick()
            && probability >= tackle::compute_success_probability(world, false)))
    .then_some(direction)
}

fn should_tackle(context: &BehaviorContext, plan: &Interception, is_shot: bool) -> bool {
    /// Cycles ahead at which the ball is tested for having passed the goalie.
    const PASSING_TEST_CYCLES: f64 = 0.5;
    let world = context.world;
    let (ball, probability) =
        (world.ball.motion, tackle::compute_success_probability(world, false));
    let offset = ball.position + ball.velocity * PASSING_TEST_CYCLES - world.me.get_position();
    let is_beaten = is_shot
        && plan.cycles > 1
        && ball.velocity.dot(offset) > 0.0
        && !pitch::contains(plan.point + ball.velocity, 0.0);
    // In a shoot-out, a foul on the taker counts as a goal.
    let may_challenge =
        world.intercept_table.opponent.cycles < 0.0 && world.referee.shootout_goal.is_none();
    (is_beaten && probability > 0.0)
        || (may_challenge && probability > context.get_settings().tackle_chance)
}

fn should_intercept(
    context: &BehaviorContext,
    plan: &Interception,
    is_shot: bool,
    may_catch: bool,
) -> bool {
    /// Cycles by which the goalie may trail an opponent in the penalty area.
    const AREA_OPPONENT_MARGIN: f64 = 0.6;
    /// Cycles by which it may trail a teammate there, if it may catch.
    const CATCH_TEAMMATE_MARGIN: f64 = 1.5;
    /// Cycles by which it must lead a teammate there, if it may not catch.
    const KICK_TEAMMATE_LEAD: f64 = 1.0;
    /// Cycles by which it must lead a teammate outside the penalty area.
    const SWEEP_TEAMMATE_LEAD: f64 = 2.0;
    /// Cycles by which it may trail an opponent to a shot.
    const SHOT_OPPONENT_MARGIN: f64 = 2.0;
    /// Cycles by which it may trail a teammate to a shot.
    const SHOT_TEAMMATE_MARGIN: f64 = 3.0;
    let (table, cycles) = (&context.world.intercept_table, f64::from(plan.cycles));
    let lead = table.opponent.cycles - cycles;
    let has_priority = if is_in_catch_area(plan.point) {
        let margin = if may_catch { CATCH_TEAMMATE_MARGIN } else { -KICK_TEAMMATE_LEAD };
        lead > -AREA_OPPONENT_MARGIN && cycles <= table.teammate.cycles + margin
    } else {
        lead > context.get_settings().sweeping_lead
            && cycles < table.teammate.cycles - SWEEP_TEAMMATE_LEAD
    };
    let must_save = is_shot
        && (plan.cycles == MAX_INTERCEPT_CYCLES
            || (lead > -SHOT_OPPONENT_MARGIN
                && cycles <= table.teammate.cycles + SHOT_TEAMMATE_MARGIN));
    must_save || (has_priority && table.opponent.cycles > 0.0)
}

/// The position against a shot from `ball`: on the bisector of the angle that the goal subtends.
fn get_guard_position(context: &BehaviorContext, ball: Vector) -> Vector {
    /// Metres that the goalie advances, in order to sweep, when the ball is far.
    const SWEEPING_DEPTH: f64 = 8.0;
    /// The ball's x, in metres, at which that advance starts.
    const SWEEPING_START_X: f64 = -25.0;
    /// The ball's x at which that advance is complete.
    const SWEEPING_FULL_X: f64 = 10.0;
    /// Metres in front of the goal line that the goalie stays, and the ball is assumed, at least.
    const GOAL_LINE_MARGIN: f64 = 0.7;
    /// Metres that the position stays on the goal side of the ball.
    const MIN_BALL_DISTANCE: f64 = 1.0;
    let half_width = context.world.get_server_params().goal_width / 2.0;
    let ball = pitch::clamp_point(ball, GOAL_LINE_MARGIN);
    let [left_distance, right_distance] =
        [-half_width, half_width].map(|y| ball.distance(Vector::new(-pitch::HALF_LENGTH, y)));
    let bisector_y =
        half_width * (left_distance - right_distance) / (left_distance + right_distance);
    let origin = Vector::new(-pitch::HALF_LENGTH, bisector_y);
    let depth = context.get_settings().goalie_depth
        + SWEEPING_DEPTH * inverse_lerp(ball.x, SWEEPING_START_X, SWEEPING_FULL_X);
    let max_depth = (ball.distance(origin) - MIN_BALL_DISTANCE).max(0.0);
    let position = origin + (ball - origin).clamp_length(depth.min(max_depth));
    Vector::new(
        position.x.max(GOAL_LINE_MARGIN - pitch::HALF_LENGTH),
        position.y.clamp(-half_width, half_width),
    )
}

/// Holds the guard position, side-on to `ball`, since forward and backward dashes are the fastest.
fn guard_goal(context: &mut BehaviorContext, ball: Vector) -> BehaviorOutput {
    /// Metres from our goal within which a shot is possible.
    const SHOT_RANGE: f64 = 32.0;
    /// The urgency with the ball beyond that range.
    const FAR_BALL_URGENCY: f64 = 0.4;
    /// The position tolerance, in metres, with the ball beyond that range.
    const FAR_BALL_TOLERANCE: f64 = 1.0;
    /// Metres behind the guard position at which it stands, since it dashes faster forward.
    const BACKWARD_OFFSET: f64 = 0.35;
    /// Degrees between the body and the ball: short of 90, so that the ball stays in view.
    const SIDE_ON_ANGLE: f64 = 85.0;
    /// Degrees from that body direction within which the goalie is aligned.
    const ALIGNMENT_TOLERANCE: f64 = 15.0;
    /// Metres from its target within which it moves without turning.
    const SIDESTEP_RANGE: f64 = 2.5;
    /// Metres from its target within which an aligned goalie only turns.
    const ALIGNED_TOLERANCE: f64 = 0.15;
    /// The same distance for a misaligned goalie.
    const MISALIGNED_TOLERANCE: f64 = 0.8;
    let world = context.world;
    let (position, body) = (world.me.predict_rest_position(), world.me.kinematics.body);
    let target = get_guard_position(context, ball);
    let request = OffsetRequest::new(Duty::GuardGoal, target, ball);
    let target = adjust_target(context, request) - Vector::from_polar(BACKWARD_OFFSET, body);
    if ball.distance(pitch::OUR_GOAL) > SHOT_RANGE {
        let power = context.select_dash_power(FAR_BALL_URGENCY);
        let command = run::run_and_face(world, target, power, FAR_BALL_TOLERANCE, ball);
        return BehaviorOutput::new(world, command);
    }
    let (offset, to_ball) = (target - position, (ball - position).to_angle());
    let side_on = to_ball + SIDE_ON_ANGLE.copysign((body - to_ball).to_degrees()).into();
    let is_misaligned = (side_on - body).abs() > ALIGNMENT_TOLERANCE;
    let tolerance = if is_misaligned { MISALIGNED_TOLERANCE } else { ALIGNED_TOLERANCE };
    let power = run::limit_dash_power(world, f64::INFINITY);
    let command = if offset.length() > SIDESTEP_RANGE {
        run::run_in_direction(world, world.me.kinematics, offset.to_angle(), power)
    } else if offset.length() < tolerance {
        run::turn_to_direction(world, side_on)
    } else {
        run::dash_without_turning(world, offset * (1.0 - world.me.player_type.player_decay), power)
    };
    BehaviorOutput::watch_ball(world, command)
}
