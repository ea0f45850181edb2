//! Plans the action after the next touch from the view of a teammate, who wants to receive it.

use super::action::Action;
use super::context::Context;
use super::generate::{generate_passes, select_leading_passes};
use super::next_touch::predict_next_touch;
use super::prediction::{Predictors, Scene};
use super::state::State;
use crate::geometry::Vector;
use crate::rules::UniformNumber;
use crate::world::InterceptEstimate;
use crate::world::reach::ReachModel;

/// An opponent that can reach the runner within this many cycles follows its run.
const MAX_MARKER_CYCLES: f64 = 4.0;
/// The distance by which it falls behind, in metres. Against a marker that stood still, every run
/// would seem to find space.
const MARKER_LAG: f64 = 1.5;

/// The predicted state at our next touch, in which one teammate tries positions.
pub(crate) struct NextPassPlanner<'a> {
    predictors: &'a Predictors,
    context: &'a Context<'a>,
    state: State,
    scene: Scene,
    runner: UniformNumber,
    runner_model: ReachModel,
    /// The opponent that follows the runner, if any.
    marker: Option<(UniformNumber, ReachModel)>,
    passes: Vec<Action>,
}

impl<'a> NextPassPlanner<'a> {
    /// Predicts the state at `touch`. The runner is the player of `context`; `None` if it does
    /// not know its position.
    pub fn new(
        predictors: &'a Predictors,
        context: &'a Context<'a>,
        touch: InterceptEstimate,
    ) -> Option<Self> {
        let (mut state, scene) = predict_next_touch(predictors, context, touch);
        let runner = context.decision.ball_holder;
        let runner_model = state.teammates.get(runner)?;
        let (nearest, marker_cycles) = state.opponents.find_fastest(runner_model.position, 0.0);
        let is_marked = marker_cycles < MAX_MARKER_CYCLES && nearest != state.their_goalie;
        let marker =
            state.opponents.get(nearest).filter(|_| is_marked).map(|model| (nearest, model));
        UniformNumber::all().for_each(|number| state.teammates.remove_model(number));
        Some(Self {
            predictors,
            context,
            state,
            scene,
            runner,
            runner_model,
            marker,
            passes: Vec::new(),
        })
    }

    /// The predicted value, in goals, of the best pass to the runner at `position`; 0 without one.
    pub fn evaluate_position(&mut self, position: Vector) -> f64 {
        let Self { predictors, context, state, scene, runner, passes, .. } = self;
        let model = ReachModel { position, heading: Vector::ZERO, ..self.runner_model };
        state.teammates.set_model(*runner, &model);
        scene.our_team.move_player(*runner, position);
        if let Some((marker, model)) = self.marker {
            let run = position - self.runner_model.position;
            let position = model.position + run - run.clamp_length(MARKER_LAG);
            state.opponents.set_model(marker, &ReachModel { position, ..model });
            scene.their_team.move_player(marker, position);
        }
        passes.clear();
        generate_passes(context, state, passes);
        let values = select_leading_passes(passes)
            .map(|pass| predictors.predict_outcome(scene, state, pass).compute_value());
        values.fold(0.0, f64::max)
    }
}
