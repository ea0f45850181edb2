//! The best-first search.

use std::sync::Arc;

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::action::{Action, ActionKind};
use super::backup::back_up_values;
use super::context::Context;
use super::decision_state::DecisionState;
use super::generate::Generator;
use super::plan::{Expansion, Node, Plan, Priority, compute_score};
use super::prediction::{Predictors, Scene};
use super::scorer::{AdmissionThresholds, Scorer};
use super::state::State;
use crate::rules::UniformNumber;

/// The side of the grid cells in which the ends of chains are merged, in metres.
const MERGE_CELL_SIZE: f64 = 3.0;
/// The subtree of one root action may use the node limit divided by this. Without the cap, the
/// search would spend every node on the root action that scores highest at depth 1.
const SUBTREE_BUDGET_DIVISOR: usize = 12;
/// The value, in goals, from which a search with predictors uses the whole node limit.
const FULL_BUDGET_VALUE: f64 = 0.2;
/// The least fraction of the node limit that a search with predictors uses.
const MIN_BUDGET_FRACTION: f64 = 0.1;
/// The maximum part of the node limit that is allocated in advance.
const MAX_PREALLOCATED_NODES: usize = 4096;
/// Extra capacity, in nodes, for the last expansion, which may exceed the node limit.
const NODE_CAPACITY_MARGIN: usize = 64;

/// The bounds of a search. They are counts and not times, so that a seed determines a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchLimits {
    /// The maximum number of actions in a chain.
    pub depth: u32,
    /// The number of nodes after which no more are expanded.
    pub nodes: usize,
}

/// The parameters of one search.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub scorer: &'a dyn Scorer,
    pub thresholds: AdmissionThresholds,
    pub generators: &'a [Arc<dyn Generator>],
    pub limits: SearchLimits,
    /// With predictors, values are backed up, so expanding a node can lower its score. Without
    /// them, a root action has the highest score in its subtree.
    pub predictors: Option<&'a Predictors>,
}

impl Search<'_> {
    pub fn build_plan<'a>(self, decision: &'a DecisionState, context: Context) -> Plan<'a> {
        let capacity = self.limits.nodes.min(MAX_PREALLOCATED_NODES) + NODE_CAPACITY_MARGIN;
        let mut builder = PlanBuilder {
            search: self,
            plan: Plan {
                decision,
                nodes: Vec::with_capacity(capacity),
                expansions: Vec::new(),
                best_node_by_root: Vec::new(),
            },
            frontier: PriorityQueue::with_capacity_and_hasher(capacity, FxBuildHasher),
            root_state: State::create_root(&context),
            root_scene: self.predictors.map(|_| Box::new(Scene::from_context(&context))),
            context,
            candidates: Vec::new(),
            cost_by_root: Vec::new(),
            expanded_root_actions: Vec::new(),
        };
        builder.add_root_actions();
        // The predicted value of an action already accounts for a shot that may follow it.
        if self.predictors.is_none() {
            builder.add_finishing_actions();
        }
        let node_limit = builder.compute_node_limit();
        while let Some(node_index) = builder.select_next_node(node_limit) {
            builder.expand_node(node_index, self.generators.iter());
        }
        if self.predictors.is_some() {
            back_up_values(&mut builder.plan, self.scorer);
        }
        builder.plan
    }
}

/// Chains with equal keys are merged in the frontier: only the highest-scoring one is expanded.
#[derive(PartialEq, Eq, Hash)]
struct MergeKey {
    root_index: usize,
    ball_holder: UniformNumber,
    cell_x: i32,
    cell_y: i32,
}

impl MergeKey {
    fn from_action(root_index: usize, action: &Action) -> Self {
        let cell = action.target / MERGE_CELL_SIZE;
        let (cell_x, cell_y) = (cell.x.floor() as i32, cell.y.floor() as i32);
        Self { root_index, ball_holder: action.receiver, cell_x, cell_y }
    }
}

/// The mutable state of a search.
struct PlanBuilder<'plan, 'search> {
    search: Search<'search>,
    context: Context<'search>,
    root_state: State,
    root_scene: Option<Box<Scene>>,
    plan: Plan<'plan>,
    frontier: PriorityQueue<MergeKey, Priority, FxBuildHasher>,
    /// Generated actions that are not yet scored.
    candidates: Vec<Action>,
    /// For each root action, the number of nodes and expansions in its subtree.
    cost_by_root: Vec<usize>,
    expanded_root_actions: Vec<Action>,
}

impl<'search> PlanBuilder<'_, 'search> {
    /// Scores the admitted root actions, or the holds and clearances if none is admitted.
    fn add_root_actions(&mut self) {
        for generator in self.search.generators {
            generator.generate(&self.context, &self.root_state, &mut self.candidates);
        }
        let is_admitted = |action: &Action| self.search.thresholds.admits_action(action);
        if self.candidates.iter().any(is_admitted) {
            self.candidates.retain(is_admitted);
        } else {
            self.candidates
                .retain(|action| matches!(action.kind, ActionKind::Hold | ActionKind::Clear));
        }
        self.cost_by_root = vec![0; self.candidates.len()];
        self.score_candidates(None);
    }

    /// Tries to score after every root action, regardless of the node limit. The limit covers
    /// only a few root actions, and near the goal one metre decides whether a shot is possible.
    fn add_finishing_actions(&mut self) {
        let Search { generators, limits, .. } = self.search;
        for root_index in 0..self.cost_by_root.len() {
            let action = self.plan.nodes[root_index].action;
            let finishers = generators.iter().filter(|generator| generator.may_finish(&action));
            if limits.depth > 1 && finishers.clone().next().is_some() {
                self.expand_node(root_index, finishers);
            }
        }
    }

    /// The node limit. With predictors, less is at stake where values are small, so the nodes
    /// beyond the root actions are reduced in proportion.
    fn compute_node_limit(&self) -> usize {
        let (nodes, limit) = (&self.plan.nodes, self.search.limits.nodes);
        if self.search.predictors.is_none() {
            return limit;
        }
        let best_value = nodes.iter().map(|node| node.value).fold(f64::MIN, f64::max);
        let fraction = (best_value.abs() / FULL_BUDGET_VALUE).clamp(MIN_BUDGET_FRACTION, 1.0);
        nodes.len() + (fraction * limit.saturating_sub(nodes.len()) as f64) as usize
    }

    /// The index of the best node to expand; `None` at `node_limit` or with an empty frontier.
    fn select_next_node(&mut self, node_limit: usize) -> Option<usize> {
        while self.plan.nodes.len() < node_limit {
            let (_, Priority { node_index, .. }) = self.frontier.pop()?;
            let Node { action, root_index, .. } = self.plan.nodes[node_index];
            let is_root = root_index == node_index;
            let is_duplicate = |other: &Action| other.is_duplicate_of(&action);
            if self.cost_by_root[root_index] > self.search.limits.nodes / SUBTREE_BUDGET_DIVISOR
                || (is_root && self.expanded_root_actions.iter().any(is_duplicate))
            {
                continue;
            }
            self.expanded_root_actions.extend(is_root.then_some(action));
            return Some(node_index);
        }
        None
    }

    fn expand_node(
        &mut self,
        node_index: usize,
        generators: impl Iterator<Item = &'search Arc<dyn Generator>>,
    ) {
        let (plan, node) = (&self.plan, self.plan.nodes[node_index]);
        let (parent_state, parent_scene) = self.get_state(node.parent_expansion);
        let (state, scene) = match self.search.predictors.zip(parent_scene) {
            Some((predictors, scene)) => {
                let (state, scene) =
                    predictors.predict_successor(scene, parent_state, &node.action);
                (state, Some(Box::new(scene)))
            }
            None => (parent_state.predict_successor(&node.action), None),
        };
        for generator in generators {
            generator.generate(&self.context, &state, &mut self.candidates);
        }
        self.candidates.retain(|action| self.search.thresholds.admits_action(action));
        // An expansion costs time even if it yields no action.
        self.cost_by_root[node.root_index] += 1;
        if !self.candidates.is_empty() || scene.is_some() {
            let children = plan.nodes.len()..plan.nodes.len() + self.candidates.len();
            let summary = plan.summarize_chain(node.parent_expansion, node.action);
            self.plan.expansions.push(Expansion { node_index, summary, state, scene, children });
            self.score_candidates(Some(self.plan.expansions.len() - 1));
        }
    }

    /// The state and the players in which the children of an expansion, or of the root, start.
    fn get_state(&self, expansion_index: Option<usize>) -> (&State, Option<&Scene>) {
        match expansion_index.map(|index| &self.plan.expansions[index]) {
            Some(expansion) => (&expansion.state, expansion.scene.as_deref()),
            None => (&self.root_state, self.root_scene.as_deref()),
        }
    }

    fn score_candidates(&mut self, parent_expansion: Option<usize>) {
        if let Some(predictors) = self.search.predictors {
            let mut candidates = std::mem::take(&mut self.candidates);
            let (state, scene) = self.get_state(parent_expansion);
            for action in &mut candidates {
                action.prediction =
                    scene.map(|scene| predictors.predict_outcome(scene, state, action));
            }
            self.candidates = candidates;
        }
        let plan = &mut self.plan;
        for action in self.candidates.drain(..) {
            let node_index = plan.nodes.len();
            let summary = plan.summarize_chain(parent_expansion, action);
            let (score, value) =
                (compute_score(self.search.scorer, &summary), summary.predicted_value);
            let root_index = parent_expansion
                .map_or(node_index, |index| plan.get_expanded_node(index).root_index);
            plan.nodes.push(Node {
                action,
                parent_expansion,
                root_index,
                score,
                value,
                is_backed_up: false,
            });
            if root_index == node_index {
                plan.best_node_by_root.push(node_index);
            } else if score > plan.nodes[plan.best_node_by_root[root_index]].score {
                plan.best_node_by_root[root_index] = node_index;
            }
            self.cost_by_root[root_index] += 1;
            if action.kind.allows_successor() && summary.length < self.search.limits.depth {
                let key = MergeKey::from_action(root_index, &action);
                self.frontier.push_increase(key, Priority { score, node_index });
            }
        }
    }
}
