//! One label: a decision and its graded chains.

use std::cell::LazyCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::description::describe_chain;
use crate::planner::{Action, Chain, ChainSummary, DecisionState, Predictors};
use crate::rules::{PlayerId, Rules};

/// The value of the `# labels:` header in a label file, and the label source of a retrained model.
pub(super) const LABEL_SOURCE: &str = "person";

/// The graded chains of one decision: one SVMlight query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// Unique in its file. The store replaces 0 with a new qid.
    pub qid: u64,
    /// A random number that distinguishes labels with equal content. Older files have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nonce: Option<u32>,
    /// The match: the path of a log, or the teams and seed of an embedded match.
    pub source: String,
    /// The cycle of the decision.
    pub cycle: u32,
    /// The ball holder.
    pub player: PlayerId,
    /// The user's comment.
    pub comment: String,
    /// The planner's input.
    #[serde(rename = "situation")]
    pub state: DecisionState,
    /// In the order of the rows.
    pub chains: Vec<GradedChain>,
    /// The rules of the match, which the file stores once for consecutive labels.
    #[serde(skip)]
    pub rules: Arc<Rules>,
}

/// A chain stored as its actions alone, so that the file does not depend on how they are summarised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GradedChain {
    /// 0 for a chain that was not picked, and higher for better. It is stored as the row's label.
    #[serde(skip)]
    pub grade: f64,
    persists: bool,
    /// The first action.
    pub first: Action,
    rest: Vec<Action>,
    /// The backed-up value of the first action, if the search looked beyond it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lookahead_value: Option<f64>,
}

impl GradedChain {
    /// Copies the actions of `chain`.
    pub fn new(chain: &Chain, grade: f64) -> Self {
        let ChainSummary { continues_intention, first, has_lookahead, predicted_value, .. } =
            chain.outlook;
        Self {
            grade,
            persists: continues_intention,
            first,
            rest: chain.actions.iter().skip(1).copied().collect(),
            lookahead_value: has_lookahead.then_some(predicted_value),
        }
    }
}

impl Label {
    /// The summary of `chain` from which features are computed.
    pub fn summarize_chain(&self, chain: &GradedChain) -> ChainSummary {
        let holder_position = self.state.our_team[self.state.ball_holder].get_position();
        let initial = ChainSummary::from_root_action(holder_position, chain.first, chain.persists);
        let summary =
            chain.rest.iter().fold(initial, |summary, action| summary.append_action(*action));
        match chain.lookahead_value {
            Some(predicted_value) => {
                ChainSummary { predicted_value, has_lookahead: true, ..summary }
            }
            None => summary,
        }
    }

    /// Gives the first actions that were stored without a prediction that of the built-in
    /// predictors, so that their rows have every feature.
    pub(super) fn add_missing_predictions(labels: &mut [Self]) {
        let predictors = LazyCell::new(Predictors::default);
        for Self { state, rules, chains, .. } in labels {
            if chains.iter().any(|chain| chain.first.prediction.is_none()) {
                predictors.add_predictions(
                    state,
                    rules,
                    chains.iter_mut().map(|chain| &mut chain.first),
                );
            }
        }
    }

    /// The chains with a positive grade.
    pub fn iter_picks(&self) -> impl Iterator<Item = &GradedChain> {
        self.chains.iter().filter(|chain| chain.grade > 0.0)
    }

    /// A text description of each picked chain.
    pub fn describe_picks(&self) -> Vec<String> {
        self.iter_picks().map(|chain| self.describe_chain(chain)).collect()
    }

    pub(super) fn describe_chain(&self, chain: &GradedChain) -> String {
        describe_chain(&[&[chain.first], &chain.rest[..]].concat(), self.player.side)
    }

    /// Whether this label grades the decision of `player` in `state` at `cycle`.
    pub fn is_for_decision(&self, player: PlayerId, cycle: u32, state: &DecisionState) -> bool {
        (self.player, self.cycle) == (player, cycle) && self.state == *state
    }

    pub(super) fn has_same_decision(&self, other: &Self) -> bool {
        self.is_for_decision(other.player, other.cycle, &other.state)
    }

    /// A hash that differs between two saves of a decision's label, and after a grade is edited.
    /// It excludes `qid`, which may change when a label is restored.
    pub fn compute_revision(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.nonce, &self.source, self.cycle, self.player.index(), &self.comment)
            .hash(&mut hasher);
        for GradedChain { grade, first, .. } in &self.chains {
            [*grade, first.target.x, first.target.y].map(f64::to_bits).hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }
}
