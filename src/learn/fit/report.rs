//! The held-out errors and calibration of predictors.

use std::fmt;

use serde::Serialize;
use statrs::statistics::{Data, Median, Statistics};

use super::experience::Experience;
use super::returns::Returns;
use crate::planner::Predictors;

/// The upper bounds of the bins of the success probability.
const PROBABILITY_BOUNDS: [f64; 6] = [0.3, 0.5, 0.7, 0.85, 0.95, 1.0];
/// The upper bounds of the bins of an action's value, in goals.
const VALUE_BOUNDS: [f64; 7] = [0.0, 0.01, 0.03, 0.1, 0.2, 0.4, 1.0];
/// The smallest probability that enters a logarithm.
const MIN_PROBABILITY: f64 = 1e-3;

/// The result of one fit.
#[derive(Clone, Debug, Serialize)]
pub struct FitReport {
    /// The number of matches that the networks were trained on.
    pub training_match_count: usize,
    /// The number of matches that they were evaluated on.
    pub held_out_match_count: usize,
    /// The number of actions in the training matches.
    pub action_count: usize,
    /// The predictors at the start.
    pub before: Evaluation,
    /// The fitted predictors.
    pub after: Evaluation,
}

/// The quality of predictors on held-out matches. A figure without a sample is NaN.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The median error of the position of a field player within 20 m of the ball at the reception
    /// of a pass, in metres: opponents, then teammates.
    pub position_errors: [f64; 2],
    /// The same errors if nobody moves.
    pub static_position_errors: [f64; 2],
    /// The log loss of the success probability.
    pub success_log_loss: f64,
    /// The log loss of the fixed formula, the `odds` of the features.
    pub formula_log_loss: f64,
    /// The fraction of the variance of the discounted next goal that an action's value explains.
    pub value_explained_variance: f64,
    /// Success probabilities against success rates.
    pub success_calibration: Vec<CalibrationBin>,
    /// Action values against the discounted next goal.
    pub value_calibration: Vec<CalibrationBin>,
}

/// The samples whose prediction lies in one range.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CalibrationBin {
    /// The number of samples.
    pub count: usize,
    /// Their mean prediction.
    pub predicted: f64,
    /// Their mean outcome.
    pub observed: f64,
}

/// A prediction and its outcome.
type Pair = (f64, f64);

pub(super) fn evaluate_predictors(predictors: &Predictors, matches: &[&Experience]) -> Evaluation {
    let (mut successes, mut formula_successes, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for game in matches {
        let returns = Returns::compute(&game.events, &predictors.state_value, 1.0);
        for action in &game.actions {
            let prediction = predictors.compute_prediction(&action.inputs, action.is_shot);
            let outcome = f64::from(action.is_success(&game.events));
            successes.push((prediction.success_probability, outcome));
            formula_successes.push((action.formula_probability.into(), outcome));
            let target = returns.get_action_target(action);
            values.extend(
                target.map(|[ours, theirs]| (prediction.compute_value(), f64::from(ours - theirs))),
            );
        }
    }
    let squared_error =
        values.iter().map(|(predicted, observed)| (predicted - observed).powi(2)).mean();
    let variance = values.iter().map(|(_, observed)| observed).population_variance();
    let predict_displacement = |inputs: &[f32]| {
        let [x, y, ..] = predictors.transition.compute_outputs(inputs);
        [x, y]
    };
    Evaluation {
        position_errors: compute_position_errors(matches, predict_displacement),
        static_position_errors: compute_position_errors(matches, |_| [0.0; 2]),
        success_log_loss: compute_log_loss(&successes),
        formula_log_loss: compute_log_loss(&formula_successes),
        value_explained_variance: 1.0 - squared_error / variance,
        success_calibration: compute_calibration(&successes, &PROBABILITY_BOUNDS),
        value_calibration: compute_calibration(&values, &VALUE_BOUNDS),
    }
}

fn compute_position_errors(
    matches: &[&Experience],
    predict: impl Fn(&[f32]) -> [f32; 2],
) -> [f64; 2] {
    [false, true].map(|is_teammate| {
        let samples = matches.iter().flat_map(|game| &game.transitions);
        let errors = samples
            .filter(|sample| sample.is_reported && sample.is_teammate == is_teammate)
            .map(|sample| {
                let [x, y] = predict(&sample.inputs);
                f64::from(
                    libm::hypotf(x - sample.targets[0], y - sample.targets[1])
                        * sample.displacement_unit,
                )
            });
        Data::new(errors.collect::<Vec<_>>()).median()
    })
}

fn compute_log_loss(pairs: &[Pair]) -> f64 {
    let likelihoods = pairs.iter().map(|(predicted, observed)| 1.0 - (predicted - observed).abs());
    -likelihoods.map(|likelihood| libm::log(likelihood.max(MIN_PROBABILITY))).mean()
}

/// The non-empty bins of `pairs`, by the upper `bounds` of their predictions.
fn compute_calibration(pairs: &[Pair], bounds: &[f64]) -> Vec<CalibrationBin> {
    let bins = (0..bounds.len()).map(|index| {
        let is_in_bin = |pair: &&Pair| bounds.partition_point(|&bound| bound < pair.0) == index;
        let (predicted, observed): (Vec<f64>, Vec<f64>) =
            pairs.iter().filter(is_in_bin).copied().unzip();
        CalibrationBin {
            count: predicted.len(),
            predicted: predicted.mean(),
            observed: observed.mean(),
        }
    });
    bins.filter(|bin| bin.count > 0).collect()
}

impl fmt::Display for FitReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { training_match_count, held_out_match_count, action_count, before, after } = self;
        writeln!(
            out,
            "Fitted to {action_count} actions in {training_match_count} matches; held-out matches: {held_out_match_count}\n"
        )?;
        writeln!(out, "{:<34}{:>8}{:>8}  without a network", "held out", "before", "after")?;
        for (name, before, after, reference) in [
            (
                "opponent position error (m)",
                before.position_errors[0],
                after.position_errors[0],
                after.static_position_errors[0],
            ),
            (
                "teammate position error (m)",
                before.position_errors[1],
                after.position_errors[1],
                after.static_position_errors[1],
            ),
            (
                "success log loss",
                before.success_log_loss,
                after.success_log_loss,
                after.formula_log_loss,
            ),
            (
                "explained variance of next goal",
                before.value_explained_variance,
                after.value_explained_variance,
                0.0,
            ),
        ] {
            writeln!(out, "{name:<34}{before:>8.3}{after:>8.3}{reference:>8.3}")?;
        }
        for (name, bins) in
            [("success", &after.success_calibration), ("value", &after.value_calibration)]
        {
            writeln!(out, "\n{name:<10}{:>10}{:>10}", "predicted", "observed")?;
            for CalibrationBin { count, predicted, observed } in bins {
                writeln!(out, "{count:>10}{predicted:>10.3}{observed:>10.3}")?;
            }
        }
        Ok(())
    }
}
