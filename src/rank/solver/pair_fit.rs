//! Fits a sample of the pairs: chooses the budget, the loss and C, and runs a solver.

use rayon::prelude::*;

use super::kind::Solver;
use super::measurements::{align_label_scales, estimate_ridge, has_measurements};
use super::newton::{Solution, solve_newton};
use super::pairs::{self, PairGroup};
use super::problem::{Column, Problem};
use super::query_noise::estimate_query_weights;
use super::query_table::QueryTable;
use super::smo;
use super::training_set::TrainingSet;
use crate::rank::{Error, Feature, Observer, Progress, Result, Training};

/// The default budget always allows this many pairs.
const MIN_DEFAULT_PAIR_COUNT: u64 = 200_000;
/// With this many pairs for each weight, sampling costs well under 0.001 in pair accuracy.
const PAIRS_PER_FEATURE: u64 = 5_000;
/// More pairs than this for each row add little, as they reuse the same rows.
const PAIRS_PER_ROW: u64 = 8;
/// Takes about 6 GB.
const MAX_PAIR_COUNT: u64 = 200_000_000;
/// The parameters of the default C, from trials on dense, sparse, noisy and noise-free data. Very
/// wide data ranks best near the lower bound; above the upper one nothing improves.
const ROWS_PER_FEATURE_AT_UNIT_COST: f64 = 25.0;
const MIN_COST_PER_ROW: f64 = 0.02;
const MAX_COST_PER_ROW: f64 = 30.0;
/// The range of C, and of the penalties derived from it, in which the solver's sums stay finite.
pub(super) const MAX_C: f64 = 1e12;
const MAX_PENALTY: f64 = 1e60;
/// The most frequent features, up to this many, predict the noise of a query's labels.
const MAX_NOISE_FEATURE_COUNT: usize = 128;

/// One fit of sampled pairs.
pub(super) struct PairFit<'a> {
    pub set: TrainingSet<'a>,
    pub c: Option<f64>,
    pub pair_budget: Option<u64>,
    pub scaling: bool,
    pub observer: Observer<'a>,
}

impl PairFit<'_> {
    /// Fits with the solver, seed and weighting in `training`, and records the outcome there.
    pub fn fit_features(&self, training: &mut Training) -> Result<Vec<Feature>> {
        let is_smo = training.solver == Solver::Smo;
        training.pairs_used = self.choose_pair_count(training)?;
        let mut groups = pairs::sample_pairs(&self.set, training.pairs_used, training.seed);
        let label_unit = self.weight_pairs(&mut groups, training)?;
        let mut problem = Problem::new(self.set.rows, &groups);
        if label_unit.is_some() {
            problem.measure_weighted_variances();
        }
        let varying_count = problem.columns.iter().filter_map(Column::root_mean_square).count();
        if varying_count == 0 {
            return Err(self.set.reject_constant_features());
        }
        let pairs_per_sample = training.pairs as f64 / training.pairs_used as f64;
        let compute_default_c = || {
            if is_smo {
                smo::DEFAULT_COST / pairs_per_sample
            } else if label_unit.is_some() {
                // A pilot fit, regularised as if signal and noise were equal, measures their ratio.
                let pilot =
                    self.run_newton(&problem, pairs_per_sample * 0.5 / varying_count as f64);
                let explained_ratio = problem.compute_explained_ratio(&pilot.weights);
                0.5 / estimate_ridge(varying_count, training.rows, explained_ratio)
            } else {
                compute_hinge_c(training.rows, training.pairs, varying_count)
            }
        };
        training.c = self.c.unwrap_or_else(|| compute_default_c().clamp(1.0 / MAX_C, MAX_C));
        let cost = training.c * pairs_per_sample;

        let mut solution = if is_smo {
            (self.observer)(Progress::Solving { step: 1 });
            let scales: Vec<_> =
                problem.columns.iter().map(|column| self.get_scale(column)).collect();
            smo::solve_smo(self.set.rows, &groups, &problem.columns, &scales, cost)?
        } else {
            self.run_newton(&problem, cost)
        };
        // Extreme values may be errors, which force their feature's weight to zero, or its signal.
        // Fitting both ways shows which.
        if self.scaling
            && !is_smo
            && label_unit.is_none()
            && let Some(trimmed) = problem.remove_outliers()
        {
            let alternative = self.run_newton(&trimmed, cost);
            let score = |solution: &Solution| problem.sum_concordant_weight(&solution.weights);
            if score(&alternative) > score(&solution) {
                (problem, solution, training.outliers_ignored) = (trimmed, alternative, true);
            }
        }

        (training.steps, training.converged) = (solution.step_count, solution.converged);
        let features = problem.par_iter_columns().map(|(column_index, column)| {
            let scale = self.get_scale(column);
            let weight =
                solution.weights[column_index] * (scale / column.unit) * label_unit.unwrap_or(1.0);
            Feature { index: column.index, name: None, weight, scale }
        });
        Ok(features.collect())
    }

    /// Sets each pair's weight. If the gaps between labels are to be fitted, it also sets them as the
    /// target margins, and returns their unit.
    fn weight_pairs(&self, groups: &mut [PairGroup], training: &Training) -> Result<Option<f64>> {
        let judgements = self.set.judgements;
        let mut label_unit = None;
        if training.solver == Solver::Newton && has_measurements(&self.set) {
            let labels = align_label_scales(&self.set);
            let row_weights = self.compute_noise_weights(&labels)?;
            pairs::multiply_weights(groups, |[better, _]| row_weights[better]);
            if training.weight_by_gap {
                pairs::weight_by_gap(groups, &labels);
            } else {
                label_unit = Some(pairs::set_target_margins(groups, &labels));
            }
        } else if training.weight_by_gap {
            pairs::weight_by_gap(groups, judgements.get_labels());
        }
        if let Some(row_weights) = judgements.row_weights() {
            if training.solver == Solver::Smo {
                return Err(judgements.create_error("the smo solver cannot use row weights"));
            }
            pairs::multiply_weights(groups, |[better, worse]| {
                row_weights[better].sqrt() * row_weights[worse].sqrt()
            });
        }
        Ok(label_unit)
    }

    /// For each row, its query's inverse noise over the query's size. With that weight, the squared
    /// errors of a query's pairs sum to those of its rows about their mean, as in least squares.
    fn compute_noise_weights(&self, labels: &[f64]) -> Result<Vec<f64>> {
        let table = QueryTable::new(self.set, labels, MAX_NOISE_FEATURE_COUNT);
        let query_weights =
            estimate_query_weights(&table.compute_means(), &table.compute_label_variances())
                .ok_or_else(|| self.set.reject_large_values())?;
        let mut row_weights = vec![0.0; labels.len()];
        for (query, weight) in self.set.queries.iter().zip(query_weights) {
            let members = self.set.judgements.get_query_rows(query);
            for &row in members {
                row_weights[row as usize] = weight / members.len() as f64;
            }
        }
        Ok(row_weights)
    }

    fn choose_pair_count(&self, training: &Training) -> Result<u64> {
        let compute_default = || {
            let index_range = self.set.rows.index_range();
            let width = index_range.map_or(0, |(lowest, highest)| u64::from(highest - lowest) + 1);
            (PAIRS_PER_FEATURE * width)
                .min(PAIRS_PER_ROW * training.rows as u64)
                .clamp(MIN_DEFAULT_PAIR_COUNT, MAX_PAIR_COUNT)
        };
        if training.solver == Solver::Smo {
            smo::check_pair_count(self.pair_budget.unwrap_or(training.pairs).min(training.pairs))?;
        }
        match self.pair_budget.unwrap_or_else(compute_default).min(training.pairs) {
            pair_count @ ..=MAX_PAIR_COUNT => Ok(pair_count),
            pair_count => Err(Error::Invalid(format!(
                "{pair_count} pairs exceed the limit of {MAX_PAIR_COUNT}; lower --pairs"
            ))),
        }
    }

    /// The divisor of a feature, in its own units.
    fn get_scale(&self, column: &Column) -> f64 {
        column.root_mean_square().filter(|_| self.scaling).map_or(1.0, |value| value * column.unit)
    }

    fn run_newton(&self, problem: &Problem, cost: f64) -> Solution {
        // The solver's objective is the ranker's divided by twice the cost, in the problem's units.
        let compute_penalty = |(_, column): (usize, &Column)| {
            ((self.get_scale(column) / column.unit).powi(2) / (2.0 * cost))
                .clamp(1.0 / MAX_PENALTY, MAX_PENALTY)
        };
        let penalties: Vec<_> = problem.par_iter_columns().map(compute_penalty).collect();
        solve_newton(problem, &penalties.into(), self.observer)
    }
}

/// The default C of the squared hinge loss. Rows, not pairs, are the independent observations, so the
/// cost is set per row. More rows per weight need less regularisation.
fn compute_hinge_c(row_count: usize, pair_count: u64, feature_count: usize) -> f64 {
    let row_count = row_count as f64;
    let cost_per_row = row_count / feature_count as f64 / ROWS_PER_FEATURE_AT_UNIT_COST;
    cost_per_row.clamp(MIN_COST_PER_ROW, MAX_COST_PER_ROW) * row_count / pair_count as f64
}
