//! Weights for queries whose labels differ in how noisy they are.

use linfa_linalg::cholesky::Cholesky;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array1, Array2, Axis, s};

/// Iterations of the variance fit. Each can lower a query's predicted variance by about 40%.
const ITERATION_COUNT: usize = 20;
/// Full Fisher-scoring steps overshoot where the variances are heavy-tailed.
const STEP_SIZE: f64 = 0.5;
/// A query's variance counts as at most this multiple of its predicted variance.
const MAX_VARIANCE_RATIO: f64 = 20.0;
/// The largest difference between the logarithms of a predicted variance and the mean variance.
const MAX_LOG_RATIO: f64 = 5.0;
/// The ridge penalty of the variance fit, in queries: small sets get nearly equal weights.
const RIDGE: f64 = 200.0;

/// Returns a weight for each query, with mean 1: the inverse of a log-linear fit of
/// `label_variances` on the query's mean features. The inverse of its own variance would suppress
/// the queries with real differences. The last column of `means`, the label, is not an input.
///
/// Returns `None` if the values overflow.
pub(super) fn estimate_query_weights(
    means: &Array2<f64>,
    label_variances: &Array1<f64>,
) -> Option<Array1<f64>> {
    let means = means.slice(s![.., ..-1]);
    let deviations = means.std_axis(Axis(0), 0.0).mapv(|value| value.max(f64::MIN_POSITIVE.sqrt()));
    let inputs = (&means - &means.mean_axis(Axis(0))?) / deviations;
    let information = inputs.t().dot(&inputs) + Array2::<f64>::eye(inputs.ncols()) * RIDGE;
    let lower = information.cholesky().ok()?;
    let variances = label_variances / label_variances.mean()?;
    let (mut intercept, mut slopes) = (0.0, Array1::zeros(inputs.ncols()));
    let mut weights = Array1::<f64>::ones(variances.len());
    for _ in 0..ITERATION_COUNT {
        let residuals = (&variances * &weights).mapv(|ratio| ratio.min(MAX_VARIANCE_RATIO) - 1.0);
        // Summed by rows, since a product with the transpose would read `inputs` once for each column.
        let mut gradient = Array1::zeros(inputs.ncols());
        for (row, &residual) in inputs.outer_iter().zip(&residuals) {
            gradient.scaled_add(residual, &row);
        }
        let gradient = (gradient - &slopes * RIDGE).insert_axis(Axis(1));
        let forward = lower.solve_triangular(&gradient, UPLO::Lower).ok()?;
        let step = lower.t().solve_triangular(&forward, UPLO::Upper).ok()?;
        slopes.scaled_add(STEP_SIZE, &step.column(0));
        intercept += STEP_SIZE * residuals.mean()?;
        weights = (inputs.dot(&slopes) + intercept)
            .mapv(|log: f64| libm::exp(-log.clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO)));
    }
    Some(&weights / weights.mean()?).filter(|weights| weights.iter().all(|value| value.is_finite()))
}
