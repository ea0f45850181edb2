//! The linear value function of `prospect`: an estimate of which team scores next.
//!
//! It is linear in features of the true state while one team has the ball. A rollout can end on it,
//! in place of the state-value network.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::state_features::{FEATURE_NAMES, FeatureVector, StateFeatures};
use crate::files::{self, FileError, FormatError, FormatHeader};
use crate::rules::Side;

const HEADER: FormatHeader = FormatHeader::new("prospect", 1);
/// The discount factor per cycle. A goal's value halves in about 230 cycles.
const DISCOUNT_FACTOR: f64 = 0.997;

/// A linear value function.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueFunction {
    weights: FeatureVector,
}

#[derive(Serialize, Deserialize)]
struct StoredWeights {
    version: u32,
    weights: BTreeMap<String, f64>,
}

#[derive(Debug, thiserror::Error)]
enum ParseError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("unknown features: {0:?}")]
    UnknownFeatures(Vec<String>),
}

impl ValueFunction {
    pub(super) fn from_weights(weights: FeatureVector) -> Self {
        Self { weights }
    }

    /// Returns the discounted probability that `side` scores next, minus that of its opponent.
    pub fn evaluate_state(&self, state: &StateFeatures, side: Side) -> f64 {
        let terms = self.weights.iter().zip(state.features);
        let value: f64 = terms.map(|(weight, feature)| weight * feature).sum();
        if state.side == side { value } else { -value }
    }

    /// Returns the discount of a reward that is `cycles` in the future.
    pub fn compute_discount(cycles: u32) -> f64 {
        libm::pow(DISCOUNT_FACTOR, cycles.into())
    }

    /// Computes the CRC-32 of the weights.
    pub(super) fn compute_checksum(&self) -> u32 {
        let mut crc = flate2::Crc::new();
        self.weights.iter().for_each(|weight| crc.update(&weight.to_le_bytes()));
        crc.sum()
    }

    fn parse_json(text: &str) -> Result<Self, ParseError> {
        let StoredWeights { weights: mut stored, .. } = HEADER.parse_json(text)?;
        let weights = FEATURE_NAMES.map(|name| stored.remove(name).unwrap_or(0.0));
        if !stored.is_empty() {
            return Err(ParseError::UnknownFeatures(stored.into_keys().collect()));
        }
        Ok(Self { weights })
    }

    /// Loads a file that [`Self::save`] wrote. A feature that it omits has weight 0.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        files::parse_small_file(path, Self::parse_json)
    }

    /// Saves the weights as JSON, atomically.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let weights = FEATURE_NAMES.map(str::to_owned).into_iter().zip(self.weights).collect();
        files::write_json(path, &StoredWeights { version: HEADER.version(), weights })
            .map_err(FileError::with_path(path))
    }
}
