//! The fixed-size summary of a chain, from which features are computed.

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::proximity::{compute_advance, compute_goal_proximity};
use crate::geometry::Vector;

/// The distance from a goal at which a lost ball has half its maximum effect, in metres.
const LOSS_SCALE: f64 = 18.0;

/// The first and the last action of a chain, and totals over all of its actions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainSummary {
    /// The position of the ball holder that is planning.
    #[serde(rename = "decider")]
    pub holder_position: Vector,
    /// The root action.
    pub first: Action,
    /// The last action; equal to `first` in a chain of one.
    pub last: Action,
    /// Whether the root action is similar to the holder's unfinished previous choice.
    #[serde(rename = "persists")]
    pub continues_intention: bool,
    /// The number of actions.
    pub length: u32,
    /// The product of the actions' `chance`.
    pub chance: f64,
    /// The product of the actions' calibrated probabilities.
    #[serde(rename = "odds")]
    pub calibrated_probability: f64,
    /// The total duration, in cycles.
    pub cycles: f64,
    /// The sum over the actions of the probability of failing there, times the advance of the
    /// loss point.
    pub loss_advance: f64,
    /// The same sum with the loss point's proximity to our goal.
    pub loss_danger: f64,
    /// The same sum with its proximity to the opponents' goal, where a loose ball has some value.
    pub loss_threat: f64,
    /// The product of the actions' predicted success probabilities.
    #[serde(default)]
    pub predicted_probability: f64,
    /// The predicted value of the chain, in goals. In a finished search it is the backed-up value
    /// of the root action.
    #[serde(default)]
    pub predicted_value: f64,
    /// Whether `predicted_value` includes a search beyond the root action.
    #[serde(default)]
    pub has_lookahead: bool,
}

impl ChainSummary {
    /// The summary of the chain that consists of `action` alone.
    pub fn from_root_action(
        holder_position: Vector,
        action: Action,
        continues_intention: bool,
    ) -> Self {
        let empty = Self {
            holder_position,
            first: action,
            last: action,
            continues_intention,
            length: 0,
            chance: 1.0,
            calibrated_probability: 1.0,
            cycles: 0.0,
            loss_advance: 0.0,
            loss_danger: 0.0,
            loss_threat: 0.0,
            predicted_probability: 1.0,
            // `append_action` replaces the success value of the last action.
            predicted_value: action.get_prediction().success_value,
            has_lookahead: false,
        };
        empty.append_action(action)
    }

    /// The summary of this chain followed by `action`.
    #[must_use]
    pub fn append_action(&self, action: Action) -> Self {
        let (failure, loss_point) = (self.chance * (1.0 - action.chance), action.loss_point);
        let prediction = action.get_prediction();
        let value_gain = prediction.compute_value() - self.last.get_prediction().success_value;
        Self {
            predicted_probability: self.predicted_probability * prediction.success_probability,
            predicted_value: self.predicted_value + self.predicted_probability * value_gain,
            has_lookahead: self.length > 0 && action.prediction.is_some(),
            last: action,
            length: self.length + 1,
            chance: self.chance * action.chance,
            calibrated_probability: self.calibrated_probability
                * action.get_calibrated_probability(),
            cycles: self.cycles + action.cycles,
            loss_advance: self.loss_advance + failure * compute_advance(loss_point),
            loss_danger: self.loss_danger
                + failure * compute_goal_proximity(-loss_point, LOSS_SCALE),
            loss_threat: self.loss_threat
                + failure * compute_goal_proximity(loss_point, LOSS_SCALE),
            ..*self
        }
    }
}
