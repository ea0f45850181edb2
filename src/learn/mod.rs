//! Labelled data from play and from logs, and the runs that improve a model or tune a team.

pub mod calibration;
mod collect;
mod fingerprint;
pub mod fit;
pub mod free_kick;
pub mod imitate;
pub mod improve;
#[cfg_attr(
    not(feature = "viewer"),
    allow(dead_code, unused_imports, reason = "used by the viewer")
)]
pub mod labels;
mod opponents;
mod parameter_gradient;
pub mod plot;
mod reinforce;
mod rollout;
mod rows;
pub mod run;
pub mod set_play;
mod state_features;
mod terminal_value;
pub mod tune;
mod value_fit;
mod value_function;

pub use collect::{Collector, Labeller, map_in_parallel};
pub use fingerprint::Fingerprint;
pub use imitate::{Agreement, Imitator};
pub use opponents::{Opponents, create_training_match, randomize_opponent};
pub use reinforce::Reinforcement;
pub use rollout::roll_out;
pub use rows::{Query, RowWriter};
pub use state_features::{StateFeatures, find_ball_holders};
pub use terminal_value::TerminalValue;
pub use value_fit::{ValueFitError, fit_value_function};
pub use value_function::ValueFunction;
