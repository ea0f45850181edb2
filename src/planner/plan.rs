//! The result of a search: a tree of scored actions, and the chains in it.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::decision_state::DecisionState;
use super::prediction::Scene;
use super::scorer::Scorer;
use super::state::State;
use super::summary::ChainSummary;

/// A sequence of actions, with its summary and score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// The actions in order of execution; never empty.
    pub actions: Vec<Action>,
    /// The summary from which features are computed.
    pub outlook: ChainSummary,
    /// The score that the planner's scorer gave to `outlook`.
    pub score: f64,
}

/// A scored action. It stands for the chain that the action ends.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub action: Action,
    /// The index of the expansion that generated the action; `None` for a root action.
    pub parent_expansion: Option<usize>,
    /// The index of the node of the chain's root action.
    pub root_index: usize,
    pub score: f64,
    /// The chain's predicted value.
    pub value: f64,
    /// Whether the backup has replaced `value` and `score`.
    pub is_backed_up: bool,
}

/// A node whose children were generated, with the predicted state in which they were.
pub(super) struct Expansion {
    pub node_index: usize,
    pub summary: ChainSummary,
    pub state: State,
    /// The players of `state`, in a search with predictors.
    pub scene: Option<Box<Scene>>,
    /// The indices of the children's nodes.
    pub children: Range<usize>,
}

/// Orders nodes by score. Of equal scores, the node created first is the greater.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Priority {
    pub score: f64,
    pub node_index: usize,
}

impl Eq for Priority {}

impl Ord for Priority {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.node_index.cmp(&self.node_index))
    }
}

impl PartialOrd for Priority {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The score of `chain`. NaN, which `total_cmp` could rank first, becomes the lowest score.
pub(super) fn compute_score(scorer: &dyn Scorer, chain: &ChainSummary) -> f64 {
    scorer.score_chain(chain).max(f64::MIN)
}

/// The tree that a search builds.
pub struct Plan<'a> {
    pub(super) decision: &'a DecisionState,
    pub(super) nodes: Vec<Node>,
    pub(super) expansions: Vec<Expansion>,
    /// For each root action, the index of the highest-scoring node in its subtree.
    pub(super) best_node_by_root: Vec<usize>,
}

impl Plan<'_> {
    /// The number of actions that were scored.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The highest-scoring chain; `None` only if the ball can be neither held nor kicked anywhere.
    pub fn get_best_chain(&self) -> Option<Chain> {
        let best_nodes = self.best_node_by_root.iter().copied();
        best_nodes
            .max_by_key(|&index| self.get_priority(index))
            .map(|index| self.build_chain(index))
    }

    /// The best chain for each root action, by descending score.
    pub fn get_ranked_chains(&self) -> Vec<Chain> {
        let mut best_nodes = self.best_node_by_root.clone();
        best_nodes.sort_by_key(|&index| Reverse(self.get_priority(index)));
        best_nodes.into_iter().map(|index| self.build_chain(index)).collect()
    }

    /// Sets the backed-up `value` of the chain that the node ends, and scores the chain again.
    pub(super) fn replace_value(&mut self, node_index: usize, value: f64, scorer: &dyn Scorer) {
        (self.nodes[node_index].value, self.nodes[node_index].is_backed_up) = (value, true);
        self.nodes[node_index].score = compute_score(scorer, &self.summarize_node(node_index));
    }

    fn summarize_node(&self, node_index: usize) -> ChainSummary {
        let node = &self.nodes[node_index];
        let mut summary = self.summarize_chain(node.parent_expansion, node.action);
        summary.predicted_value = node.value;
        summary.has_lookahead |= node.is_backed_up;
        summary
    }

    pub(super) fn get_priority(&self, node_index: usize) -> Priority {
        Priority { score: self.nodes[node_index].score, node_index }
    }

    pub(super) fn get_expanded_node(&self, expansion_index: usize) -> &Node {
        &self.nodes[self.expansions[expansion_index].node_index]
    }

    fn build_chain(&self, node_index: usize) -> Chain {
        let node = &self.nodes[node_index];
        let get_parent =
            |node: &&Node| node.parent_expansion.map(|index| self.get_expanded_node(index));
        let mut actions: Vec<_> =
            std::iter::successors(Some(node), get_parent).map(|node| node.action).collect();
        actions.reverse();
        Chain { actions, outlook: self.summarize_node(node_index), score: node.score }
    }

    /// The summary of the chain that `action` ends.
    pub(super) fn summarize_chain(
        &self,
        parent_expansion: Option<usize>,
        action: Action,
    ) -> ChainSummary {
        let decision = self.decision;
        match parent_expansion {
            Some(index) => self.expansions[index].summary.append_action(action),
            None => {
                let persists =
                    decision.intention.is_some_and(|intention| action.is_similar_to(&intention));
                ChainSummary::from_root_action(
                    decision.our_team[decision.ball_holder].get_position(),
                    action,
                    persists,
                )
            }
        }
    }
}
