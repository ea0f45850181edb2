//! A user's labels of decisions, and retraining on them.
//!
//! A [`Label`] grades the candidate chains of one decision. A [`LabelStore`] keeps labels in an
//! SVMlight file that several processes may share. [`retrain_model`] moves a model's weights towards
//! the labels, and [`ModelOutput`] saves the result without replacing another run's file.

mod description;
mod error;
mod format;
mod history;
mod label;
mod model_output;
mod model_planner;
mod proximal;
mod retrain;
mod store;

pub(crate) use description::{describe_action, describe_chain, describe_player};
pub use error::{LabelError, RetrainError};
pub use format::read_labels;
pub(crate) use history::ChangeHistory;
pub use label::{GradedChain, Label};
pub use model_output::ModelOutput;
pub use model_planner::ModelPlanner;
pub(crate) use model_planner::{is_same_action, is_same_choice};
pub use retrain::{count_top1_matches, retrain_model};
pub use store::{LabelChange, LabelStore, recompute_rows};
