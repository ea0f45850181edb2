//! A softmax (Boltzmann) policy over targets, each scored by a weighted sum of features.

use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};

use crate::geometry::Vector;
use crate::rules::pitch;

/// One player's policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoftmaxPolicy {
    /// One weight for each feature.
    pub weights: Vec<f64>,
    /// Higher is more random. At 0 a target with the highest score is always selected.
    pub temperature: f64,
}

/// One sample of a policy, recorded for the learner.
#[derive(Clone, Debug)]
pub struct PolicyChoice {
    /// The candidate targets.
    pub targets: Vec<Vector>,
    /// The features of each target.
    pub feature_rows: Vec<Vec<f64>>,
    /// The index of the selected target.
    pub selected_index: usize,
}

impl PolicyChoice {
    /// The selected target.
    pub fn get_target(&self) -> Vector {
        self.targets[self.selected_index]
    }

    /// Whether the selected target is in the goal.
    pub fn is_shot(&self) -> bool {
        self.get_target().x >= pitch::HALF_LENGTH
    }
}

impl SoftmaxPolicy {
    /// The probability of each target, given a row of features for each.
    pub fn compute_probabilities(&self, feature_rows: &[Vec<f64>]) -> Vec<f64> {
        let scores: Vec<f64> = feature_rows
            .iter()
            .map(|row| row.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum())
            .collect();
        let max_score = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let get_mass = |score: f64| {
            if score == max_score { 1.0 } else { libm::exp((score - max_score) / self.temperature) }
        };
        let total: f64 = scores.iter().map(|&score| get_mass(score)).sum();
        scores.into_iter().map(|score| get_mass(score) / total).collect()
    }

    /// The gradient of the selected target's log probability with respect to the weights: each
    /// feature less its expectation under the policy, divided by the temperature.
    pub fn compute_gradient(&self, feature_rows: &[Vec<f64>], selected_index: usize) -> Vec<f64> {
        let probabilities = self.compute_probabilities(feature_rows);
        let get_expectation = |column: usize| {
            let rows = feature_rows.iter().zip(&probabilities);
            rows.map(|(row, probability)| probability * row[column]).sum::<f64>()
        };
        feature_rows[selected_index]
            .iter()
            .enumerate()
            .map(|(column, value)| (value - get_expectation(column)) / self.temperature)
            .collect()
    }

    /// Samples the index of a target. If a corrupt percept made a feature NaN, the index is 0.
    pub(crate) fn sample_index(&self, feature_rows: &[Vec<f64>], rng: &mut impl Rng) -> usize {
        WeightedIndex::new(self.compute_probabilities(feature_rows))
            .map_or(0, |distribution| distribution.sample(rng))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn gradient_matches_finite_differences() {
        const STEP: f64 = 1e-6;
        let rows =
            [[10.0, 3.0, 0.5], [2.0, 9.0, 4.0], [2.0, 6.5, 7.0], [10.0, 0.5, 1.0]].map(Vec::from);
        let policy = SoftmaxPolicy { weights: vec![0.4, 1.3, -0.2], temperature: 2.5 };
        for index in 0..rows.len() {
            for (column, actual) in policy.compute_gradient(&rows, index).into_iter().enumerate() {
                let get_log_probability = |offset: f64| {
                    let mut perturbed = policy.clone();
                    perturbed.weights[column] += offset;
                    perturbed.compute_probabilities(&rows)[index].ln()
                };
                let expected =
                    (get_log_probability(STEP) - get_log_probability(-STEP)) / (2.0 * STEP);
                assert!((actual - expected).abs() < 1e-7);
            }
        }
    }

    #[test]
    fn zero_temperature_always_selects_highest_score() {
        let policy = SoftmaxPolicy { weights: vec![1.0], temperature: 0.0 };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let rows = [vec![1.0], vec![3.0], vec![2.0]];
        assert!((0..100).all(|_| policy.sample_index(&rows, &mut rng) == 1));
    }
}
