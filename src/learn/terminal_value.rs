//! The value function on which a rollout ends.

use std::sync::Arc;

use super::state_features::{StateFeatures, find_possessor};
use super::value_function::ValueFunction;
use crate::planner::Predictors;
use crate::planner::prediction::encode_state;
use crate::protocol::Frame;
use crate::rules::{Rules, Side};

/// Estimates which team scores next from a true state.
#[derive(Clone, Debug)]
pub enum TerminalValue {
    /// The state-value network of a team.
    Network(Arc<Predictors>),
    /// A linear function that `prospect` fitted.
    Linear(Box<ValueFunction>),
}

impl TerminalValue {
    /// The linear function if there is one, and otherwise the network of `predictors`.
    pub fn select_function(linear: Option<&ValueFunction>, predictors: &Arc<Predictors>) -> Self {
        match linear {
            Some(function) => Self::Linear(Box::new(function.clone())),
            None => Self::Network(predictors.clone()),
        }
    }

    /// The value of `frame` for `side`, in goals; `None` unless exactly one team has the ball.
    pub(super) fn evaluate_frame(&self, frame: &Frame, rules: &Rules, side: Side) -> Option<f64> {
        Some(match self {
            Self::Network(predictors) => {
                let holder = find_possessor(frame, rules)?;
                let value = predictors.evaluate_state(&encode_state(frame, holder, rules));
                if holder.side == side { value } else { -value }
            }
            Self::Linear(function) => {
                function.evaluate_state(&StateFeatures::from_frame(frame, rules)?, side)
            }
        })
    }

    /// The discount of a reward that is `cycles` in the future.
    pub(super) fn compute_discount(&self, cycles: u32) -> f64 {
        match self {
            Self::Network(_) => Predictors::compute_discount(cycles),
            Self::Linear(_) => ValueFunction::compute_discount(cycles),
        }
    }
}
