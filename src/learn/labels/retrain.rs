//! Fits a model to a few labels, with minimal change to its other decisions.
//!
//! A ranker fitted to a few labels alone would have no weights for shots or for losing the ball. So
//! the fit starts from the model's weights and is regularised towards them.

use ndarray::Array1;
use rayon::prelude::*;

use super::error::RetrainError;
use super::label::{LABEL_SOURCE, Label};
use super::model_planner::{ModelPlanner, is_same_action, is_same_choice};
use super::proximal::ProximalRanker;
use crate::planner::{Chain, ChainSummary, DecisionState, EvaluatorError, select_diverse_chains};
use crate::rank::{Feature, Model};
use crate::rules::Rules;

/// The most unlabelled decisions that the regularisation term is computed on.
const MAX_SAMPLED_DECISIONS: usize = 300;
const CHAINS_PER_SAMPLED_DECISION: usize = 12;
/// New weights raise chains that the user never saw, so search and fit alternate this many times.
const ROUND_COUNT: usize = 4;
/// The most such chains that one round adds to a label.
const HARD_NEGATIVES_PER_ROUND: usize = 3;

/// Returns the model of `initial` with its weights moved to agree with `labels`. The score
/// differences in a sample of `states` change as little as possible.
///
/// Every custom feature is fitted. A built-in feature without a weight is fitted only if the model
/// uses predictions and lists it, because otherwise a weight could change how the planner searches.
/// A custom scorer wraps the fitted linear model.
pub fn retrain_model<'a>(
    initial: &ModelPlanner,
    labels: &[Label],
    states: impl ExactSizeIterator<Item = &'a DecisionState>,
    rules: &Rules,
) -> Result<Model, RetrainError> {
    if labels.is_empty() {
        return Err(RetrainError::NoLabels);
    }
    let features = list_fitted_features(initial);
    let registry = initial.planner.get_registry();
    let functions: Vec<_> = features
        .iter()
        .map(|feature| {
            let name = feature.name.as_deref().ok_or(EvaluatorError::UnnamedFeatures)?;
            let registered = registry.find_feature(name).map(|feature| feature.value);
            registered.ok_or_else(|| EvaluatorError::UnknownFeature(name.to_owned()))
        })
        .collect::<Result<_, _>>()?;
    let compute_row = |summary: &ChainSummary| -> Array1<f64> {
        functions.iter().map(|compute_value| compute_value(summary)).collect()
    };
    let compute_label_rows = |label: &Label| {
        label.chains.iter().map(|chain| compute_row(&label.summarize_chain(chain))).collect()
    };
    let mut decisions: Vec<Vec<_>> = labels.iter().map(compute_label_rows).collect();
    let mut pairs: Vec<_> =
        labels.iter().zip(&decisions).flat_map(|(label, rows)| build_pairs(label, rows)).collect();
    let stride = 1 + states.len() / MAX_SAMPLED_DECISIONS;
    let sampled_states: Vec<_> = states.step_by(stride).collect();
    decisions.par_extend(sampled_states.par_iter().map(|state| {
        let chains = initial.plan_chains(state, rules);
        let sample = select_diverse_chains(&chains, CHAINS_PER_SAMPLED_DECISION);
        sample.iter().map(|chain| compute_row(&chain.outlook)).collect()
    }));
    let weights = features.iter().map(Feature::raw_weight).collect();
    let ranker = ProximalRanker::new(weights, &decisions)?;
    let mut model = replace_weights(&initial.model, &features, &ranker.fit_weights(&pairs))?;
    for _ in 1..ROUND_COUNT {
        let current = initial.with_model(&initial.name, model)?;
        pairs.par_extend(labels.par_iter().flat_map_iter(|label| {
            let Some(best) = label.iter_picks().max_by(|a, b| a.grade.total_cmp(&b.grade)) else {
                return Vec::new();
            };
            let chains = current.plan_chains(&label.state, &label.rules);
            // The search expands a first action that has risen, which changes its features.
            let replanned =
                chains.iter().find(|chain| is_same_action(&chain.outlook.first, &best.first));
            let preferred = match replanned.filter(|_| current.planner.has_lookahead()) {
                Some(chain) => chain.outlook,
                None => label.summarize_chain(best),
            };
            let negatives = find_hard_negatives(&current, label, &preferred, chains);
            negatives.map(|c| compute_row(&preferred) - compute_row(&c.outlook)).collect()
        }));
        model = replace_weights(&initial.model, &features, &ranker.fit_weights(&pairs))?;
    }
    Ok(model)
}

/// How many of `labels` have a picked chain as the first choice of `model`.
pub fn count_top1_matches(model: &ModelPlanner, labels: &[Label]) -> usize {
    let is_match = |label: &&Label| {
        let action = model.select_action(&label.state, &label.rules);
        action.is_some_and(|action| label.iter_picks().any(|c| is_same_choice(&c.first, &action)))
    };
    labels.par_iter().filter(is_match).count()
}

/// The best of `chains` that `model` scores above `preferred`, and that match no pick of `label`.
fn find_hard_negatives(
    model: &ModelPlanner,
    label: &Label,
    preferred: &ChainSummary,
    chains: Vec<Chain>,
) -> impl Iterator<Item = Chain> {
    let threshold = model.planner.get_scorer().score_chain(preferred);
    chains
        .into_iter()
        .take_while(move |chain| chain.score > threshold)
        .filter(|c| label.iter_picks().all(|pick| !is_same_choice(&pick.first, &c.outlook.first)))
        .take(HARD_NEGATIVES_PER_ROUND)
}

/// The model's features that may change, then the other custom features with weight zero.
fn list_fitted_features(initial: &ModelPlanner) -> Vec<Feature> {
    let mut features = initial.model.get_features().to_vec();
    if !initial.planner.get_evaluator().uses_predictions() {
        features.retain(|feature| feature.raw_weight() != 0.0);
    }
    for custom in initial.iter_custom_features() {
        let name = Some(custom.name.to_owned());
        if features.iter().all(|feature| feature.name != name) {
            let index = features.last().map_or(1, |feature| feature.index.saturating_add(1));
            features.push(Feature { index, name, weight: 0.0, scale: 1.0 });
        }
    }
    features
}

fn replace_weights(
    initial: &Model,
    features: &[Feature],
    raw_weights: &Array1<f64>,
) -> Result<Model, RetrainError> {
    let features = features
        .iter()
        .zip(raw_weights)
        .map(|(feature, weight)| Feature { weight: weight * feature.scale, ..feature.clone() });
    let sources = initial.label_sources().iter().filter(|source| *source != LABEL_SOURCE).cloned();
    let sources = sources.chain([LABEL_SOURCE.to_owned()]).collect();
    Ok(Model::new(features.collect())?.with_label_sources(sources))
}

/// The better row minus the worse, for each pair of chains with different grades.
fn build_pairs(label: &Label, rows: &[Array1<f64>]) -> Vec<Array1<f64>> {
    let graded_rows = label.chains.iter().map(|chain| chain.grade).zip(rows);
    let mut pairs = Vec::new();
    for (grade, better) in graded_rows.clone() {
        let worse_rows = graded_rows.clone().filter(|(other, _)| *other < grade);
        pairs.extend(worse_rows.map(|(_, worse)| better - worse));
    }
    pairs
}
