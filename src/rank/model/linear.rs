//! A linear model: a weight and a scale for each feature.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::rank::feature_map::FeatureMap;
use crate::rank::{Error, Result, Rows, Solver};

/// One term of a score: `weight * value / scale`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feature {
    /// The feature's SVMlight index.
    pub index: u32,
    /// The name by which data and planner features are matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Score per `scale` of the feature, so weights of different features are comparable.
    pub weight: f64,
    /// The feature's typical variation within a query, in its own units.
    pub scale: f64,
}

impl Feature {
    /// Score per unit of the feature.
    pub fn raw_weight(&self) -> f64 {
        self.weight / self.scale
    }

    pub(in crate::rank) fn with_unit_scale(index: u32, name: Option<String>, weight: f64) -> Self {
        Self { index, name, weight, scale: 1.0 }
    }
}

/// How a model was fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The solver that was used.
    pub solver: Solver,
    /// The cost of one pair's loss, relative to the regularisation.
    pub c: f64,
    /// The seed of pair sampling.
    pub seed: u64,
    /// Whether pairs were weighted by their label difference.
    pub weight_by_gap: bool,
    /// The number of queries that contain a pair.
    pub queries: usize,
    /// The number of rows in those queries.
    pub rows: usize,
    /// The number of pairs in those queries.
    pub pairs: u64,
    /// The number of pairs passed to the solver.
    pub pairs_used: u64,
    /// Whether the fit that ignores extreme values ranked better and was kept.
    pub outliers_ignored: bool,
    /// The number of Newton steps; linfa-svm does not report its count.
    pub steps: Option<usize>,
    /// Whether the solver met its stopping criterion.
    pub converged: bool,
}

/// A row's score is the bias plus the terms of its features. Higher is better.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// By ascending index, and either all named or none.
    features: Vec<Feature>,
    pub(in crate::rank) bias: f64,
    pub(in crate::rank) label_sources: Vec<String>,
    pub(in crate::rank) training: Option<Training>,
}

impl Model {
    /// A model of features 1, 2, ... with these names and weights in raw units.
    pub fn from_named_weights(
        weights: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Result<Self> {
        let features = (1..).zip(weights);
        Self::new(
            features
                .map(|(index, (name, weight))| {
                    Feature::with_unit_scale(index, Some(name.into()), weight)
                })
                .collect(),
        )
    }

    /// A model of these features. They must be distinct and finite, and either all named or none.
    pub fn new(mut features: Vec<Feature>) -> Result<Self> {
        features.sort_by_key(|feature| feature.index);
        let mut names = FxHashSet::default();
        for (position, feature) in features.iter().enumerate() {
            let defect = if position > 0 && features[position - 1].index == feature.index {
                "repeats an index"
            } else if feature.name.as_ref().is_some_and(|name| !names.insert(name)) {
                "repeats a name"
            } else if feature.name.is_some() != features[0].name.is_some() {
                "differs from the first: name every feature or none"
            } else if !(feature.scale > 0.0 && feature.scale.is_finite()) {
                "needs a scale above 0"
            } else if !feature.raw_weight().is_finite() {
                "has a weight that is not finite"
            } else {
                continue;
            };
            let name = feature.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            return Err(Error::Invalid(format!("feature {}{name} {defect}", feature.index)));
        }
        Ok(Self { features, bias: 0.0, label_sources: Vec::new(), training: None })
    }

    /// An unnamed model from weights in raw units.
    pub(super) fn from_raw_weights(weights: FeatureMap<f64>, bias: f64) -> Result<Self> {
        if !bias.is_finite() {
            return Err(Error::Invalid("the bias is not finite".to_owned()));
        }
        let features = weights
            .into_sorted()
            .map(|(index, weight)| Feature::with_unit_scale(index, None, weight));
        Ok(Self { bias, ..Self::new(features.collect())? })
    }

    /// Assigns `names` to features 1, 2, ...; a feature that the model lacks gets weight 0. Fails if
    /// the model has a non-zero weight at another index, or has different names.
    pub fn with_names(mut self, names: &[impl AsRef<str>]) -> Result<Self> {
        let create_zero_feature = |(index, name): (u32, &str)| {
            Feature::with_unit_scale(index, Some(name.to_owned()), 0.0)
        };
        let mut named: Vec<_> =
            (1..).zip(names.iter().map(AsRef::as_ref)).map(create_zero_feature).collect();
        for Feature { index, name, weight, scale } in self.features {
            match named.get_mut((index as usize).wrapping_sub(1)) {
                Some(slot) if name.is_none() || name == slot.name => {
                    (slot.weight, slot.scale) = (weight, scale);
                }
                None if weight == 0.0 => {}
                _ => {
                    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
                    return Err(Error::Invalid(format!(
                        "the model's feature {index}{name} is not in the set of {} named features",
                        names.len()
                    )));
                }
            }
        }
        self.features = Self::new(named)?.features;
        Ok(self)
    }

    /// The features by ascending index. An unnamed model lists only those of its training data.
    pub fn get_features(&self) -> &[Feature] {
        &self.features
    }

    /// Whether the features have names. [`Model::with_names`] assigns them.
    pub fn is_named(&self) -> bool {
        self.features.first().is_some_and(|feature| feature.name.is_some())
    }

    /// For each of [`Model::get_features`], its name and its weight in raw units, scaling folded in.
    pub fn named_weights(&self) -> impl Iterator<Item = (Option<&str>, f64)> {
        self.features.iter().map(|feature| (feature.name.as_deref(), feature.raw_weight()))
    }

    /// The constant added to every score. It does not affect a ranking.
    pub fn get_bias(&self) -> f64 {
        self.bias
    }

    /// The sources of the training labels, from the data's `# labels:` headers.
    pub fn label_sources(&self) -> &[String] {
        &self.label_sources
    }

    /// Sets the label sources of a model that was fitted without [`Ranker`](crate::rank::Ranker).
    pub fn with_label_sources(self, label_sources: Vec<String>) -> Self {
        Self { label_sources, ..self }
    }

    /// How the model was fitted, unless it was imported or written by hand.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// One score for each row. Features are matched by name when model and rows both have names,
    /// and otherwise by index. A feature that an unnamed model lacks has weight 0.
    pub fn score_rows(&self, rows: &Rows) -> Result<Vec<f64>> {
        let scores = rows.compute_scores(&self.bind_weights(rows)?, self.bias);
        match scores.iter().position(|score| !score.is_finite()) {
            Some(row) => Err(Error::Invalid(format!("the score of row {} overflows", row + 1))),
            None => Ok(scores),
        }
    }

    pub(in crate::rank) fn weights_by_index(&self) -> FeatureMap<f64> {
        self.features.iter().map(|feature| (feature.index, feature.raw_weight())).collect()
    }

    pub(in crate::rank) fn index_range(&self) -> Option<(u32, u32)> {
        Some((self.features.first()?.index, self.features.last()?.index))
    }

    fn bind_weights(&self, rows: &Rows) -> Result<FeatureMap<f64>> {
        if !self.is_named() {
            return Ok(self.weights_by_index());
        }
        let Some(names) = rows.get_names() else {
            return match (rows.index_range(), self.index_range()) {
                (Some((lowest, highest)), Some((first, last)))
                    if highest > last || lowest < first.min(1) =>
                {
                    Err(Error::Invalid(format!(
                        "the data has features {lowest} to {highest}, but the model names {first} to {last}"
                    )))
                }
                _ => Ok(self.weights_by_index()),
            };
        };
        let indices: FxHashMap<&str, u32> = names.iter().map(String::as_str).zip(1..).collect();
        let bind_weight = |(name, weight): (Option<&str>, f64)| {
            let name = name.unwrap_or_default();
            let create_error =
                || Error::Invalid(format!("the data lacks the model's feature `{name}`"));
            Ok((*indices.get(name).ok_or_else(create_error)?, weight))
        };
        self.named_weights().filter(|&(_, weight)| weight != 0.0).map(bind_weight).collect()
    }
}
