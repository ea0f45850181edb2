//! Best-first search over chains of passes, dribbles and shots.
//!
//! [`Generator`]s propose actions in a predicted [`State`], a [`Scorer`] scores the chain that each
//! action ends, and the [`Planner`] expands the best. The search depends only on these two traits.
//! [`Evaluator`] is the linear scorer, over the features of a [`FeatureRegistry`].
//!
//! Positions are in metres, in the coordinate frame in which the team attacks towards +x.

mod action;
mod backup;
mod config;
mod context;
mod decision_state;
mod diversity;
mod evaluator;
mod feature_set;
mod features;
mod generate;
mod interception;
mod interception_batch;
mod next_pass;
mod next_touch;
mod plan;
pub(crate) mod prediction;
mod proximity;
mod reconstruct;
mod registry;
mod scorer;
mod search;
mod state;
mod summary;
mod threat;

pub use action::{Action, ActionKind, Prediction};
pub use config::{Planner, ScorerFactory, TeamPositions};
pub use context::{Context, MAX_BALL_STEPS};
pub use decision_state::{DecisionState, Restrictions};
pub use diversity::select_diverse_chains;
pub use evaluator::{Evaluator, EvaluatorError, built_in_model};
pub use feature_set::{FeatureSet, ParseFeatureSetError};
pub use features::{FEATURES, Feature};
pub use generate::{Generator, ShotCalibration, create_standard_generators};
pub use interception::{BallTrajectory, InterceptionEstimate, OpponentResponseModel};
pub(crate) use next_pass::NextPassPlanner;
pub(crate) use next_touch::NextAction;
pub use plan::{Chain, Plan};
pub use prediction::Predictors;
pub use proximity::{compute_advance, compute_attack_proximity};
pub(crate) use reconstruct::reconstruct_action;
pub use registry::{FeatureRegistry, RegistryError};
pub use scorer::{ADJUSTMENT_TERM_NAME, AdmissionThresholds, ScoreTerm, Scorer};
pub use search::SearchLimits;
pub use state::State;
pub use summary::ChainSummary;
pub(crate) use threat::find_threat;
