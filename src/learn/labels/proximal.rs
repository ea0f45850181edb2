//! A pairwise ranker that is regularised towards given weights.
//!
//! It minimises the squared hinge loss of the pairs plus the mean squared change of the score
//! differences within sample decisions, by coordinate descent on the dual.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis};
use statrs::statistics::{Data, Median};

use super::error::RetrainError;

/// The weight of the regularisation term, as a number of labelled pairs.
const REGULARIZATION: f64 = 4.0;
/// The target margin of a pair, as a fraction of the median standard deviation of scores.
const RELATIVE_MARGIN: f64 = 0.15;
/// The fraction added to each feature's variance, because some features are nearly collinear.
const RIDGE: f64 = 0.02;
/// Passes of coordinate descent over the pairs.
const EPOCH_COUNT: usize = 100;

pub(super) struct ProximalRanker {
    initial_weights: Array1<f64>,
    /// Maps a pair to the weight change that raises its margin with the least regularisation cost.
    inverse_metric: Array2<f64>,
    /// In units of score.
    margin: f64,
}

impl ProximalRanker {
    /// Each of `decisions` holds the feature vectors of its chains.
    pub fn new(
        initial_weights: Array1<f64>,
        decisions: &[Vec<Array1<f64>>],
    ) -> Result<Self, RetrainError> {
        let feature_count = initial_weights.len();
        let mut covariance = Array2::zeros((feature_count, feature_count));
        let mut deviations = Vec::new();
        for rows in decisions.iter().filter(|rows| rows.len() > 1) {
            // Differences from the first row are exactly zero for a constant feature.
            let differences =
                Array2::from_shape_fn((rows.len(), feature_count), |(row, column)| {
                    rows[row][column] - rows[0][column]
                });
            let divisor = (rows.len() * decisions.len()) as f64;
            covariance += &(differences.t().dot(&differences) / divisor);
            deviations.push(differences.dot(&initial_weights).std(0.0));
        }
        deviations.retain(|deviation| *deviation > 0.0);
        if deviations.is_empty() {
            return Err(RetrainError::ConstantScores);
        }
        let margin = RELATIVE_MARGIN * Data::new(deviations).median();
        covariance.diag_mut().mapv_inplace(|variance: f64| match variance {
            0.0 => 1.0,
            _ => variance * (1.0 + RIDGE),
        });
        // Scaling all weights reduces the loss without changing a ranking, so that direction is
        // projected out.
        let column = initial_weights.view().insert_axis(Axis(1));
        let scaling =
            column.dot(&column.t()) / initial_weights.dot(&covariance.dot(&initial_weights));
        Ok(Self { inverse_metric: covariance.invc()? - scaling, initial_weights, margin })
    }

    /// Each of `pairs` is the better chain's feature vector minus the worse chain's.
    pub fn fit_weights(&self, pairs: &[Array1<f64>]) -> Array1<f64> {
        let directions: Vec<_> = pairs.iter().map(|pair| self.inverse_metric.dot(pair)).collect();
        let (mut weights, mut duals) = (self.initial_weights.clone(), vec![0.0; pairs.len()]);
        for _ in 0..EPOCH_COUNT {
            for ((pair, direction), dual) in pairs.iter().zip(&directions).zip(&mut duals) {
                let gradient = self.margin - weights.dot(pair) - REGULARIZATION * *dual;
                let step = (gradient / (pair.dot(direction) + REGULARIZATION)).max(-*dual);
                *dual += step;
                weights.scaled_add(step, direction);
            }
        }
        weights
    }
}
