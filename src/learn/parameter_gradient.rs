//! Policy gradient with parameter-based exploration (Sehnke and others, 2010).
//!
//! Two episodes share their start state and random streams, and have opposite perturbations of the
//! policy's parameters. The difference of their rewards estimates the gradient. A perturbation
//! lasts for the whole episode and moves all players alike, so its effect is far easier to measure
//! than that of one player's noise in one cycle.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::arena::series::derive_match_seed;

/// The pairs of episodes between two updates.
const BATCH_PAIR_COUNT: usize = 64;
/// The variance of a perturbation that is uniform among -1, 0 and 1.
const PERTURBATION_VARIANCE: f64 = 2.0 / 3.0;

/// A reward that depends on parameters.
pub(super) trait Objective: Sync {
    /// The perturbation of each parameter in the pair `pair_index`: negative for a parameter that
    /// must lower the reward, and 0 for one that is not trained in this pair.
    fn get_scales(&self, pair_index: u32) -> Vec<f64>;

    /// Plays an episode of the pair `pair_index`, and returns its reward in goals.
    fn play_episode(&self, parameters: &[f64], pair_index: u32) -> f64;
}

/// The length of one training run.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub pair_count: u32,
    /// A parameter's first step per goal of difference, in units of its scale. It falls linearly
    /// to 0.
    pub learning_rate: f64,
    pub seed: u64,
}

/// Moves `parameters` along the gradient of `objective`. After each batch, calls `on_batch` with
/// the batch's rewards. The result does not depend on the number of threads.
pub(super) fn ascend_gradient(
    parameters: &mut [f64],
    objective: &impl Objective,
    schedule: Schedule,
    mut on_batch: impl FnMut(&[f64]),
) {
    for first_index in (0..schedule.pair_count).step_by(BATCH_PAIR_COUNT) {
        let pairs: Vec<_> = (first_index..schedule.pair_count)
            .into_par_iter()
            .take(BATCH_PAIR_COUNT)
            .with_max_len(1)
            .map(|pair_index| play_pair(parameters, objective, pair_index, schedule.seed))
            .collect();
        let progress = f64::from(first_index) / f64::from(schedule.pair_count);
        let rate = schedule.learning_rate * (1.0 - progress) / PERTURBATION_VARIANCE;
        for (direction, [first_reward, second_reward]) in &pairs {
            for (parameter, component) in parameters.iter_mut().zip(direction) {
                *parameter += rate * component * (first_reward - second_reward) / 2.0;
            }
        }
        let rewards: Vec<_> = pairs.iter().flat_map(|(_, rewards)| *rewards).collect();
        on_batch(&rewards);
    }
}

/// Returns the direction in which a higher first reward moves the parameters, and both rewards.
fn play_pair(
    parameters: &[f64],
    objective: &impl Objective,
    pair_index: u32,
    seed: u64,
) -> (Vec<f64>, [f64; 2]) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!derive_match_seed(seed, pair_index));
    let scales = objective.get_scales(pair_index);
    let signs: Vec<_> = scales.iter().map(|_| f64::from(rng.random_range(-1..=1))).collect();
    let rewards = [1.0, -1.0].map(|polarity| {
        let perturbed: Vec<_> = (0..parameters.len())
            .map(|index| parameters[index] + polarity * signs[index] * scales[index].abs())
            .collect();
        objective.play_episode(&perturbed, pair_index)
    });
    (signs.iter().zip(scales).map(|(sign, scale)| sign * scale).collect(), rewards)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A saddle at (2, -1), and a third parameter that is not trained.
    struct Saddle;

    impl Objective for Saddle {
        fn get_scales(&self, _: u32) -> Vec<f64> {
            vec![1.0, -0.5, 0.0]
        }

        fn play_episode(&self, parameters: &[f64], _: u32) -> f64 {
            0.01 * (4.0 * (parameters[1] + 1.0).powi(2) - (parameters[0] - 2.0).powi(2))
                + parameters[2]
        }
    }

    #[test]
    fn each_parameter_reaches_the_optimum_of_its_sign() {
        let mut parameters = [0.0, 0.0, 7.0];
        let schedule = Schedule { pair_count: 5000, learning_rate: 0.2, seed: 1 };
        ascend_gradient(&mut parameters, &Saddle, schedule, |_| {});
        let errors = [parameters[0] - 2.0, parameters[1] + 1.0];
        assert!(errors.iter().all(|error| error.abs() < 0.01), "{parameters:?}");
        assert_eq!(parameters[2], 7.0);
    }
}
