//! The run of a teammate to where the next ball holder's best pass needs it.

use super::context::BehaviorContext;
use super::phase;
use super::positioning::clamp_onside;
use crate::geometry::Vector;
use crate::planner::{Context, NextAction, NextPassPlanner};
use crate::rules::pitch;
use crate::world::directions::DIRECTIONS;

/// The next touch's distance from the goal within which runs are planned, in metres.
const MAX_TOUCH_DISTANCE: f64 = 45.0;
/// The same for the runner's home position.
const MAX_RUNNER_DISTANCE: f64 = 35.0;
/// The greatest distance of a run's target from the home position, in metres.
const MAX_HOME_DISTANCE: f64 = 14.0;
/// The goals by which a run must raise the value of a pass to the runner.
const MIN_GAIN: f64 = 0.02;
/// The same for the announced receiver of a chain's second pass.
const MIN_ANNOUNCED_GAIN: f64 = 0.01;
/// The factor on the value of the current run's target, since a turn costs time.
const PERSISTENCE_FACTOR: f64 = 1.2;
/// The mean speed of a run from rest, in metres per cycle.
const RUN_SPEED: f64 = 0.7;
/// The bounds of a run's length, in metres.
const MIN_RUN_LENGTH: f64 = 3.0;
const MAX_RUN_LENGTH: f64 = 7.0;
/// Cycles for which a target, or the decision not to run, is kept.
const PLANNING_PERIOD: u32 = 2;
/// Cycles after the next touch that the runner has before the pass is played.
const SLACK_CYCLES: f64 = 2.0;
/// The distance from a teammate within which a position is taken, in metres.
const MIN_TEAMMATE_DISTANCE: f64 = 4.0;

/// The best position for receiving the pass after the next touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct RunPlan {
    /// The pass to that position. Its alternative is the pass to the usual target.
    pub pass: NextAction,
    /// Whether it is worth clearly more than that alternative.
    pub is_worthwhile: bool,
}

/// The state of one player's runs.
#[derive(Clone, Debug, Default)]
pub(super) struct ChainRun {
    plan: Option<RunPlan>,
    planning_cycle: u32,
}

impl ChainRun {
    /// The best run, if it is worth more than `usual_target`, the position that the player would
    /// otherwise take.
    pub fn get_plan(
        &mut self,
        context: &BehaviorContext,
        home: Vector,
        usual_target: Vector,
        offside_line: f64,
    ) -> Option<RunPlan> {
        let world = context.world;
        let touch = world.intercept_table.teammate;
        if !context.planner.has_lookahead()
            || !phase::is_play_on(world)
            || touch.point.distance(pitch::THEIR_GOAL) > MAX_TOUCH_DISTANCE
            || home.distance(pitch::THEIR_GOAL) > MAX_RUNNER_DISTANCE
        {
            return None;
        }
        let age = world.cycle - self.planning_cycle;
        if age >= PLANNING_PERIOD {
            let previous_target = (self.plan)
                .filter(|plan| plan.is_worthwhile && age == PLANNING_PERIOD)
                .map(|plan| plan.pass.target);
            self.plan = plan_run(context, home, usual_target, previous_target, offside_line);
            self.planning_cycle = world.cycle;
        }
        self.plan
    }
}

fn plan_run(
    context: &BehaviorContext,
    home: Vector,
    usual_target: Vector,
    previous_target: Option<Vector>,
    offside_line: f64,
) -> Option<RunPlan> {
    let world = context.world;
    let touch = world.intercept_table.teammate;
    let decision = context.get_decision_state();
    let planning_context = Context::new(&decision, &world.rules);
    let mut planner = NextPassPlanner::new(&context.planner.predictors, &planning_context, touch)?;
    let start = world.me.predict_rest_position();
    let radius =
        ((touch.cycles.max(0.0) + SLACK_CYCLES) * RUN_SPEED).clamp(MIN_RUN_LENGTH, MAX_RUN_LENGTH);
    let limit_to_reach = |target: Vector| start + (target - start).clamp_length(radius);
    let is_announced =
        world.announced_pass.is_some_and(|pass| pass.next_receiver == Some(world.uniform_number));
    let min_gain = if is_announced { MIN_ANNOUNCED_GAIN } else { MIN_GAIN };
    let usual_value = planner.evaluate_position(limit_to_reach(usual_target));
    // A run away from the goal finds space, but delays the attack.
    let is_allowed = |position: &Vector| {
        position.distance(home) < MAX_HOME_DISTANCE
            && position.distance(pitch::THEIR_GOAL) < usual_target.distance(pitch::THEIR_GOAL)
            && world.our_team.iter_known().all(|(number, track)| {
                number == world.uniform_number
                    || track.get_position().distance(*position) > MIN_TEAMMATE_DISTANCE
            })
    };
    let ring = DIRECTIONS.into_iter().map(|direction| (start + direction * radius, 1.0));
    let candidates = ring
        .chain([(start, 1.0)])
        .chain(previous_target.map(|target| (target, PERSISTENCE_FACTOR)));
    candidates
        .map(|(position, factor)| (clamp_onside(context, position, offside_line), factor))
        .filter(|(position, _)| is_allowed(position))
        .map(|(position, factor)| (position, factor * planner.evaluate_position(position)))
        .filter(|(_, value)| *value > usual_value)
        .max_by(|(_, left), (_, right)| left.total_cmp(right))
        .map(|(target, value)| RunPlan {
            pass: NextAction { origin: touch.point, target, advantage: value - usual_value },
            is_worthwhile: value > usual_value + min_gain,
        })
}
