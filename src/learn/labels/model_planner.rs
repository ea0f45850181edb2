//! A named model with the planner that uses it.

use std::sync::Arc;

use crate::planner::{
    Action, ActionKind, Chain, ChainSummary, DecisionState, EvaluatorError, FEATURES, Feature,
    FeatureSet, Planner, ScoreTerm,
};
use crate::rank::Model;
use crate::rules::Rules;

/// A planner, and the model that its scores come from.
#[derive(Clone)]
pub struct ModelPlanner {
    /// The name that is displayed for the model.
    pub name: String,
    /// The weights.
    pub model: Model,
    /// The search, with the team's features, scorer, generators and limits.
    pub planner: Arc<Planner>,
}

impl ModelPlanner {
    /// The same search with another model. Fails if the planner lacks one of the model's features.
    pub fn with_model(&self, name: &str, model: Model) -> Result<Self, EvaluatorError> {
        let planner = self.planner.with_model(&model)?;
        Ok(Self { name: name.to_owned(), model, planner: planner.into() })
    }

    /// The best chain for each first action, by descending score.
    pub fn plan_chains(&self, state: &DecisionState, rules: &Rules) -> Vec<Chain> {
        self.planner.list_chains(state, rules).0
    }

    /// The terms of the score of `chain`, then each custom feature that is not among them, with a
    /// contribution of zero. Every chain has the same terms.
    pub fn explain_score(&self, chain: &ChainSummary) -> Vec<ScoreTerm> {
        let mut terms = self.planner.explain_score(chain);
        for &Feature { name, about: description, value } in self.iter_custom_features() {
            if terms.iter().all(|term| term.name != name) {
                terms.push(ScoreTerm { name, description, value: value(chain), contribution: 0.0 });
            }
        }
        terms
    }

    /// The registered features that are not built in.
    pub(super) fn iter_custom_features(&self) -> impl Iterator<Item = &Feature> {
        self.planner.get_registry().iter_features(FeatureSet::Full).skip(FEATURES.len())
    }

    /// The first action of the best chain.
    pub fn select_action(&self, state: &DecisionState, rules: &Rules) -> Option<Action> {
        self.planner.search_chains(state, rules).get_best_chain().map(|chain| chain.outlook.first)
    }
}

/// Whether two first actions are similar enough to count as one choice.
pub(crate) fn is_same_choice(a: &Action, b: &Action) -> bool {
    a.is_similar_to(b) || [a.kind, b.kind] == [ActionKind::Hold; 2]
}

/// Whether two searches of one state generated the identical first action.
pub(crate) fn is_same_action(a: &Action, b: &Action) -> bool {
    let get_key = |action: &Action| (action.kind, action.receiver, action.target, action.speed);
    get_key(a) == get_key(b)
}
