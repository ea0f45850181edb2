//! Describes an observed kick as an action.

use super::action::{Action, ActionKind};
use super::context::{Context, MAX_BALL_STEPS};
use super::state::State;
use crate::geometry::Vector;
use crate::rules::pitch;

/// The receiver's run up to which a pass is direct, in metres.
const MAX_DIRECT_RUN: f64 = 2.0;
/// The receiver's run from which a pass is a through pass, in metres.
const MIN_THROUGH_RUN: f64 = 7.0;
/// The ball's displacement below which a kick only prepares another, in metres.
const MIN_KICK_LENGTH: f64 = 2.0;

/// The action of the ball holder of `state` that gives the ball `velocity`: a shot if `is_shot`,
/// and otherwise a pass or dribble to the teammate who reaches the ball first. `None` for a kick that
/// the planner would not propose: a preparatory one, or one that is certainly lost.
pub(crate) fn reconstruct_action(
    context: &Context,
    state: &State,
    velocity: Vector,
    is_shot: bool,
) -> Option<Action> {
    let predict_ball = |steps: usize| state.ball + velocity * context.rolled[steps];
    if is_shot {
        let steps =
            (0..MAX_BALL_STEPS).find(|&steps| predict_ball(steps + 1).x > pitch::HALF_LENGTH)?;
        let target = state.ball + velocity * ((pitch::HALF_LENGTH - state.ball.x) / velocity.x);
        let trajectory = state.flight(context, velocity, steps as u32, false);
        let estimate = trajectory.contest(&state.opponents)?;
        return Some(state.action(
            context,
            ActionKind::Shot,
            state.holder,
            target,
            &trajectory,
            estimate,
        ));
    }
    // The kick takes the first cycle, in which nobody can react to it.
    let (steps, receiver) = (1..=MAX_BALL_STEPS).find_map(|steps| {
        let (receiver, cycles) = state.teammates.find_fastest(predict_ball(steps), 0.0);
        let has_left = predict_ball(steps).distance(state.ball) >= MIN_KICK_LENGTH;
        (has_left && cycles <= (steps - 1) as f64).then_some((steps, receiver))
    })?;
    let target = predict_ball(steps);
    let run_length = state.teammates.get(receiver)?.position.distance(target);
    let (kind, trajectory) = if receiver == state.holder {
        (ActionKind::Dribble, state.build_dribble_trajectory(context, velocity, steps as u32))
    } else {
        let kind = match run_length {
            ..=MAX_DIRECT_RUN => ActionKind::DirectPass,
            MIN_THROUGH_RUN.. => ActionKind::ThroughPass,
            _ => ActionKind::LeadingPass,
        };
        (
            kind.classify_cross(state.ball, target),
            state.flight(context, velocity, steps as u32, false),
        )
    };
    let estimate = trajectory.contest(&state.opponents)?;
    Some(state.action(context, kind, receiver, target, &trajectory, estimate))
}
