//! The features known to a planner: the built-in ones and a user's.

use std::sync::Arc;

use super::feature_set::FeatureSet;
use super::features::{
    FEATURES, Feature, PAPER_FEATURE_COUNT, UNLEARNED_FEATURE_COUNT, compute_built_in_features,
};
use super::scorer::ADJUSTMENT_TERM_NAME;
use super::summary::ChainSummary;

/// Characters that delimit names in data files and on the command line, besides white space.
const DELIMITERS: [char; 4] = ['#', ':', ',', '='];

/// The reason why a feature cannot be registered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// The name is already in use.
    #[error("cannot register feature {0:?}: the name is already in use")]
    DuplicateName(&'static str),
    /// The name cannot be stored in a data file.
    #[error(
        "cannot register feature {0:?}: a name must be non-empty, and contain no white space, \
         control character, '#', ':', ',' or '='"
    )]
    InvalidName(&'static str),
}

/// The built-in features, followed by custom ones in registration order. Cloning is cheap.
///
/// The default registry has the built-in features only.
#[derive(Clone, Debug, Default)]
pub struct FeatureRegistry {
    custom_features: Arc<Vec<Feature>>,
}

impl FeatureRegistry {
    /// Creates a registry with `custom_features` after the built-in features.
    pub fn with_features(custom_features: &[Feature]) -> Result<Self, RegistryError> {
        let mut registry = Self::default();
        for feature in custom_features {
            registry.add_feature(*feature)?;
        }
        Ok(registry)
    }

    /// Appends `feature` to the `full` set. Existing clones of the registry do not change.
    pub fn add_feature(&mut self, feature: Feature) -> Result<(), RegistryError> {
        let name = feature.name;
        let is_delimiter = |character: char| {
            character.is_whitespace() || character.is_control() || DELIMITERS.contains(&character)
        };
        if name.is_empty() || name.contains(is_delimiter) {
            return Err(RegistryError::InvalidName(name));
        }
        if name == ADJUSTMENT_TERM_NAME || self.find_feature(name).is_some() {
            return Err(RegistryError::DuplicateName(name));
        }
        Arc::make_mut(&mut self.custom_features).push(feature);
        Ok(())
    }

    /// The feature called `name`, built-in or custom.
    pub fn find_feature(&self, name: &str) -> Option<&Feature> {
        self.iter_features(FeatureSet::Full).find(|feature| feature.name == name)
    }

    /// The features of `set` in column order. The first has SVMlight index 1.
    pub fn iter_features(&self, set: FeatureSet) -> impl Iterator<Item = &Feature> {
        let (built_in, custom) = self.split_set(set);
        built_in.iter().chain(custom)
    }

    /// The names of the features of `set`, in column order.
    pub fn get_names(&self, set: FeatureSet) -> Vec<&'static str> {
        self.iter_features(set).map(|feature| feature.name).collect()
    }

    /// The values of the features of `set` for `chain`, in column order.
    pub fn compute_row(&self, set: FeatureSet, chain: &ChainSummary) -> Vec<f64> {
        let (built_in, custom) = self.split_set(set);
        let built_in_values = compute_built_in_features(chain).into_iter().take(built_in.len());
        built_in_values.chain(custom.iter().map(|feature| (feature.value)(chain))).collect()
    }

    /// The row for a label that measures only the first action of `chain`, as a rollout does.
    ///
    /// The features are those of that action, and its backed-up value. In the `full` set, the
    /// built-in features that precede `action_value` are 0: they add almost nothing to the learned
    /// ones, and the search would maximise the error of their weights.
    pub fn compute_first_action_row(&self, set: FeatureSet, chain: &ChainSummary) -> Vec<f64> {
        let first_action = ChainSummary {
            predicted_value: chain.predicted_value,
            has_lookahead: chain.has_lookahead,
            ..ChainSummary::from_root_action(
                chain.holder_position,
                chain.first,
                chain.continues_intention,
            )
        };
        let mut row = self.compute_row(set, &first_action);
        if set == FeatureSet::Full {
            row[..UNLEARNED_FEATURE_COUNT].fill(0.0);
        }
        row
    }

    /// The built-in and the custom features of `set`.
    fn split_set(&self, set: FeatureSet) -> (&[Feature], &[Feature]) {
        match set {
            FeatureSet::Paper => (&FEATURES[..PAPER_FEATURE_COUNT], &[]),
            FeatureSet::Full => (FEATURES, &self.custom_features),
        }
    }
}
