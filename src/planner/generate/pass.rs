//! Direct, leading and through passes, and crosses.

use arrayvec::ArrayVec;

use super::batch::CandidateBatch;
use super::generator::Generator;
use super::pass_timing::{PassRequest, PassRequests};
use super::touch::{add_first_touch, compute_max_speeds};
use crate::geometry::simd::iter_set_bits;
use crate::geometry::{Vector, inverse_lerp};
use crate::planner::interception_batch::BATCH_SIZE;
use crate::planner::{Action, ActionKind, BallTrajectory, Context, InterceptionEstimate, State};
use crate::rules::{UniformNumber, pitch};
use crate::world::directions::DIRECTIONS;

/// The minimum length of a pass, in metres. A shorter one gains nothing.
const MIN_LENGTH: f64 = 3.5;
/// The maximum length of a pass, in metres. A longer one arrives too slowly.
const MAX_LENGTH: f64 = 40.0;
/// The maximum distance of a receiver in a predicted state, in metres.
const MAX_PREDICTED_RECEIVER_DISTANCE: f64 = 27.0;
/// The radius of the inner circle of leading-pass targets around a receiver, in metres.
const SHORT_LEAD: f64 = 2.8;
/// The radius of the outer circle, which only the root uses, in metres.
const LONG_LEAD: f64 = 5.5;
/// The lengths of the receiver's run for a through pass at the root, in metres.
const ROOT_RUN_LENGTHS: [f64; 4] = [8.5, 12.5, 17.0, 23.0];
/// The same in a predicted state.
const PREDICTED_RUN_LENGTHS: [f64; 1] = [12.5];
/// The directions of that run at the root: 0°, ±20° and ±40°.
const ROOT_RUN_DIRECTIONS: [Vector; 5] = [
    Vector::new(1.0, 0.0),
    Vector::new(0.94, 0.342),
    Vector::new(0.94, -0.342),
    Vector::new(0.766, 0.643),
    Vector::new(0.766, -0.643),
];
/// The same in a predicted state: 0° and ±20°.
const PREDICTED_RUN_DIRECTIONS: &[Vector] = ROOT_RUN_DIRECTIONS.split_at(3).0;
/// The maximum distance behind the offside line of the receiver of a through pass, in metres.
const MAX_THROUGH_PASS_DEPTH: f64 = 14.0;
/// The maximum speed of a direct pass at the reception, in metres per cycle.
const MAX_DIRECT_ARRIVAL_SPEED: f64 = 1.85;
/// The same for a pass to which the receiver runs.
const MAX_RUNNING_ARRIVAL_SPEED: f64 = 1.5;

/// The cycles before a receiver starts to run.
const REACTION_CYCLES: f64 = 1.0;
/// Added to that per cycle of the receiver's observation age, in cycles.
const REACTION_CYCLES_PER_AGE: f64 = 0.25;
/// The reception probability lost per cycle of the receiver's observation age.
const RECEPTION_LOSS_PER_AGE: f64 = 0.012;
/// The maximum distance by which a receiver may appear to be offside, in metres.
const OFFSIDE_TOLERANCE: f64 = 0.2;
/// The probability that a receiver at that distance is onside.
const MIN_ONSIDE_PROBABILITY: f64 = 0.5;
/// The distance behind the offside line from which a receiver is certainly onside, in metres.
const ONSIDE_MARGIN: f64 = 0.4;
/// Added to that per cycle of the receiver's observation age, in metres.
const ONSIDE_MARGIN_PER_AGE: f64 = 0.15;

/// The minimum distance of a target from the pitch's edge, in metres.
const PITCH_MARGIN: f64 = 1.2;
/// The minimum distance of a goal kick's target from the penalty area, in metres.
const GOAL_KICK_MARGIN: f64 = PITCH_MARGIN + 1.0;
/// The minimum distance of a target from our goal, in metres.
const MIN_OWN_GOAL_DISTANCE: f64 = 12.0;
/// The cycles for which the ball must stay in play for a late receiver.
const OVERRUN_CYCLES: f64 = 3.0;
/// The ball's distance inside the pitch after the overrun from which there is no risk, in metres.
const SAFE_OVERRUN_MARGIN: f64 = 1.0;
/// The same distance at which the risk is at its maximum; negative is outside the pitch.
const WORST_OVERRUN_MARGIN: f64 = -3.0;
/// The maximum probability that a direct pass goes out of play.
const MAX_DIRECT_OUT_RISK: f64 = 0.15;
/// The same for a pass to which the receiver runs.
const MAX_RUNNING_OUT_RISK: f64 = 0.4;

pub(super) struct PassGenerator;

impl Generator for PassGenerator {
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>) {
        let offside_line = if state.restrictions.no_offside {
            f64::INFINITY
        } else {
            state.estimate_offside_line()
        };
        let max_distance =
            if state.is_root() { MAX_LENGTH } else { MAX_PREDICTED_RECEIVER_DISTANCE };
        let mut builder = PassBuilder {
            context,
            state,
            targets: ArrayVec::new(),
            requests: PassRequests::default(),
            batch: CandidateBatch::new(),
            actions,
        };
        for (uniform_number, model) in state.teammates.iter_models() {
            let track = &context.decision.our_team[uniform_number];
            let x = if state.is_root() { track.get_position().x } else { model.position.x };
            if uniform_number == state.holder
                || x > offside_line + OFFSIDE_TOLERANCE
                || model.position.distance(state.ball) > max_distance
            {
                continue;
            }
            let age = f64::from(track.age);
            let reaction_cycles = REACTION_CYCLES + REACTION_CYCLES_PER_AGE * age;
            let onside_margin = ONSIDE_MARGIN + ONSIDE_MARGIN_PER_AGE * age;
            let onside_probability = MIN_ONSIDE_PROBABILITY
                + (1.0 - MIN_ONSIDE_PROBABILITY)
                    * inverse_lerp(offside_line - x, -OFFSIDE_TOLERANCE, onside_margin);
            let reception_probability = (1.0 - RECEPTION_LOSS_PER_AGE * age) * onside_probability;
            let receiver = Receiver {
                uniform_number,
                position: model.position,
                reaction_cycles,
                reception_probability,
            };
            builder.add_receiver_passes(&receiver, offside_line);
        }
        builder.flush_targets();
        builder.batch.flush_candidates(&state.opponents, |trajectory, pass, estimate| {
            pass.add_action(context, state, trajectory, estimate, builder.actions);
        });
    }
}

/// A teammate to which passes are generated in one state.
struct Receiver {
    uniform_number: UniformNumber,
    position: Vector,
    reaction_cycles: f64,
    /// The probability that the receiver is where it is estimated to be, and onside.
    reception_probability: f64,
}

/// A pass whose interception is not yet estimated.
#[derive(Clone, Copy)]
struct Pass {
    kind: ActionKind,
    receiver: UniformNumber,
    two_touches: bool,
    reception_probability: f64,
}

/// Generates the passes of one state.
struct PassBuilder<'a> {
    context: &'a Context<'a>,
    state: &'a State,
    /// The pass and the offset from the ball of each of `requests`.
    targets: ArrayVec<(Pass, Vector), BATCH_SIZE>,
    requests: PassRequests,
    batch: CandidateBatch<Pass>,
    actions: &'a mut Vec<Action>,
}

impl PassBuilder<'_> {
    fn add_receiver_passes(&mut self, receiver: &Receiver, offside_line: f64) {
        let (is_root, position) = (self.state.is_root(), receiver.position);
        let mut add_target = |kind, offset| self.add_target(receiver, kind, position + offset);

        add_target(ActionKind::DirectPass, Vector::ZERO);
        if is_root || position.x > pitch::PENALTY_AREA_X - LONG_LEAD {
            let leads: &[f64] = if is_root { &[SHORT_LEAD, LONG_LEAD] } else { &[SHORT_LEAD] };
            for (circle_index, &lead) in leads.iter().enumerate() {
                // The two circles use alternate directions.
                for direction in DIRECTIONS.into_iter().skip(circle_index).step_by(2) {
                    add_target(ActionKind::LeadingPass, direction * lead);
                }
            }
        }
        if position.x > offside_line.min(pitch::PENALTY_AREA_X) - MAX_THROUGH_PASS_DEPTH {
            let (lengths, directions) = if is_root {
                (&ROOT_RUN_LENGTHS[..], &ROOT_RUN_DIRECTIONS[..])
            } else {
                (&PREDICTED_RUN_LENGTHS[..], PREDICTED_RUN_DIRECTIONS)
            };
            for &length in lengths {
                for &direction in directions {
                    add_target(ActionKind::ThroughPass, direction * length);
                }
            }
        }
    }

    #[inline(always)]
    fn is_valid_target(&self, target: Vector) -> bool {
        (MIN_LENGTH.powi(2)..MAX_LENGTH.powi(2)).contains(&target.distance_squared(self.state.ball))
            && pitch::contains(target, PITCH_MARGIN)
            && !(self.state.restrictions.leave_area
                && pitch::is_in_penalty_area(-target, -GOAL_KICK_MARGIN))
            && target.distance_squared(pitch::OUR_GOAL) >= MIN_OWN_GOAL_DISTANCE.powi(2)
    }

    fn add_target(&mut self, receiver: &Receiver, kind: ActionKind, target: Vector) {
        if !self.is_valid_target(target) {
            return;
        }
        let offset = target - self.state.ball;
        let is_direct = kind == ActionKind::DirectPass;
        let request = PassRequest {
            offset,
            receiver: receiver.uniform_number,
            reaction_cycles: receiver.reaction_cycles,
            max_speeds: compute_max_speeds(self.context, self.state, offset / offset.length()),
            max_arrival_speed: if is_direct {
                MAX_DIRECT_ARRIVAL_SPEED
            } else {
                MAX_RUNNING_ARRIVAL_SPEED
            },
        };
        self.requests.set_request(self.targets.len(), request);
        let pass = Pass {
            kind,
            receiver: receiver.uniform_number,
            two_touches: false,
            reception_probability: receiver.reception_probability,
        };
        self.targets.push((pass, offset));
        if self.targets.is_full() {
            self.flush_targets();
        }
    }

    /// Adds the passes to the pending targets.
    #[inline(never)]
    fn flush_targets(&mut self) {
        if self.targets.is_empty() {
            return;
        }
        for timings in &self.requests.compute_timings(self.targets.len(), self.context, self.state)
        {
            for index in iter_set_bits(timings.mask) {
                let (pass, offset) = self.targets[index];
                let two_touches = timings.two_touch_mask >> index & 1 != 0;
                let velocity = offset / self.context.rolled[timings.target_steps[index] as usize];
                let steps = timings.reception_steps[index] as usize;
                self.add_pass(Pass { two_touches, ..pass }, velocity, steps);
            }
        }
        self.targets.clear();
    }

    /// Adds `pass` with `velocity`, which is received after `steps`, unless it is invalid.
    #[inline(always)]
    fn add_pass(&mut self, pass: Pass, velocity: Vector, steps: usize) {
        let Self { context, state, .. } = *self;
        if (state.is_root() && !pass.two_touches && context.kicker.would_collide(velocity))
            || (state.restrictions.leave_area
                && pitch::is_in_penalty_area(-(state.ball + velocity * context.rolled[steps]), 0.0))
        {
            return;
        }
        let trajectory = state.flight(context, velocity, steps as u32, pass.two_touches);
        self.batch.add_candidate(
            (trajectory, pass),
            &state.opponents,
            |trajectory, pass, estimate| {
                pass.add_action(context, state, trajectory, estimate, self.actions);
            },
        );
    }
}

impl Pass {
    /// Appends the action for this pass to `actions`.
    fn add_action(
        self,
        context: &Context,
        state: &State,
        trajectory: &BallTrajectory,
        mut estimate: InterceptionEstimate,
        actions: &mut Vec<Action>,
    ) {
        let (kind, velocity, steps) = (self.kind, trajectory.velocity, trajectory.steps as usize);
        let target = state.ball + velocity * context.rolled[steps];
        let overrun = target + velocity * (context.compute_speed_ratio(steps) * OVERRUN_CYCLES);
        let in_play_probability = estimate_in_play_probability(kind, overrun);
        estimate.chance *= self.reception_probability * in_play_probability;
        estimate.calibrated_probability =
            estimate.calibrated_probability.map(|probability| probability * in_play_probability);
        let kind = kind.classify_cross(state.ball, target);
        let mut action = state.action(context, kind, self.receiver, target, trajectory, estimate);
        if self.two_touches {
            add_first_touch(context, state, &mut action);
        }
        actions.push(action);
    }
}

/// The probability that a pass stays in play, if a late receiver would reach it at `overrun`.
fn estimate_in_play_probability(kind: ActionKind, overrun: Vector) -> f64 {
    let margin = (pitch::HALF_LENGTH - overrun.x.abs()).min(pitch::HALF_WIDTH - overrun.y.abs());
    let max_risk =
        if kind == ActionKind::DirectPass { MAX_DIRECT_OUT_RISK } else { MAX_RUNNING_OUT_RISK };
    1.0 - max_risk * inverse_lerp(margin, SAFE_OVERRUN_MARGIN, WORST_OVERRUN_MARGIN)
}
