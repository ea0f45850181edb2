//! Shots at points across the goal.

use super::batch::CandidateBatch;
use super::generator::Generator;
use super::touch::{MaxKickSpeeds, add_first_touch, compute_max_speeds};
use crate::geometry::Vector;
use crate::planner::interception::approximate_logistic;
use crate::planner::{Action, ActionKind, BallTrajectory, Context, InterceptionEstimate, State};
use crate::rules::pitch;

/// The maximum distance of a shot from the goal, in metres.
const MAX_SHOT_DISTANCE: f64 = 32.0;
/// The distance from the goal within which a shot is tried after every root action, in metres.
/// From further away, a shot seldom beats a goalie that has had time to position itself.
const MAX_FINISHING_DISTANCE: f64 = 18.0;
/// The targets at the root, as fractions of the goal's half width.
const ROOT_TARGETS: [f64; 11] = [-0.93, 0.93, -0.84, 0.84, -0.7, 0.7, -0.5, 0.5, -0.25, 0.25, 0.0];
/// The targets in a predicted state: those of the root without the outermost pair.
const PREDICTED_TARGETS: &[f64] = ROOT_TARGETS.split_at(2).1;
/// The logistic scale of a shot's lateral error, per metre of its length.
const LATERAL_ERROR_RATE: f64 = 0.021;
/// The minimum length assumed for that error, in metres.
const MIN_ERROR_LENGTH: f64 = 1.0;
/// The reach that a tackle adds against a shot, in metres.
const TACKLE_REACH: f64 = 0.1;
/// The maximum number of ball steps to the goal line.
const MAX_SHOT_STEPS: usize = 25;

/// The goals scored in play per unit of a shot's `chance`. `kickchain calibrate` fits them again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShotCalibration {
    /// The ratio for a shot with one touch.
    pub one_touch_ratio: f64,
    /// The ratio for a shot with two touches.
    pub two_touch_ratio: f64,
}

impl ShotCalibration {
    /// The ratios that the planner uses.
    pub const SHIPPED: Self = Self { one_touch_ratio: 0.72, two_touch_ratio: 0.6 };

    /// The calibrated probability that `shot` scores.
    pub fn compute_probability(&self, shot: &Action) -> f64 {
        shot.chance * if shot.two_touches { self.two_touch_ratio } else { self.one_touch_ratio }
    }
}

pub(super) struct ShotGenerator;

impl Generator for ShotGenerator {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        if state.restrictions.no_shot || state.ball.distance(pitch::THEIR_GOAL) > MAX_SHOT_DISTANCE
        {
            return;
        }
        let half_width = context.rules.server.goal_width / 2.0;
        // Shots differ only in their chance, so only the best with each number of touches is kept.
        let mut best_shots: [Option<(BallTrajectory, Vector, InterceptionEstimate)>; 2] = [None; 2];
        let mut accept =
            |trajectory: &BallTrajectory, shot: Shot, mut estimate: InterceptionEstimate| {
                estimate.chance *= shot.compute_on_target_probability(state.ball, half_width);
                let best_shot = &mut best_shots[usize::from(shot.two_touches)];
                if best_shot.as_ref().is_none_or(|(_, _, best)| estimate.chance > best.chance) {
                    *best_shot = Some((*trajectory, shot.target, estimate));
                }
            };
        let mut batch = CandidateBatch::new();
        for fraction in if state.is_root() { &ROOT_TARGETS } else { PREDICTED_TARGETS } {
            let target = Vector::new(pitch::HALF_LENGTH, fraction * half_width);
            let direction = (target - state.ball).to_unit_vector();
            let MaxKickSpeeds { one_touch, two_touches } =
                compute_max_speeds(context, state, direction);
            for speed in
                [one_touch].into_iter().chain((two_touches > one_touch).then_some(two_touches))
            {
                let shot = Shot { target, two_touches: speed > one_touch };
                if let Some(trajectory) = shot.build_trajectory(context, state, direction * speed) {
                    batch.add_candidate((trajectory, shot), &state.opponents, &mut accept);
                }
            }
        }
        batch.flush_candidates(&state.opponents, &mut accept);
        for (best_shot, two_touches) in best_shots.iter().zip([false, true]) {
            let Some((trajectory, target, estimate)) = best_shot else { continue };
            let (kind, holder) = (ActionKind::Shot, state.holder);
            let mut action = state.action(context, kind, holder, *target, trajectory, *estimate);
            if two_touches {
                add_first_touch(context, state, &mut action);
            }
            action.calibrated_probability =
                Some(ShotCalibration::SHIPPED.compute_probability(&action));
            actions.push(action);
        }
    }

    fn may_finish(&self, root_action: &Action) -> bool {
        root_action.kind.allows_successor()
            && root_action.target.distance(pitch::THEIR_GOAL) < MAX_FINISHING_DISTANCE
    }
}

/// A candidate shot.
#[derive(Clone, Copy)]
struct Shot {
    target: Vector,
    two_touches: bool,
}

impl Shot {
    /// The trajectory with `velocity`; `None` if it is too slow to reach the goal.
    #[inline(always)]
    fn build_trajectory(
        self,
        context: &Context,
        state: &State,
        velocity: Vector,
    ) -> Option<BallTrajectory> {
        // The ball can be intercepted only after the steps that end before the goal line.
        let is_before_line =
            |rolled: &&f64| state.ball.x + velocity.x * **rolled <= pitch::HALF_LENGTH;
        let steps = context.rolled[1..=MAX_SHOT_STEPS].iter().filter(is_before_line).count();
        (steps < MAX_SHOT_STEPS).then(|| BallTrajectory {
            tackle_reach: TACKLE_REACH,
            ..state.flight(context, velocity, steps as u32, self.two_touches)
        })
    }

    /// The probability that the shot from `ball` passes inside a goal of `half_width`.
    fn compute_on_target_probability(self, ball: Vector, half_width: f64) -> f64 {
        let offset = self.target - ball;
        let post_distance = (half_width - self.target.y.abs()) * offset.to_unit_vector().x;
        let error_scale = LATERAL_ERROR_RATE * offset.length().max(MIN_ERROR_LENGTH);
        approximate_logistic((post_distance / error_scale) as f32).into()
    }
}
