//! Fitting: pair sampling, the solvers and cross-validation.

mod block_sum;
mod columns;
mod conjugate_gradients;
mod cross_validation;
mod kind;
mod least_squares;
mod linfa_traits;
mod measurements;
mod newton;
mod pair_fit;
mod pairs;
mod preconditioner;
mod problem;
mod query_noise;
mod query_table;
mod ranker;
mod smo;
mod training_set;

pub use cross_validation::{CrossValidation, Trial, find_best_trial};
pub use kind::Solver;
pub use ranker::Ranker;
