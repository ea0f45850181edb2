//! Fits the constants behind the planner's calibrated success probabilities.
//!
//! [`collect_trials`] forces sampled actions in copies of a match and records their outcomes.
//! [`fit_constants`] estimates the constants from some matches by maximum likelihood, and compares
//! them with the shipped ones on the others.

mod fit;
mod optimizer;
mod report;
mod sampling;
mod trial;

pub use fit::{CalibrationError, HOLDOUT_PERIOD, fit_constants};
pub use report::{CalibrationReport, FittedConstant, ModelFit, ReliabilityBin};
pub use sampling::{collect_match_trials, collect_trials};
pub use trial::{ActionCategory, Trial};
