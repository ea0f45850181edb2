//! The policy gradient of a batch of episodes.

use linfa_linalg::cholesky::SolveC;
use ndarray::{Array1, Array2, Axis};

use crate::behavior::policy::{PolicyChoice, SoftmaxPolicy};

/// The relative increase of the Fisher matrix's diagonal, since some features are nearly collinear.
const DAMPING: f64 = 0.02;
/// Added to that diagonal for each episode, to bound the weight of a nearly constant feature.
const MIN_VARIANCE: f64 = 1e-5;

/// The ascent direction for the weights of `policy`. Each of `samples` is a choice and its
/// advantage: the reward less the baseline.
///
/// The plain gradient is small for a feature with little variance. With `is_natural` it is
/// multiplied by the inverse Fisher matrix, which makes it independent of the features' scales.
pub(super) fn compute_ascent_direction(
    policy: &SoftmaxPolicy,
    samples: &[(&PolicyChoice, f64)],
    is_natural: bool,
) -> Array1<f64> {
    let weight_count = policy.weights.len();
    let rows: Vec<_> = samples
        .iter()
        .map(|(choice, advantage)| {
            (policy.compute_gradient(&choice.feature_rows, choice.selected_index), *advantage)
        })
        .collect();
    // Sequential sums, so that a seed gives the same weights on every processor.
    let gradient = Array1::from_shape_fn(weight_count, |index| {
        rows.iter().map(|(row, advantage)| advantage * row[index]).sum()
    });
    if !is_natural {
        return gradient;
    }
    let mut fisher = Array2::from_shape_fn((weight_count, weight_count), |(first, second)| {
        rows.iter().map(|(row, _)| row[first] * row[second]).sum::<f64>()
    });
    let min_diagonal = MIN_VARIANCE * samples.len() as f64;
    fisher.diag_mut().mapv_inplace(|value| value * (1.0 + DAMPING) + min_diagonal);
    // The matrix is singular only for an empty batch.
    fisher
        .solvec(&gradient.insert_axis(Axis(1)))
        .map_or(Array1::zeros(weight_count), |solution| solution.remove_axis(Axis(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natural_gradient_is_independent_of_feature_scale() {
        let rows = [[0.0, 0.0], [10.0, 0.0], [0.0, 0.1], [10.0, 0.1]].map(Vec::from).to_vec();
        let choices = [0, 1, 2, 3].map(|selected_index| PolicyChoice {
            targets: Vec::new(),
            feature_rows: rows.clone(),
            selected_index,
        });
        let samples: Vec<_> = choices.iter().zip([-1.0, 0.0, 0.0, 1.0]).collect();
        let policy = SoftmaxPolicy { weights: vec![0.0; 2], temperature: 1.0 };
        let natural = compute_ascent_direction(&policy, &samples, true);
        assert!((natural[0] - 0.1).abs() < 0.005 && (natural[1] - 10.0).abs() < 0.5, "{natural}");
        assert_eq!(compute_ascent_direction(&policy, &samples, false).to_vec(), [10.0, 0.1]);
    }
}
