//! Predicts the state at the next touch of the ball, from which players without the ball search.

use super::action::{Action, ActionKind};
use super::context::Context;
use super::interception::InterceptionEstimate;
use super::prediction::{Predictors, Scene};
use super::state::State;
use crate::geometry::Vector;
use crate::world::InterceptEstimate;

/// The time to the next touch below which players are assumed not to move, in cycles.
const MIN_PREDICTED_CYCLES: f64 = 1.5;
/// The longest time that is predicted, in cycles. The transition network has seen few longer passes.
const MAX_PREDICTED_CYCLES: f64 = 15.0;

/// The action after the next touch that concerns a player most, in its own coordinate frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NextAction {
    pub origin: Vector,
    pub target: Vector,
    /// The goals by which its value exceeds that of its alternative, for the team that plays it.
    pub advantage: f64,
}

/// The state and its players at `touch`, which is by a player of the team of `context`.
pub(super) fn predict_next_touch(
    predictors: &Predictors,
    context: &Context,
    touch: InterceptEstimate,
) -> (State, Scene) {
    let (root, scene) = (State::create_root(context), Scene::from_context(context));
    let cycles = touch.cycles.clamp(0.0, MAX_PREDICTED_CYCLES);
    let trajectory = root.flight(context, context.decision.ball.velocity, cycles as u32, false);
    let free_cycles = (root.opponents.compute_min_cycles(touch.point) - cycles).max(0.0);
    let estimate = InterceptionEstimate::from_chance(1.0, touch.point, free_cycles);
    let (kind, receiver) = (ActionKind::LeadingPass, touch.uniform_number);
    let incoming = Action {
        // The passer is unknown, and the goalie's prediction matters least.
        actor: context.decision.our_team.goalie,
        ..root.action(context, kind, receiver, touch.point, &trajectory, estimate)
    };
    if cycles < MIN_PREDICTED_CYCLES {
        (root.advance_ball(&incoming), scene)
    } else {
        predictors.predict_successor(&scene, &root, &incoming)
    }
}
