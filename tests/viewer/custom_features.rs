//! A user's own feature and scorer in explanations, label rows and retraining.

use std::sync::Arc;

use kickchain::learn::labels::{GradedChain, Label, LabelStore, ModelPlanner, retrain_model};
use kickchain::planner::{
    Chain, ChainSummary, Evaluator, Feature, FeatureRegistry, Planner, Scorer,
    select_diverse_chains,
};
use kickchain::viewer::{Replay, ReplayOptions};

use crate::support::{CYCLE_COUNT, LABEL_FILE, read_label_text};

const RECEIVER_PARITY: Feature = Feature {
    name: "receiver_parity",
    about: "1 if the first receiver's uniform number is odd",
    value: |chain| (chain.first.receiver.index() as f64 + 1.0) % 2.0,
};

struct RiskAverseScorer(Evaluator);

impl Scorer for RiskAverseScorer {
    fn score_chain(&self, chain: &ChainSummary) -> f64 {
        self.0.score_chain(chain) - 0.05 * (1.0 - chain.chance).powi(2)
    }
}

/// A short match, and the default model with the custom feature registered and the custom scorer.
fn load_custom_model() -> (Replay, ModelPlanner) {
    let (replay, default) = ReplayOptions::default().load_replay(0..=CYCLE_COUNT).unwrap();
    let registry = FeatureRegistry::with_features(&[RECEIVER_PARITY]).unwrap();
    let evaluator = Evaluator::with_registry(&default.model, &registry).unwrap();
    let planner = Planner::new(evaluator, default.planner.limits)
        .with_scorer_factory(Arc::new(|evaluator| Arc::new(RiskAverseScorer(evaluator))));
    (replay, ModelPlanner { planner: planner.into(), ..default })
}

/// The custom feature's contribution to the score of `chain`, whose terms must sum to that score.
fn explain_custom_feature(model: &ModelPlanner, chain: &ChainSummary) -> f64 {
    let terms = model.explain_score(chain);
    let sum: f64 = terms.iter().map(|term| term.contribution).sum();
    assert!((sum - model.planner.get_scorer().score_chain(chain)).abs() < 1e-9);
    assert!(terms.iter().any(|term| term.name == "scorer_adjustment"));
    let term = terms.iter().find(|term| term.name == RECEIVER_PARITY.name).unwrap();
    assert_eq!((term.value, term.description), (1.0, RECEIVER_PARITY.about));
    term.contribution
}

#[test]
fn custom_feature_is_explained_stored_and_retrained() {
    let directory = tempfile::tempdir().unwrap();
    let (replay, model) = load_custom_model();
    let path = directory.path().join(LABEL_FILE);
    let mut store = LabelStore::open(&path, model.planner.get_registry()).unwrap();
    for decision in replay.decisions.iter().step_by(8) {
        let chains = model.plan_chains(&decision.state, &replay.rules);
        let grade_chain =
            |chain: &Chain| GradedChain::new(chain, (RECEIVER_PARITY.value)(&chain.outlook));
        let label = Label {
            qid: 0,
            nonce: None,
            source: replay.source.clone(),
            cycle: decision.cycle,
            player: decision.player,
            comment: String::new(),
            state: decision.state.clone(),
            chains: select_diverse_chains(&chains, 8).into_iter().map(grade_chain).collect(),
            rules: replay.rules.clone(),
        };
        store.save_label(label, None).unwrap();
    }
    assert!(read_label_text(directory.path()).contains(" receiver_parity\n"));

    let labels = store.get_labels();
    let mut picks = labels.iter().flat_map(|l| l.iter_picks().map(|pick| l.summarize_chain(pick)));
    let pick = picks.next().unwrap();
    assert_eq!(explain_custom_feature(&model, &pick), 0.0);
    let states = replay.decisions.iter().map(|decision| &decision.state);
    let retrained = retrain_model(&model, labels, states, &replay.rules).unwrap();
    assert!(
        explain_custom_feature(&model.with_model("retrained", retrained).unwrap(), &pick) > 0.0
    );
}
