//! A cheap approximation of the Hessian, so that conjugate gradients need few passes over the data
//! however correlated the features are.

use linfa_linalg::cholesky::CholeskyInplace;
use linfa_linalg::triangular::{SolveTriangularInplace, UPLO};
use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1, Axis, Zip, s};
use rayon::prelude::*;

use super::problem::Problem;

/// Sampled pairs for each dense feature; the estimate is then within a factor of about two.
const PAIRS_PER_COLUMN: usize = 8;
const MIN_PAIRS: usize = 600;
/// Above this many dense features, factorising costs more than it saves.
const MAX_FACTORED_COLUMNS: usize = 1500;
/// A sample can miss a feature that seldom varies. Its curvature is taken to be at least this
/// fraction of what the feature's size suggests.
const CURVATURE_FLOOR: f64 = 0.05;
/// Relative addition to the diagonal that keeps collinear features factorisable in spite of
/// single-precision rounding.
const JITTER: f64 = 1e-5;

/// A Cholesky factor for the dense features, where that is faster, and a diagonal for the rest.
#[derive(Default)]
pub(super) struct Preconditioner {
    diagonal: Vec<f64>,
    factor: Option<Array2<f64>>,
    /// Passes over the data since the factor was last computed.
    passes: usize,
}

impl Preconditioner {
    /// Updates the approximation for the pairs of each block whose indices are in `active`. Their
    /// weights sum to `weight`.
    pub fn update_hessian(
        &mut self,
        problem: &Problem,
        active: &[&[u32]],
        weight: f64,
        penalties: &Array1<f64>,
    ) {
        // A row is on average in pairs of this total weight.
        let row_weight = 2.0 * weight / problem.row_count as f64;
        let curvatures = problem
            .par_iter_columns()
            .map(|(index, column)| column.sum_of_squares * row_weight + penalties[index]);
        curvatures.collect_into_vec(&mut self.diagonal);

        // Factorising only after the passes have cost as much wastes at most half of the time.
        let width = problem.dense_columns;
        let cost_in_passes = width * width / problem.row_count;
        if (1..=MAX_FACTORED_COLUMNS).contains(&width) && self.passes >= cost_in_passes {
            let mut hessian = estimate_hessian(problem, active);
            for ((entry, expected), penalty) in
                hessian.diag_mut().into_iter().zip(&self.diagonal).zip(penalties)
            {
                *entry = (*entry + penalty).max(CURVATURE_FLOOR * expected) * (1.0 + JITTER);
            }
            self.factor = hessian.cholesky_into().ok();
            self.passes = 0;
        }
    }

    /// Records one pass over the data.
    pub fn count_pass(&mut self) {
        self.passes += 1;
    }

    /// Approximately divides a chunk of a vector, which starts at column `offset`, by the Hessian.
    /// The first chunk must contain all dense columns.
    pub fn apply_inverse(
        &self,
        offset: usize,
        vector: ArrayView1<f64>,
        mut result: ArrayViewMut1<f64>,
    ) {
        Zip::from(&mut result)
            .and(vector)
            .and(&self.diagonal[offset..offset + vector.len()])
            .for_each(|result, value, diagonal| *result = value / diagonal);
        if let Some(factor) = self.factor.as_ref().filter(|_| offset == 0) {
            let dense = s![..factor.nrows()];
            let solved = factor
                .solve_triangular_into(
                    vector.slice(dense).to_owned().insert_axis(Axis(1)),
                    UPLO::Lower,
                )
                .and_then(|forward| factor.t().solve_triangular_into(forward, UPLO::Upper));
            if let Ok(solved) = solved {
                result.slice_mut(dense).assign(&solved.column(0));
            }
        }
    }
}

/// The loss's Hessian in the dense features, from an equal fraction of each block's active pairs.
fn estimate_hessian(problem: &Problem, active: &[&[u32]]) -> Array2<f64> {
    let width = problem.dense_columns;
    let total: usize = active.iter().map(|pairs| pairs.len()).sum();
    let sample_size = (PAIRS_PER_COLUMN * width).max(MIN_PAIRS).min(total);
    let mut differences = Array2::<f32>::zeros((sample_size, width));
    let mut difference_rows = differences.outer_iter_mut();
    let (mut pair_offset, mut sampled_count) = (0, 0);
    for (block, pairs) in problem.blocks.iter().zip(active) {
        pair_offset += pairs.len();
        let quota = pair_offset * sample_size / total.max(1) - sampled_count;
        sampled_count += quota;
        for (&pair_index, difference) in pairs[..quota].iter().zip(&mut difference_rows) {
            let pair = block.pairs[pair_index as usize];
            let [better, worse] =
                [pair.better, pair.worse].map(|row| block.dense.column(row as usize));
            let root = pair.weight.sqrt();
            Zip::from(difference)
                .and(better)
                .and(worse)
                .for_each(|difference, better, worse| *difference = root * (better - worse));
        }
    }
    let represented = total as f64 / sample_size.max(1) as f64;
    differences.t().dot(&differences).mapv(|entry| f64::from(entry) * represented)
}
