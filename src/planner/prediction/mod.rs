//! The learned models with which the search predicts the outcome of an action and the next state.

mod action_inputs;
mod inputs;
mod network;
mod player_inputs;
mod predictors;
mod scene;

pub(crate) use action_inputs::{ACTION_INPUT_COUNT, encode_action, encode_state};
pub(crate) use network::{LAYER_WIDTHS, Network, OUTPUT_COUNT, compute_logistic};
pub(crate) use player_inputs::{
    PLAYER_INPUT_COUNT, TRANSITION_OUTPUT_COUNT, encode_player, encode_transition,
    get_displacement_unit,
};
pub use predictors::Predictors;
pub(crate) use predictors::{FAILURE_OUTPUTS, SUCCESS_OUTPUTS};
pub(crate) use scene::{PlayerEstimate, Scene};
