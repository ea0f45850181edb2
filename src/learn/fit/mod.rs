//! Fits a team's [`Predictors`](crate::planner::Predictors) to played matches or to logs.

mod experience;
mod fitter;
mod logs;
mod play;
mod recorder;
mod report;
mod returns;
mod sources;
mod training;

pub use fitter::{FitError, Fitter};
pub use report::{CalibrationBin, Evaluation, FitReport};
pub use training::create_untrained_predictors;
