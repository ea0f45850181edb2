//! Maximum-likelihood estimation of the constants, with held-out matches.

use std::ops::RangeInclusive;

use super::optimizer::find_minimum;
use super::report::{CalibrationReport, FittedConstant, ModelFit, ReliabilityBin};
use super::trial::{ActionCategory, Trial};
use crate::planner::{OpponentResponseModel, ShotCalibration};

/// The last of every this many matches is held out, so this is also the minimum number of matches.
/// Whole matches are held out because the trials of one match are correlated.
pub const HOLDOUT_PERIOD: usize = 4;
/// The distance of a predicted probability from 0 and 1, so that every loss is finite.
const PROBABILITY_MARGIN: f64 = 1e-4;
/// The number of equal probability intervals in the reliability table.
const BIN_COUNT: usize = 5;

/// The reason why the constants cannot be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CalibrationError {
    /// The training or the held-out matches contain no trial of a category.
    #[error(
        "cannot fit the {} constants: {training_count} training and {holdout_count} held-out \
         trials; increase --games",
        category.as_str()
    )]
    TooFewTrials {
        /// The category.
        category: ActionCategory,
        /// Its trials in the training matches.
        training_count: usize,
        /// Its trials in the held-out matches.
        holdout_count: usize,
    },
}

/// The specification of one constant.
struct Parameter {
    name: &'static str,
    shipped: f64,
    bounds: RangeInclusive<f64>,
}

/// The trials of one category.
struct TrialSplit<'a> {
    category: ActionCategory,
    training: Vec<&'a Trial>,
    holdout: Vec<&'a Trial>,
}

/// Fits the constants of every category to the trials of `matches`.
pub fn fit_constants(matches: &[Vec<Trial>]) -> Result<CalibrationReport, CalibrationError> {
    let (mut fits, mut reliability) = (Vec::new(), Vec::new());
    for category in ActionCategory::ALL {
        let split = TrialSplit::from_matches(matches, category)?;
        fits.push(match category {
            ActionCategory::Pass => split.fit_response(OpponentResponseModel::PASS),
            ActionCategory::Dribble => split.fit_response(OpponentResponseModel::DRIBBLE),
            ActionCategory::Shot => split.fit_shot_ratios(),
        });
        reliability.extend((0..BIN_COUNT).filter_map(|index| split.summarize_bin(index)));
    }
    Ok(CalibrationReport { fits, reliability })
}

impl<'a> TrialSplit<'a> {
    fn from_matches(
        matches: &'a [Vec<Trial>],
        category: ActionCategory,
    ) -> Result<Self, CalibrationError> {
        let (mut training, mut holdout) = (Vec::new(), Vec::new());
        for (index, trials) in matches.iter().enumerate() {
            let is_held_out = (index + 1).is_multiple_of(HOLDOUT_PERIOD);
            let subset = if is_held_out { &mut holdout } else { &mut training };
            subset.extend(trials.iter().filter(|trial| trial.category == category));
        }
        let (training_count, holdout_count) = (training.len(), holdout.len());
        if training_count == 0 || holdout_count == 0 {
            return Err(CalibrationError::TooFewTrials { category, training_count, holdout_count });
        }
        Ok(Self { category, training, holdout })
    }

    fn fit_response(&self, shipped: OpponentResponseModel) -> ModelFit {
        let parameters = [
            ("initial_run_cycles", shipped.initial_run_cycles.into(), -4.0..=4.0),
            ("run_cycles_per_step", shipped.run_cycles_per_step.into(), 0.0..=2.0),
            ("ball_speed_penalty", shipped.ball_speed_penalty.into(), 0.0..=4.0),
            ("logistic_scale", shipped.logistic_scale.into(), 0.1..=4.0),
            ("loss_rate_per_step", shipped.loss_rate_per_step, 0.0..=0.05),
        ];
        let parameters =
            parameters.map(|(name, shipped, bounds)| Parameter { name, shipped, bounds });
        self.fit_parameters(parameters, |[initial, per_step, penalty, scale, loss_rate], trial| {
            trial.predict_success(OpponentResponseModel {
                initial_run_cycles: initial as f32,
                run_cycles_per_step: per_step as f32,
                ball_speed_penalty: penalty as f32,
                logistic_scale: scale as f32,
                loss_rate_per_step: loss_rate,
            })
        })
    }

    fn fit_shot_ratios(&self) -> ModelFit {
        let ShotCalibration { one_touch_ratio, two_touch_ratio } = ShotCalibration::SHIPPED;
        let parameters =
            [("one_touch_ratio", one_touch_ratio), ("two_touch_ratio", two_touch_ratio)]
                .map(|(name, shipped)| Parameter { name, shipped, bounds: 0.0..=1.0 });
        self.fit_parameters(parameters, |[one_touch_ratio, two_touch_ratio], trial| {
            ShotCalibration { one_touch_ratio, two_touch_ratio }.compute_probability(&trial.action)
        })
    }

    /// `predict` gives a trial's success probability for values of the `parameters`.
    fn fit_parameters<const N: usize>(
        &self,
        parameters: [Parameter; N],
        predict: impl Fn([f64; N], &Trial) -> f64,
    ) -> ModelFit {
        let compute_log_loss = |values, trials: &[&Trial]| {
            compute_mean(trials, |trial| {
                let success =
                    predict(values, trial).clamp(PROBABILITY_MARGIN, 1.0 - PROBABILITY_MARGIN);
                -libm::log(if trial.succeeded { success } else { 1.0 - success })
            })
        };
        let shipped = parameters.each_ref().map(|parameter| parameter.shipped);
        let bounds = parameters.each_ref().map(|parameter| parameter.bounds.clone());
        let refitted =
            find_minimum(shipped, &bounds, |values| compute_log_loss(values, &self.training));
        let constants = parameters.into_iter().zip(refitted).map(
            |(Parameter { name, shipped, .. }, refitted)| FittedConstant {
                name,
                shipped,
                refitted,
            },
        );
        ModelFit {
            category: self.category,
            training_count: self.training.len(),
            holdout_count: self.holdout.len(),
            constants: constants.collect(),
            shipped_log_loss: compute_log_loss(shipped, &self.holdout),
            refitted_log_loss: compute_log_loss(refitted, &self.holdout),
        }
    }

    fn summarize_bin(&self, bin_index: usize) -> Option<ReliabilityBin> {
        let is_in_bin = |trial: &&Trial| {
            ((trial.action.get_calibrated_probability() * BIN_COUNT as f64) as usize)
                .min(BIN_COUNT - 1)
                == bin_index
        };
        let trials: Vec<_> =
            self.training.iter().chain(&self.holdout).copied().filter(is_in_bin).collect();
        (!trials.is_empty()).then(|| ReliabilityBin {
            category: self.category,
            trial_count: trials.len(),
            mean_chance: compute_mean(&trials, |trial| trial.action.chance),
            mean_calibrated_probability: compute_mean(&trials, |trial| {
                trial.action.get_calibrated_probability()
            }),
            success_rate: compute_mean(&trials, |trial| trial.succeeded.into()),
        })
    }
}

fn compute_mean(trials: &[&Trial], measure: impl Fn(&Trial) -> f64) -> f64 {
    trials.iter().map(|trial| measure(trial)).sum::<f64>() / trials.len() as f64
}
