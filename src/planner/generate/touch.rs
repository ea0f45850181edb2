//! The speed and the cost of kicks with one touch and with two.

use crate::geometry::{Vector, inverse_lerp};
use crate::planner::{Action, Context, State};

/// The fraction of `ball_speed_max` that two touches reliably give.
const TWO_TOUCH_SPEED_RATIO: f64 = 0.93;
/// The fraction of `ball_speed_max` assumed for one touch in a predicted state.
const ONE_TOUCH_SPEED_RATIO: f64 = 0.75;
/// The probability of losing the ball in a first touch that an opponent can reach.
const FIRST_TOUCH_LOSS_RATE: f64 = 0.6;
/// In a predicted state, the opponent's time to the ball below which a first touch is at risk, in
/// cycles.
const PRESSURE_CYCLES: f64 = 2.0;
/// The lower bound of a probability that is used as a divisor.
const MIN_FAILURE_PROBABILITY: f64 = 1e-9;

/// The maximum initial speeds of the ball in one direction, in metres per cycle.
pub(super) struct MaxKickSpeeds {
    pub one_touch: f64,
    pub two_touches: f64,
}

/// The maximum speeds along the unit vector `direction`.
#[inline(always)]
pub(super) fn compute_max_speeds(
    context: &Context,
    state: &State,
    direction: Vector,
) -> MaxKickSpeeds {
    let limit = context.rules.server.ball_speed_max;
    let two_touches = limit * TWO_TOUCH_SPEED_RATIO;
    if !state.is_root() {
        return MaxKickSpeeds { one_touch: limit * ONE_TOUCH_SPEED_RATIO, two_touches };
    }
    let one_touch = context.kicker.compute_max_speed(direction, context.max_kick_acceleration);
    // A set play ends with its first touch.
    let two_touches =
        if state.restrictions.must_release { one_touch } else { one_touch.max(two_touches) };
    MaxKickSpeeds { one_touch, two_touches }
}

/// Adds the cycle and the risk of a first touch to `action`.
pub(super) fn add_first_touch(context: &Context, state: &State, action: &mut Action) {
    let risk = if state.is_root() {
        context.hold_risk
    } else {
        inverse_lerp(state.opponents.compute_min_cycles(state.ball), PRESSURE_CYCLES, 0.0)
    };
    let keep_probability = 1.0 - FIRST_TOUCH_LOSS_RATE * risk;
    let failure_probability = (1.0 - keep_probability * action.chance).max(MIN_FAILURE_PROBABILITY);
    action.loss_point =
        action.loss_point.lerp(state.ball, (1.0 - keep_probability) / failure_probability);
    action.chance *= keep_probability;
    action.calibrated_probability =
        action.calibrated_probability.map(|probability| probability * keep_probability);
    action.cycles += 1.0;
    action.two_touches = true;
}
