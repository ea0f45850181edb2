//! Chooses the duration of passes, and finds the step of their reception, eight targets at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::touch::MaxKickSpeeds;
use crate::geometry::Vector;
use crate::geometry::simd::{FloatLanes, compute_logarithms, dispatch_simd};
use crate::planner::interception_batch::BATCH_SIZE;
use crate::planner::{Context, MAX_BALL_STEPS, State};
use crate::rules::{TEAM_SIZE, UniformNumber};
use crate::world::reach_lanes::ReachLanes;

/// The part of a receiver's reach that is reserved for the error of the pass, in metres.
const REACH_MARGIN: f32 = 0.35;
/// A target is discarded if an opponent reaches it this many cycles before the receiver.
const MAX_OPPONENT_LEAD: f32 = 3.0;

/// The constraints on a pass to one target.
pub(super) struct PassRequest {
    /// From the ball to the target.
    pub offset: Vector,
    pub receiver: UniformNumber,
    /// The cycles before the receiver starts to run.
    pub reaction_cycles: f64,
    pub max_speeds: MaxKickSpeeds,
    /// The maximum speed of the ball at the target, in metres per cycle.
    pub max_arrival_speed: f64,
}

/// Up to [`BATCH_SIZE`] requests as a structure of arrays.
#[derive(Default)]
pub(super) struct PassRequests {
    x: [f32; BATCH_SIZE],
    y: [f32; BATCH_SIZE],
    receiver_indices: [usize; BATCH_SIZE],
    reaction_cycles: [f32; BATCH_SIZE],
    one_touch_speeds: [f32; BATCH_SIZE],
    two_touch_speeds: [f32; BATCH_SIZE],
    arrival_speeds: [f32; BATCH_SIZE],
}

/// At most one pass for each request.
#[derive(Default)]
pub(super) struct PassTimings {
    /// One bit for each request that has a pass.
    pub mask: u64,
    /// One bit for each pass that needs two touches.
    pub two_touch_mask: u64,
    /// The steps after which the ball would be at the target.
    pub target_steps: [i32; BATCH_SIZE],
    /// The steps after which the receiver intercepts it, as early as it can.
    pub reception_steps: [i32; BATCH_SIZE],
}

impl PassRequests {
    #[inline(always)]
    pub fn set_request(&mut self, index: usize, request: PassRequest) {
        (self.x[index], self.y[index]) = (request.offset.x as f32, request.offset.y as f32);
        self.receiver_indices[index] = request.receiver.index();
        self.reaction_cycles[index] = request.reaction_cycles as f32;
        self.one_touch_speeds[index] = request.max_speeds.one_touch as f32;
        self.two_touch_speeds[index] = request.max_speeds.two_touches as f32;
        self.arrival_speeds[index] = request.max_arrival_speed as f32;
    }

    /// For each of the first `count` requests, the fastest pass that the receiver reaches in time.
    /// At the root, the second result has the fastest one-touch pass where the first needs two.
    pub fn compute_timings(
        &self,
        count: usize,
        context: &Context,
        state: &State,
    ) -> [PassTimings; 2] {
        dispatch_simd!(|simd| self.compute_lane_timings(simd, count, context, state))
    }

    #[inline(always)]
    fn compute_lane_timings<S: Simd>(
        &self,
        simd: S,
        count: usize,
        context: &Context,
        state: &State,
    ) -> [PassTimings; 2] {
        let (x, y) = (f32x8::load_array_ref(simd, &self.x), f32x8::load_array_ref(simd, &self.y));
        let mut receivers =
            ReachLanes::gather(simd, &state.teammates, self.receiver_indices, state.ball);
        receivers.reach -= REACH_MARGIN;
        receivers.delay += f32x8::load_array_ref(simd, &self.reaction_cycles);
        let run_cycles = receivers.compute_cycles(x, y);
        let mut is_valid = mask32x8::from_bitmask(simd, (1 << count) - 1);
        if (is_valid & run_cycles.simd_gt(0.0)).any_true() {
            let min_opponent_cycles = run_cycles - MAX_OPPONENT_LEAD;
            for index in 0..TEAM_SIZE {
                let opponent = ReachLanes::broadcast(simd, &state.opponents, index, state.ball);
                is_valid &= opponent.compute_cycles(x, y).simd_ge(min_opponent_cycles)
                    | run_cycles.simd_le(0.0);
            }
        }
        let decay = context.rules.server.ball_decay as f32;
        // The ball loses a constant speed per metre.
        let speed_losses = (x * x + y * y).sqrt() * (1.0 - decay);
        let max_speeds = (speed_losses + f32x8::load_array_ref(simd, &self.arrival_speeds))
            .min(f32x8::load_array_ref(simd, &self.two_touch_speeds));
        let steps = compute_min_steps(speed_losses, max_speeds, decay)
            .max(run_cycles.limit_to_min(0.0).floor() + 1.0);
        let one_touch_speeds = f32x8::load_array_ref(simd, &self.one_touch_speeds);
        let one_touch_steps = compute_min_steps(speed_losses, one_touch_speeds, decay);
        let needs_two_touches = steps.simd_lt(one_touch_steps);
        let mut timings =
            [find_receptions(context, &receivers, (x, y), steps, is_valid), PassTimings::default()];
        timings[0].two_touch_mask = needs_two_touches.to_bitmask();
        if state.is_root() {
            is_valid &= needs_two_touches;
            timings[1] = find_receptions(context, &receivers, (x, y), one_touch_steps, is_valid);
        }
        timings
    }
}

/// The fewest steps in which a ball with at most `max_speeds` loses `speed_losses`; infinite if it
/// stops before.
#[inline(always)]
fn compute_min_steps<S: Simd>(
    speed_losses: f32x8<S>,
    max_speeds: f32x8<S>,
    decay: f32,
) -> f32x8<S> {
    let speed_ratios = -(speed_losses / max_speeds) + 1.0;
    let steps =
        compute_logarithms(speed_ratios) / compute_logarithms(max_speeds.broadcast_value(decay));
    speed_ratios.simd_gt(0.0).select(steps.ceil(), steps.broadcast_value(f32::INFINITY))
}

/// The timings of the passes that travel (`x`, `y`) in `steps`. The reception is at the first of the
/// consecutive steps up to `steps` that the receiver reaches in time.
#[inline(always)]
fn find_receptions<S: Simd>(
    context: &Context,
    receivers: &ReachLanes<S>,
    (x, y): (f32x8<S>, f32x8<S>),
    steps: f32x8<S>,
    is_valid: mask32x8<S>,
) -> PassTimings {
    let is_valid = is_valid & steps.simd_le(MAX_BALL_STEPS as f32);
    let mut steps = is_valid.select(steps, steps.broadcast_value(1.0));
    let target_steps = steps.to_int::<i32x8<S>>().to_array();
    let mut rolled = [0.0; BATCH_SIZE];
    for lane in 0..BATCH_SIZE {
        rolled[lane] = context.rolled[target_steps[lane] as usize] as f32;
    }
    // The ball's displacement as a fraction of (`x`, `y`): now, and in its first step.
    let mut fractions = steps.broadcast_value(1.0);
    let first_fractions = fractions / f32x8::load_array(x.simd, rolled);
    let inverse_decay = 1.0 / context.rules.server.ball_decay as f32;
    let mut is_reached = is_valid;
    while is_reached.any_true() {
        fractions = (fractions - first_fractions) * inverse_decay;
        let cycles = receivers.compute_cycles(x * fractions, y * fractions);
        is_reached &= steps.simd_gt(1.0) & cycles.simd_le(steps - 1.0);
        steps = is_reached.select(steps - 1.0, steps);
    }
    PassTimings {
        mask: is_valid.to_bitmask(),
        two_touch_mask: 0,
        target_steps,
        reception_steps: steps.to_int::<i32x8<S>>().to_array(),
    }
}
