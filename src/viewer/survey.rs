//! The decisions of a match that are most useful to label.

use rayon::prelude::*;
use serde::Serialize;

use super::replay::{DecisionPoint, Replay};
use crate::learn::labels::{ModelPlanner, is_same_choice};
use crate::planner::{ActionKind, Chain};

/// Each list holds indices of decisions.
#[derive(Clone, Serialize)]
pub(super) struct Survey {
    /// By ascending score margin.
    uncertain_decisions: Vec<usize>,
    /// Where the reference model chooses another action.
    disagreements: Vec<usize>,
}

impl Survey {
    pub fn new(replay: &Replay, model: &ModelPlanner, reference: Option<&ModelPlanner>) -> Self {
        let evaluate_decision = |DecisionPoint { state, .. }: &DecisionPoint| {
            let chains = model.plan_chains(state, &replay.rules);
            let other_action =
                reference.and_then(|other| other.select_action(state, &replay.rules));
            let actions = chains.first().map(|best| best.outlook.first).zip(other_action);
            (compute_margin(&chains), actions.is_some_and(|(a, b)| !is_same_choice(&a, &b)))
        };
        let (margins, disagrees): (Vec<_>, Vec<_>) =
            replay.decisions.par_iter().map(evaluate_decision).unzip();
        let mut margins: Vec<_> =
            margins.iter().zip(0..).filter_map(|(margin, index)| margin.zip(Some(index))).collect();
        margins.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            uncertain_decisions: margins.into_iter().map(|(_, index)| index).collect(),
            disagreements: (0..disagrees.len()).filter(|&index| disagrees[index]).collect(),
        }
    }
}

/// The best chain's score minus that of the best chain with another receiver. Chains with the same
/// receiver nearly always tie, and a user could not rank them.
fn compute_margin(chains: &[Chain]) -> Option<f64> {
    let best = chains.first()?;
    let get_receiver = |chain: &Chain| {
        let first = &chain.outlook.first;
        (first.kind != ActionKind::Shot).then_some(first.receiver)
    };
    Some(best.score - chains.iter().find(|chain| get_receiver(chain) != get_receiver(best))?.score)
}
