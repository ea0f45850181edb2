//! The reference solver: linfa-svm's SMO on the hinge loss, which is what SVMlight minimises.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2, Axis, concatenate};

use super::newton::Solution;
use super::pairs::PairGroup;
use super::problem::Column;
use crate::rank::feature_map::FeatureMap;
use crate::rank::{Error, Result, Rows};

/// Each pair is two examples, and the kernel matrix has 8 bytes for every two examples: 800 MB.
const MAX_PAIRS: u64 = 5_000;
/// The examples are dense; with this many features they take no more than the kernel matrix.
const MAX_FEATURES: usize = 10_000;
/// How far a margin may be from optimal when SMO stops: SVMlight's default, and a finer one for
/// sets so small that it costs nothing.
const TOLERANCE: f64 = 1e-3;
const FINE_TOLERANCE: f64 = 1e-6;
const MAX_FINE_PAIRS: usize = 200;
/// The default cost of each pair that SMO sees. Its time is about proportional to this.
pub(super) const DEFAULT_COST: f64 = 0.05;

/// Rejects too large a pair count before any memory is allocated.
pub(super) fn check_pair_count(pairs: u64) -> Result<()> {
    if pairs <= MAX_PAIRS {
        return Ok(());
    }
    let gigabytes = (2.0 * pairs as f64).powi(2) * size_of::<f64>() as f64 / 1e9;
    Err(Error::Invalid(format!(
        "the smo solver takes at most {MAX_PAIRS} pairs: the kernel matrix of {pairs} pairs would \
         need {gigabytes:.1} GB; use --pairs {MAX_PAIRS} or the default solver"
    )))
}

/// Fits weights for `columns`, whose features are divided by `scales` first.
pub(super) fn solve_smo(
    rows: &Rows,
    groups: &[PairGroup],
    columns: &[Column],
    scales: &[f64],
    c: f64,
) -> Result<Solution> {
    if columns.len() > MAX_FEATURES {
        let count = columns.len();
        return Err(Error::Invalid(format!(
            "the smo solver takes at most {MAX_FEATURES} features, not {count}"
        )));
    }
    let column_indices: FeatureMap<_> = columns
        .iter()
        .zip(0..)
        .map(|(column, column_index)| (column.index, Some(column_index)))
        .collect();
    let pairs: Vec<_> = groups
        .iter()
        .flat_map(|group| group.pairs.iter().map(|pair| group.get_row_indices(pair)))
        .collect();
    let mut differences = Array2::<f64>::zeros((pairs.len(), columns.len()));
    for (pair, mut difference) in pairs.iter().zip(differences.outer_iter_mut()) {
        for (&row, sign) in pair.iter().zip([1.0, -1.0]) {
            for (index, value) in rows.get_row(row).iter_features() {
                if let Some(column_index) = column_indices.get(index) {
                    difference[column_index] += sign * value;
                }
            }
        }
    }
    differences /= &ndarray::aview1(scales);
    if !differences.iter().map(|value| value * value).sum::<f64>().is_finite() {
        return Err(Error::Invalid("the values are too large for the smo solver".to_owned()));
    }

    // linfa-svm always fits an intercept. Giving each pair both ways, at half the cost, makes it 0.
    let examples = concatenate![Axis(0), differences, -&differences];
    let classes = Array1::from_shape_fn(examples.nrows(), |example| example < pairs.len());
    let data = DatasetBase::new(examples, classes);
    let tolerance = if pairs.len() <= MAX_FINE_PAIRS { FINE_TOLERANCE } else { TOLERANCE };
    let settings = Svm::<f64, bool>::params().linear_kernel().eps(tolerance).shrinking(false);
    let svm = (settings.pos_neg_weights(c / 2.0, c / 2.0).fit(&data))
        .map_err(|cause| Error::Invalid(format!("the smo solver failed: {cause}")))?;
    let scaled = ndarray::aview1(&svm.alpha).dot(&data.records);
    let to_problem_units =
        |((weight, column), scale): ((&f64, &Column), &f64)| weight * column.unit / scale;
    Ok(Solution {
        weights: scaled.iter().zip(columns).zip(scales).map(to_problem_units).collect(),
        step_count: None,
        // linfa-svm reports its stop reason only in this text.
        converged: svm.to_string().starts_with("Exited"),
    })
}
