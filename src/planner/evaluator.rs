//! The linear scorer, and the models that are compiled into the crate.

use ndarray::aview1;

use super::features::{
    FEATURES, Feature, RISK_BLIND_FEATURE_COUNT, UNLEARNED_FEATURE_COUNT, compute_built_in_features,
};
use super::registry::{FeatureRegistry, RegistryError};
use super::scorer::{AdmissionThresholds, ScoreTerm, Scorer};
use super::summary::ChainSummary;
use crate::rank::Model;

/// The `baseline` model: the ball's x in metres, a bonus within 40 m of the goal, a dominant
/// bonus for a shot, and a tie-break for shorter chains.
const BASELINE_WEIGHTS: [(&str, f64); 4] =
    [("ball_x", 1.05), ("goal_bonus", 1.0), ("ends_in_shot", 1000.0), ("length", -0.001)];

/// The reason why a model cannot score chains.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvaluatorError {
    /// The model identifies its features by index only.
    #[error(
        "the model's features have no names; train or import it with --features paper or --features full"
    )]
    UnnamedFeatures,
    /// The model names a feature that is not in the registry.
    #[error("the planner has no feature called {0:?}")]
    UnknownFeature(String),
    /// A custom feature cannot be registered.
    #[error(transparent)]
    Registry(#[from] RegistryError),
}

/// Scores a chain as a weighted sum of its features.
#[derive(Clone, Debug)]
pub struct Evaluator {
    registry: FeatureRegistry,
    /// The features with a non-zero weight, in the model's order.
    weighted_features: Vec<(Feature, f64)>,
    /// One weight per built-in feature, so that their sum is a single dot product.
    built_in_weights: Vec<f64>,
    /// The custom entries of `weighted_features`.
    weighted_custom_features: Vec<(Feature, f64)>,
    pub(super) admission_thresholds: AdmissionThresholds,
}

impl Evaluator {
    /// Creates the evaluator of a `model` that uses built-in features only.
    pub fn new(model: &Model) -> Result<Self, EvaluatorError> {
        Self::with_registry(model, &FeatureRegistry::default())
    }

    /// Creates the evaluator of a `model` that may also use `custom_features`.
    pub fn with_features(
        model: &Model,
        custom_features: &[Feature],
    ) -> Result<Self, EvaluatorError> {
        Self::with_registry(model, &FeatureRegistry::with_features(custom_features)?)
    }

    /// Creates the evaluator of a `model` that may use any feature of `registry`.
    pub fn with_registry(
        model: &Model,
        registry: &FeatureRegistry,
    ) -> Result<Self, EvaluatorError> {
        let (mut weighted_features, mut weighted_custom_features) = (Vec::new(), Vec::new());
        let mut built_in_weights = vec![0.0; FEATURES.len()];
        for (name, weight) in model.named_weights() {
            let name = name.ok_or(EvaluatorError::UnnamedFeatures)?;
            let feature = *registry
                .find_feature(name)
                .ok_or_else(|| EvaluatorError::UnknownFeature(name.to_owned()))?;
            let weighted_feature = (weight != 0.0).then_some((feature, weight));
            weighted_features.extend(weighted_feature);
            match FEATURES.iter().position(|built_in| built_in.name == name) {
                Some(index) => built_in_weights[index] = weight,
                None => weighted_custom_features.extend(weighted_feature),
            }
        }
        let risk_weights = &built_in_weights[RISK_BLIND_FEATURE_COUNT..];
        let admission_thresholds = if risk_weights.iter().any(|&weight| weight != 0.0) {
            AdmissionThresholds::RISK_AWARE
        } else {
            AdmissionThresholds::RISK_BLIND
        };
        Ok(Self {
            registry: registry.clone(),
            weighted_features,
            built_in_weights,
            weighted_custom_features,
            admission_thresholds,
        })
    }

    /// Whether the model weights an output of the [`Predictors`](super::Predictors).
    pub fn uses_predictions(&self) -> bool {
        self.built_in_weights[UNLEARNED_FEATURE_COUNT..].iter().any(|&weight| weight != 0.0)
    }

    /// The registry in which the model's features were looked up.
    pub fn get_registry(&self) -> &FeatureRegistry {
        &self.registry
    }

    /// The name and weight of each feature with a non-zero weight, in the model's order.
    pub fn weights(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.weighted_features.iter().map(|(feature, weight)| (feature.name, *weight))
    }

    /// The term of each feature with a non-zero weight, in the model's order.
    pub fn compute_terms(&self, chain: &ChainSummary) -> impl Iterator<Item = ScoreTerm> {
        self.weighted_features.iter().map(|(feature, weight)| {
            let (name, description, value) = (feature.name, feature.about, (feature.value)(chain));
            ScoreTerm { name, description, value, contribution: weight * value }
        })
    }
}

impl Scorer for Evaluator {
    fn score_chain(&self, chain: &ChainSummary) -> f64 {
        let custom_terms = self
            .weighted_custom_features
            .iter()
            .map(|(feature, weight)| weight * (feature.value)(chain));
        aview1(&compute_built_in_features(chain)).dot(&aview1(&self.built_in_weights))
            + custom_terms.sum::<f64>()
    }

    fn get_admission_thresholds(&self) -> Option<AdmissionThresholds> {
        Some(self.admission_thresholds)
    }

    fn explain_score(&self, chain: &ChainSummary) -> Option<Vec<ScoreTerm>> {
        Some(self.compute_terms(chain).collect())
    }
}

/// The model that is compiled in under `name`: `default`, `crafted` or `baseline`.
pub fn built_in_model(name: &str) -> Option<Model> {
    let model = match name {
        "default" => Model::from_json(include_str!("../../models/default.json")),
        "crafted" => Model::from_json(include_str!("../../models/crafted.json")),
        "baseline" => Model::from_named_weights(BASELINE_WEIGHTS),
        _ => return None,
    };
    Some(model.expect("built-in models are valid"))
}
