//! The optimiser's state and update rule.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::parameters::{Offsets, PARAMETER_COUNT, list_parameter_names};
use crate::arena::summary::Sample;
use crate::files::{FormatError, FormatHeader};

const HEADER: FormatHeader = FormatHeader::new("tuning", 1);
/// The prior standard deviation of one step's effect, in goals per match. An estimated effect is
/// shrunk towards zero by its standard error relative to this.
const PRIOR_EFFECT_SCALE: f64 = 0.05;
/// The update, in steps, for an exactly known effect of [`PRIOR_EFFECT_SCALE`].
const LEARNING_RATE: f64 = 0.5;
/// The largest update of one round, in steps.
const MAX_UPDATE: f64 = 1.0;
/// The largest stored offset, in steps: beyond any useful value, and too small to overflow.
const MAX_OFFSET: f64 = 100.0;
/// The largest stored round count. It keeps the rounds' seed indices within `u32`.
const MAX_ROUND_COUNT: u32 = 1_000_000;

/// An invalid `tuning.json`.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("unknown parameter {0:?}")]
    UnknownParameter(String),
    #[error("{0}: the offset exceeds {MAX_OFFSET} steps")]
    OffsetTooLarge(String),
    #[error("rounds: the count exceeds {MAX_ROUND_COUNT}")]
    TooManyRounds,
}

/// The result of a pair of matches with the same opponent, side and seed.
#[derive(Clone, Copy, Debug)]
pub struct PairResult {
    pub seed: u64,
    pub goal_differences: [f64; 2],
}

/// The content of `tuning.json`. The tuned team is the start team with these offsets applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TuningState {
    version: u32,
    /// The TEAM argument of a new run, until that team's files are saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending_start_team: Option<String>,
    #[serde(rename = "rounds")]
    pub round_count: u32,
    #[serde(rename = "matches")]
    pub match_count: u32,
    /// In steps, by parameter name.
    #[serde(rename = "steps")]
    offsets: BTreeMap<String, f64>,
}

impl TuningState {
    pub fn new(start_team: &str) -> Self {
        Self {
            version: HEADER.version(),
            pending_start_team: Some(start_team.to_owned()),
            round_count: 0,
            match_count: 0,
            offsets: BTreeMap::new(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, StateError> {
        let state: Self = HEADER.parse_json(text)?;
        if state.round_count > MAX_ROUND_COUNT {
            return Err(StateError::TooManyRounds);
        }
        for (name, offset) in &state.offsets {
            if !list_parameter_names().any(|known| known == *name) {
                return Err(StateError::UnknownParameter(name.clone()));
            }
            if offset.abs() > MAX_OFFSET {
                return Err(StateError::OffsetTooLarge(name.clone()));
            }
        }
        Ok(state)
    }

    pub fn get_offsets(&self) -> Offsets {
        let mut offsets = list_parameter_names().map(|name| self.offsets.get(&name).copied());
        std::array::from_fn(|_| offsets.next().flatten().unwrap_or(0.0))
    }

    /// Returns the offsets for the two matches of the pair with this `seed`.
    pub fn sample_trials(&self, seed: u64) -> [Offsets; 2] {
        let (centre, perturbation) = (self.get_offsets(), sample_perturbation(seed));
        [1.0, -1.0]
            .map(|sign| std::array::from_fn(|index| centre[index] + sign * perturbation[index]))
    }

    /// Updates the offsets from one round of pairs that played [`Self::sample_trials`].
    pub fn update_offsets(&mut self, pairs: &[PairResult]) {
        let mut effects = [Sample::default(); PARAMETER_COUNT];
        for &PairResult { seed, goal_differences: [sampled, negated] } in pairs {
            for (effect, sign) in effects.iter_mut().zip(sample_perturbation(seed)) {
                effect.add_value(sign * (sampled - negated) / 2.0);
            }
        }
        for (name, effect) in list_parameter_names().zip(effects) {
            let shrinkage = effect
                .compute_standard_error()
                .map_or(0.0, |error| 1.0 / (1.0 + (error / PRIOR_EFFECT_SCALE).powi(2)));
            let update = LEARNING_RATE * shrinkage * effect.compute_mean() / PRIOR_EFFECT_SCALE;
            let offset = self.offsets.entry(name).or_default();
            *offset =
                (*offset + update.clamp(-MAX_UPDATE, MAX_UPDATE)).clamp(-MAX_OFFSET, MAX_OFFSET);
        }
        self.round_count += 1;
        self.match_count = self.match_count.saturating_add(2 * pairs.len() as u32);
    }
}

fn sample_perturbation(seed: u64) -> Offsets {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    std::array::from_fn(|_| if rng.random() { 1.0 } else { -1.0 })
}

#[cfg(test)]
mod tests {
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn offsets_approach_the_optimum_under_match_noise() {
        /// The standard deviation of a match's goal difference.
        const NOISE: f64 = 1.3;
        let mut optimum = [0.0; PARAMETER_COUNT];
        optimum[..2].copy_from_slice(&[3.0, -3.0]);
        let compute_loss = |offsets: Offsets| -> f64 {
            offsets.iter().zip(optimum).map(|(offset, best)| 0.04 * (offset - best).powi(2)).sum()
        };
        let (mut state, mut rng) = (TuningState::new(""), Xoshiro256PlusPlus::seed_from_u64(1));
        for round in 0..10 {
            let mut play_match =
                |offsets| NOISE * rng.sample::<f64, _>(StandardNormal) - compute_loss(offsets);
            let pairs: Vec<_> = (1000 * round..1000 * round + 100)
                .map(|seed| PairResult {
                    seed,
                    goal_differences: state.sample_trials(seed).map(&mut play_match),
                })
                .collect();
            state.update_offsets(&pairs);
        }
        let offsets = state.get_offsets();
        assert!(compute_loss(offsets) < compute_loss([0.0; PARAMETER_COUNT]) / 2.0, "{offsets:?}");
    }
}
