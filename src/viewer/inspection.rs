//! One decision, as the page displays and labels it.

use serde::Serialize;

use super::annotations::{
    ChainStep, EstimatedPlayer, PredictedPlayer, build_steps, list_estimated_players,
    list_predicted_players,
};
use super::error::ViewerError;
use super::models::ActiveModels;
use super::replay::DecisionPoint;
use crate::geometry::Vector;
use crate::learn::labels::{GradedChain, Label, is_same_action, is_same_choice};
use crate::planner::{Action, Chain, select_diverse_chains};
use crate::rules::Rules;

/// Leaves one of the nine digit keys for a labelled chain or another model's choice.
const SHORT_LIST_LENGTH: usize = 8;

#[derive(Serialize)]
pub(super) struct Inspection {
    /// The generation of the models, which a label request must repeat.
    generation: u64,
    /// `None` if the decision's state is the true state.
    estimated_ball: Option<Vector>,
    estimated_players: Vec<EstimatedPlayer>,
    /// The name and description of each feature in `Candidate::terms`.
    features: Vec<[&'static str; 2]>,
    /// By descending score.
    candidates: Vec<Candidate>,
    comparison_choice: Option<ComparisonChoice>,
    saved_label: Option<LabelSummary>,
}

#[derive(Serialize)]
struct Candidate {
    #[serde(skip)]
    chain: Chain,
    steps: Vec<ChainStep>,
    predicted_players: Vec<PredictedPlayer>,
    score: f64,
    probability: f64,
    /// Each feature's value and its contribution to the score.
    terms: Vec<[f64; 2]>,
    /// Whether it is in the short list.
    listed: bool,
    played: bool,
    /// 0 unless the saved label picks it.
    grade: f64,
    /// The rank of its first action, from 1, before retraining.
    initial_rank: Option<usize>,
    /// The same under the comparison model.
    comparison_rank: Option<usize>,
}

#[derive(Serialize)]
struct ComparisonChoice {
    steps: Vec<ChainStep>,
    agrees: bool,
}

/// A saved label, as the page lists it.
#[derive(Serialize)]
pub(super) struct LabelSummary {
    qid: u64,
    revision: String,
    source: String,
    cycle: u32,
    /// The index of its decision, if that is in this replay.
    decision: Option<usize>,
    picks: Vec<String>,
    comment: String,
}

impl LabelSummary {
    pub fn new(label: &Label, decision: Option<usize>) -> Self {
        Self {
            qid: label.qid,
            revision: label.compute_revision(),
            source: label.source.clone(),
            cycle: label.cycle,
            decision,
            picks: label.describe_picks(),
            comment: label.comment.clone(),
        }
    }
}

impl Inspection {
    pub fn new(
        decision_index: usize,
        decision: &DecisionPoint,
        rules: &Rules,
        models: &ActiveModels,
        label: Option<&Label>,
    ) -> Self {
        let (side, state) = (decision.player.side, &decision.state);
        let chains = models.current.plan_chains(state, rules);

        let [initial_chains, comparison_chains] = [&models.initial, &models.comparison]
            .map(|model| model.as_ref().map(|model| model.plan_chains(state, rules)))
            .map(Option::unwrap_or_default);
        let short_list = select_diverse_chains(&chains, SHORT_LIST_LENGTH);
        let build_candidate = |chain: &Chain| {
            let is_first_action = |action: &Action| is_same_action(action, &chain.outlook.first);
            let find_rank = |others: &[Chain]| {
                Some(1 + others.iter().position(|other| is_first_action(&other.outlook.first))?)
            };
            let pick = label.and_then(|l| l.iter_picks().find(|pick| is_first_action(&pick.first)));
            let played = decision.played.as_ref().is_some_and(is_first_action);
            let ranks = [find_rank(&initial_chains), find_rank(&comparison_chains)];
            let is_in_short_list = short_list.iter().any(|other| std::ptr::eq(*other, chain));
            let terms = models.current.explain_score(&chain.outlook);
            Candidate {
                chain: chain.clone(),
                steps: build_steps(chain, side),
                predicted_players: list_predicted_players(
                    &models.current.planner.predict_positions(state, rules, chain),
                    side,
                ),
                score: chain.score,
                probability: chain.outlook.chance,
                terms: terms.iter().map(|term| [term.value, term.contribution]).collect(),
                listed: is_in_short_list || played || pick.is_some() || ranks.contains(&Some(1)),
                played,
                grade: pick.map_or(0.0, |pick| pick.grade),
                initial_rank: ranks[0],
                comparison_rank: ranks[1],
            }
        };
        let best_terms =
            chains.iter().take(1).flat_map(|best| models.current.explain_score(&best.outlook));
        let best_chains = comparison_chains.first().zip(chains.first());
        Self {
            generation: models.generation,
            estimated_ball: decision.played.map(|_| side.orient_vector(state.ball.position)),
            estimated_players: list_estimated_players(decision),
            features: best_terms.map(|term| [term.name, term.description]).collect(),
            candidates: chains.iter().map(build_candidate).collect(),
            comparison_choice: best_chains.map(|(other, best)| ComparisonChoice {
                steps: build_steps(other, side),
                agrees: is_same_choice(&other.outlook.first, &best.outlook.first),
            }),
            saved_label: label.map(|label| LabelSummary::new(label, Some(decision_index))),
        }
    }

    /// Grades the n candidates whose indices are in `order` from n down to 1, and the rest of the
    /// short list 0.
    pub fn grade_chains(&self, order: &[usize]) -> Result<Vec<GradedChain>, ViewerError> {
        let reject = |message: String| Err(ViewerError::InvalidArgument(message));
        if order.is_empty() {
            return reject("no chain is picked".to_owned());
        }
        let mut chains = Vec::new();
        for (rank, &index) in order.iter().enumerate() {
            let Some(candidate) = self.candidates.get(index) else {
                return reject(format!("there is no chain {index}"));
            };
            if order[..rank].contains(&index) {
                return reject(format!("chain {index} is picked twice"));
            }
            chains.push(GradedChain::new(&candidate.chain, (order.len() - rank) as f64));
        }
        for (index, candidate) in self.candidates.iter().enumerate() {
            if candidate.listed && !order.contains(&index) {
                chains.push(GradedChain::new(&candidate.chain, 0.0));
            }
        }
        if chains.len() < 2 {
            return reject("this decision has no other chain to compare with".to_owned());
        }
        Ok(chains)
    }
}
