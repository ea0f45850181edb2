//! The probability that no opponent intercepts a kicked ball.
//!
//! There are two estimates. `chance` assumes that every opponent runs to the ball immediately and
//! at full speed. The calibrated probability is fitted to the outcomes of kicks in play.

use crate::geometry::Vector;
use crate::geometry::simd::FloatLanes;

/// The magnitude at which the input of [`approximate_logistic`] saturates, with the result 1.
const MAX_LOGIT: f32 = 64.0;

/// A model of how opponents react to a kind of kick in play.
///
/// The constants are maximum-likelihood estimates from actions that were forced in embedded
/// matches. `kickchain calibrate` fits them again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpponentResponseModel {
    /// Effective opponent running time at the kick, in cycles.
    pub initial_run_cycles: f32,
    /// Effective opponent running time per ball step, in cycles.
    pub run_cycles_per_step: f32,
    /// The running time lost per unit of ball speed, in cycles per (metre per cycle).
    pub ball_speed_penalty: f32,
    /// The scale of the logistic function of an opponent's lateness, in cycles.
    pub logistic_scale: f32,
    /// The probability per ball step of losing the ball for any other reason.
    pub loss_rate_per_step: f64,
}

impl OpponentResponseModel {
    /// The response to a pass.
    pub const PASS: Self = Self {
        initial_run_cycles: 0.44,
        run_cycles_per_step: 0.63,
        ball_speed_penalty: 0.57,
        logistic_scale: 1.07,
        loss_rate_per_step: 0.008,
    };
    /// The response to a dribble.
    pub const DRIBBLE: Self = Self {
        initial_run_cycles: 0.12,
        run_cycles_per_step: 0.41,
        ball_speed_penalty: 0.0,
        logistic_scale: 1.09,
        loss_rate_per_step: 0.012,
    };
}

/// The path of a kicked ball, with the assumptions about the opponents that may intercept it.
#[derive(Clone, Copy, Debug)]
pub struct BallTrajectory {
    /// The ball's position at the kick.
    pub origin: Vector,
    /// The ball's initial velocity.
    pub velocity: Vector,
    /// The fraction of its velocity that the ball keeps per step.
    pub decay: f64,
    /// The number of cycles until the ball is received.
    pub steps: u32,
    /// The opponents' running time by the ball's first step, in cycles. Their reaction time makes
    /// it less than 1 for a one-touch kick.
    pub head_start: f64,
    /// The distance that a tackle adds to the opponents' reach, in metres.
    pub tackle_reach: f64,
    /// The factor on the logistic scales: 1 in the observed state, and more in a predicted one.
    pub uncertainty_scale: f64,
    /// The model that gives the calibrated probability.
    pub response: OpponentResponseModel,
}

/// The predicted outcome of a kick.
#[derive(Clone, Copy, Debug)]
pub struct InterceptionEstimate {
    /// The success probability if every opponent intercepts as early as it can.
    pub chance: f64,
    /// The most likely point of interception.
    pub loss_point: Vector,
    /// The cycles by which the first opponent arrives after the reception.
    pub free_cycles: f64,
    /// The success probability in actual play, if there is a calibrated model of it.
    pub calibrated_probability: Option<f64>,
}

impl InterceptionEstimate {
    /// An estimate that was not computed by [`BallTrajectory::contest`], and has no calibrated
    /// probability.
    pub fn from_chance(chance: f64, loss_point: Vector, free_cycles: f64) -> Self {
        Self { chance, loss_point, free_cycles, calibrated_probability: None }
    }
}

/// The logistic function of minus `magnitude`, with (1 + x/8)^8 in place of e^x. It uses only basic
/// arithmetic, which is fast and gives the same result on every processor.
#[inline(always)]
pub(super) fn approximate_logistic_tail<T: FloatLanes>(magnitude: T) -> T {
    let base = magnitude.limit_to_max(MAX_LOGIT) * (1.0 / 8.0) + 1.0;
    let fourth_power = (base * base) * (base * base);
    magnitude.broadcast_value(1.0) / (fourth_power * fourth_power + 1.0)
}

/// The logistic function, from [`approximate_logistic_tail`].
#[inline(always)]
pub(super) fn approximate_logistic(logit: f32) -> f32 {
    let tail = approximate_logistic_tail(logit.abs());
    if logit > 0.0 { 1.0 - tail } else { tail }
}
