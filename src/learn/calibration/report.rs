//! The result of a calibration.

use std::fmt;

use serde::Serialize;

use super::trial::ActionCategory;

/// The fitted models, and the reliability of the shipped ones.
#[derive(Clone, Debug, Serialize)]
pub struct CalibrationReport {
    /// One fit per action category.
    pub fits: Vec<ModelFit>,
    /// The non-empty bins of all trials, by category and ascending probability.
    pub reliability: Vec<ReliabilityBin>,
}

/// The constants of one action category, and their mean log loss in nats.
#[derive(Clone, Debug, Serialize)]
pub struct ModelFit {
    /// The actions to which the constants apply.
    pub category: ActionCategory,
    /// The number of trials to which the constants were fitted.
    pub training_count: usize,
    /// The number of trials, from other matches, on which the losses were computed.
    pub holdout_count: usize,
    /// The constants.
    pub constants: Vec<FittedConstant>,
    /// The held-out log loss of the shipped constants.
    pub shipped_log_loss: f64,
    /// The held-out log loss of the refitted constants.
    pub refitted_log_loss: f64,
}

/// One constant of the planner.
#[derive(Clone, Debug, Serialize)]
pub struct FittedConstant {
    /// The name of its field.
    pub name: &'static str,
    /// The value that the planner uses.
    pub shipped: f64,
    /// The maximum-likelihood estimate.
    pub refitted: f64,
}

/// The trials of one category in one interval of the shipped calibrated probability.
#[derive(Clone, Debug, Serialize)]
pub struct ReliabilityBin {
    /// The category of the trials.
    pub category: ActionCategory,
    /// The number of trials.
    pub trial_count: usize,
    /// The mean of their `chance`.
    pub mean_chance: f64,
    /// The mean of their calibrated probability.
    pub mean_calibrated_probability: f64,
    /// The fraction that succeeded.
    pub success_rate: f64,
}

impl fmt::Display for CalibrationReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for fit in &self.fits {
            let ModelFit { category, training_count, holdout_count, .. } = fit;
            let name = category.as_str();
            writeln!(
                formatter,
                "{name}: {training_count} training and {holdout_count} held-out trials"
            )?;
            writeln!(formatter, "{:24} shipped  refitted", "")?;
            let constants = fit
                .constants
                .iter()
                .map(|constant| (constant.name, constant.shipped, constant.refitted));
            let losses = ("held-out log loss", fit.shipped_log_loss, fit.refitted_log_loss);
            for (name, shipped, refitted) in constants.chain([losses]) {
                writeln!(formatter, "  {name:22} {shipped:7.4} {refitted:9.4}")?;
            }
            writeln!(formatter)?;
        }
        writeln!(formatter, "action   trials  chance  calibrated  succeeded")?;
        for bin in &self.reliability {
            writeln!(
                formatter,
                "{:8} {:6} {:7.2} {:11.2} {:10.2}",
                bin.category.as_str(),
                bin.trial_count,
                bin.mean_chance,
                bin.mean_calibrated_probability,
                bin.success_rate
            )?;
        }
        Ok(())
    }
}
