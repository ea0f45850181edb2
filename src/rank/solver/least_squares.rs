//! The exact solver for labels that are noisy measurements. It fits the gap of every pair, so scores
//! are in the labels' unit.
//!
//! The squared errors of a query's pairs sum to a multiple of those of its rows about their mean, so
//! no pair is formed.

use linfa_linalg::cholesky::SolveC;
use ndarray::{Array2, Axis};

use super::measurements::{align_label_scales, estimate_ridge};
use super::query_noise::estimate_query_weights;
use super::query_table::QueryTable;
use super::training_set::TrainingSet;
use crate::rank::{Error, Feature, Result};

/// Time and memory grow with the square of this.
const MAX_FEATURE_COUNT: usize = 1_000;
/// The smallest ridge penalty, relative to the diagonal. It keeps collinear features solvable.
const MIN_RELATIVE_RIDGE: f64 = 1e-9;
/// Variation within queries below this fraction of a feature's magnitude is rounding error.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// Returns the fitted features, and the C that was used.
pub(super) fn solve_least_squares(
    set: TrainingSet,
    c: Option<f64>,
    scaling: bool,
) -> Result<(Vec<Feature>, f64)> {
    let labels = align_label_scales(&set);
    let table = QueryTable::new(set, &labels, usize::MAX);
    let feature_count = table.feature_indices.len();
    if feature_count > MAX_FEATURE_COUNT {
        return Err(set.judgements.create_error(format!(
            "the least-squares solver takes at most {MAX_FEATURE_COUNT} features, not \
             {feature_count}; use the default solver"
        )));
    }
    let means = table.compute_means();
    let query_weights = estimate_query_weights(&means, &table.compute_label_variances())
        .ok_or_else(|| set.reject_large_values())?;
    let gram_matrix = table.compute_gram_matrix(&means, &query_weights);
    let row_count = set.count_rows();

    let magnitudes = means.fold_axis(Axis(0), 0.0_f64, |largest, mean| largest.max(mean.abs()));
    let deviations = gram_matrix.diag().mapv(|squares| (squares / row_count as f64).sqrt());
    let varying_columns: Vec<_> = (0..feature_count)
        .filter(|&column| deviations[column] > ROUNDING_TOLERANCE * magnitudes[column])
        .collect();
    if !deviations.iter().all(|deviation| deviation.is_finite()) {
        return Err(set.reject_large_values());
    } else if varying_columns.is_empty() {
        return Err(set.reject_constant_features());
    }
    let scales = deviations
        .select(Axis(0), &varying_columns)
        .mapv(|deviation| if scaling { deviation } else { 1.0 });
    let equations =
        gram_matrix.select(Axis(0), &varying_columns) / scales.view().insert_axis(Axis(1));
    let matrix = equations.select(Axis(1), &varying_columns) / &scales;
    let right_side = equations.column(feature_count);
    let fit_weights = |ridge: f64| {
        let ridge = matrix.diag().mapv(|squares| ridge.max(MIN_RELATIVE_RIDGE * squares));
        let mut matrix = &matrix + &Array2::from_diag(&ridge);
        let solution = matrix.solvec(&right_side.insert_axis(Axis(1)));
        Ok::<_, Error>(solution.map_err(|_| set.reject_large_values())?.remove_axis(Axis(1)))
    };
    let ridge = match c {
        Some(c) => 0.5 / c,
        None => {
            let total_squares = gram_matrix[(feature_count, feature_count)];
            let explained_ratio = fit_weights(0.0)?.dot(&right_side) / total_squares;
            estimate_ridge(varying_columns.len(), row_count, explained_ratio)
        }
    };
    let mut features: Vec<_> = table
        .feature_indices
        .iter()
        .map(|&index| Feature::with_unit_scale(index, None, 0.0))
        .collect();
    for ((&column, weight), scale) in varying_columns.iter().zip(fit_weights(ridge)?).zip(scales) {
        (features[column].weight, features[column].scale) = (weight, scale);
    }
    Ok((features, 0.5 / ridge))
}
