//! A team's four networks, their file, and the predictions that they make.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::action_inputs::{ACTION_INPUT_COUNT, encode_action};
use super::network::{Network, OUTPUT_COUNT, compute_logistic};
use super::player_inputs::{PLAYER_INPUT_COUNT, decode_transition, encode_player};
use super::scene::Scene;
use crate::files::{self, FileError, FormatError, FormatHeader};
use crate::planner::action::{Action, ActionKind, Prediction};
use crate::planner::context::Context;
use crate::planner::decision_state::DecisionState;
use crate::planner::state::State;
use crate::rules::{Rules, UniformNumber};
use crate::world::reach::ReachModel;

const HEADER: FormatHeader = FormatHeader::with_format_key("kickchain-predictors", 1);
/// The discount factor per cycle. A goal's value halves in about 140 cycles.
const DISCOUNT_FACTOR: f64 = 0.995;
/// The largest magnitude of a weight. It keeps every output finite.
const MAX_WEIGHT: f32 = 1e3;
/// The distance that a player drifts before it comes to rest, per unit of its speed, in cycles.
const DRIFT_CYCLES: f64 = 1.67;
/// The maximum distance of a received ball from the receiver's predicted position, in metres.
const BALL_OFFSET: f64 = 0.7;

/// The outputs of a value network for the discounted probabilities that we and that the opponents
/// score next: in a state, or after an action has succeeded.
pub(crate) const SUCCESS_OUTPUTS: [usize; 2] = [0, 1];
/// The same after an action has failed.
pub(crate) const FAILURE_OUTPUTS: [usize; 2] = [2, 3];

/// The learned models of a team. The default is the one in `models/predictors.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictors {
    /// Where a player is when an action ends.
    pub(crate) transition: Network,
    /// Whether an action succeeds.
    pub(crate) success: Network,
    /// Who scores next after an action has succeeded, and after it has failed.
    pub(crate) action_value: Network,
    /// Who scores next from a true state. It gives the targets of `action_value`, and ends rollouts.
    pub(crate) state_value: Network,
}

#[derive(Serialize)]
struct StoredPredictors<'a> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    predictors: &'a Predictors,
}

#[derive(Debug, thiserror::Error)]
enum ParseError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("the layers of {name} have {actual:?} weights; expected {expected:?}")]
    Shape { name: &'static str, actual: [usize; 3], expected: [usize; 3] },
    #[error("{0} has a weight whose magnitude exceeds {MAX_WEIGHT}")]
    Weight(&'static str),
}

impl Default for Predictors {
    fn default() -> Self {
        Self::parse_json(include_str!("../../../models/predictors.json"))
            .expect("the built-in predictors are valid")
    }
}

impl Predictors {
    /// Loads a file that [`Self::save`] wrote.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        files::parse_small_file(path, Self::parse_json)
    }

    /// Saves the networks as JSON, atomically.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let (format, version) = (HEADER.name(), HEADER.version());
        let stored = StoredPredictors { format, version, predictors: self };
        files::write_atomically(path, |out| {
            serde_json::to_writer(&mut *out, &stored)?;
            writeln!(out)
        })
        .map_err(FileError::with_path(path))
    }

    fn parse_json(text: &str) -> Result<Self, ParseError> {
        let predictors: Self = HEADER.parse_json(text)?;
        for (name, network, input_count) in predictors.list_networks() {
            let actual = network.layers.each_ref().map(Vec::len);
            let expected = Network::count_weights(input_count);
            if actual != expected {
                return Err(ParseError::Shape { name, actual, expected });
            }
            if network.layers.iter().flatten().any(|weight| weight.abs() > MAX_WEIGHT) {
                return Err(ParseError::Weight(name));
            }
        }
        Ok(predictors)
    }

    /// The name, weights and input count of each network.
    fn list_networks(&self) -> [(&'static str, &Network, usize); 4] {
        [
            ("transition", &self.transition, PLAYER_INPUT_COUNT),
            ("success", &self.success, ACTION_INPUT_COUNT),
            ("action_value", &self.action_value, ACTION_INPUT_COUNT),
            ("state_value", &self.state_value, ACTION_INPUT_COUNT),
        ]
    }

    /// The discount of a goal that is `cycles` in the future.
    pub fn compute_discount(cycles: u32) -> f64 {
        libm::pow(DISCOUNT_FACTOR, cycles.into())
    }

    /// Computes the CRC-32 of all weights.
    pub fn compute_checksum(&self) -> u32 {
        let mut crc = flate2::Crc::new();
        for (_, network, _) in self.list_networks() {
            network.layers.iter().flatten().for_each(|weight| crc.update(&weight.to_le_bytes()));
        }
        crc.sum()
    }

    /// Gives a prediction to each of the root `actions` of `decision` that has none.
    pub fn add_predictions<'a>(
        &self,
        decision: &DecisionState,
        rules: &Rules,
        actions: impl Iterator<Item = &'a mut Action>,
    ) {
        let context = Context::new(decision, rules);
        let (state, scene) = (State::create_root(&context), Scene::from_context(&context));
        for action in actions.filter(|action| action.prediction.is_none()) {
            action.prediction = Some(self.predict_outcome(&scene, &state, action));
        }
    }

    /// Predicts the outcome of `action` in `state`, whose players are `scene`.
    pub(crate) fn predict_outcome(
        &self,
        scene: &Scene,
        state: &State,
        action: &Action,
    ) -> Prediction {
        self.compute_prediction(
            &encode_action(scene, state, action),
            action.kind == ActionKind::Shot,
        )
    }

    /// The prediction for the action with these `inputs`.
    pub(crate) fn compute_prediction(
        &self,
        inputs: &[f32; ACTION_INPUT_COUNT],
        is_shot: bool,
    ) -> Prediction {
        let values = self.action_value.compute_outputs(inputs);
        Prediction {
            success_probability: compute_logistic(self.success.compute_outputs(inputs)[0]).into(),
            success_value: if is_shot { 1.0 } else { decode_value(&values, SUCCESS_OUTPUTS) },
            failure_value: decode_value(&values, FAILURE_OUTPUTS),
        }
    }

    /// The value, in goals for the ball holder's team, of the state with these `inputs`.
    pub(crate) fn evaluate_state(&self, inputs: &[f32; ACTION_INPUT_COUNT]) -> f64 {
        decode_value(&self.state_value.compute_outputs(inputs), SUCCESS_OUTPUTS)
    }

    /// Predicts the state and its players at the moment when `action` has succeeded.
    pub(crate) fn predict_successor(
        &self,
        scene: &Scene,
        state: &State,
        action: &Action,
    ) -> (State, Scene) {
        let (mut next, scene) = (state.advance_ball(action), self.predict_scene(scene, action));
        let teams =
            [(&mut next.teammates, &scene.our_team), (&mut next.opponents, &scene.their_team)];
        for (models, team) in teams {
            for number in UniformNumber::all() {
                if let (Some(model), Some(player)) = (models.get(number), team.get_player(number)) {
                    let position = player.position + player.velocity * DRIFT_CYCLES;
                    let (heading, delay) = (player.heading, (model.delay - action.cycles).max(0.0));
                    models.set_model(number, &ReachModel { position, heading, delay, ..model });
                }
            }
        }
        if let Some(receiver) = scene.our_team.get_player(action.receiver) {
            next.ball =
                receiver.position + (action.target - receiver.position).clamp_length(BALL_OFFSET);
        }
        (next, scene)
    }

    /// Predicts the players of `scene` at the moment when `action` has succeeded.
    pub(crate) fn predict_scene(&self, scene: &Scene, action: &Action) -> Scene {
        scene.map_players(|is_teammate, number, player| {
            let inputs = encode_player(scene, action, is_teammate, number, player);
            decode_transition(action, player, self.transition.compute_outputs(&inputs))
        })
    }
}

fn decode_value(outputs: &[f32; OUTPUT_COUNT], [ours, theirs]: [usize; 2]) -> f64 {
    (compute_logistic(outputs[ours]) - compute_logistic(outputs[theirs])).into()
}
