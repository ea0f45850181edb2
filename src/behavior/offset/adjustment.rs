//! Applies the positioning policy to a target.

use super::directions::compute_directions;
use super::request::OffsetRequest;
use crate::behavior::context::BehaviorContext;
use crate::behavior::phase;
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::pitch;

/// A target's distance from the ball at which the offset starts to fade, in metres.
const BALL_FADE_START: f64 = 26.0;
/// The distance from which there is no offset, in metres.
const BALL_FADE_END: f64 = 32.0;
/// The same two distances of the ball from the attacked goal. The policy is learned from goals, and
/// so only near a goal.
const GOAL_FADE_START: f64 = 45.0;
const GOAL_FADE_END: f64 = 60.0;

/// The target of `request` with the policy's offset. There is none at a set play, or for a model
/// that weights no learned feature.
pub(crate) fn adjust_target(context: &mut BehaviorContext, mut request: OffsetRequest) -> Vector {
    let OffsetRequest { duty, target, ball, .. } = request;
    let world = context.world;
    if !context.planner.get_evaluator().uses_predictions() || !phase::is_play_on(world) {
        return target;
    }
    let goal = if duty.is_attack() { pitch::THEIR_GOAL } else { pitch::OUR_GOAL };
    let fade = inverse_lerp(target.distance(ball), BALL_FADE_END, BALL_FADE_START)
        * inverse_lerp(goal.distance(ball), GOAL_FADE_END, GOAL_FADE_START);
    if fade == 0.0 {
        return target;
    }
    if !duty.is_attack() {
        request.next_action = context.state.threat_cache.get_threat(world, context.planner, ball);
    }
    let directions = compute_directions(world, &request, goal);
    let terms = directions.into_iter().zip(context.positioning_policy.get_weights(duty));
    let offset = terms.fold(Vector::ZERO, |sum, (direction, &weight)| sum + direction * weight);
    pitch::clamp_point(target + offset * fade, 0.0)
}
