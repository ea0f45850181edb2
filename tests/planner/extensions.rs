//! Custom features and scorers.

use std::sync::Arc;

use kickchain::planner::{
    ADJUSTMENT_TERM_NAME, AdmissionThresholds, Chain, ChainSummary, Evaluator, FEATURES, Feature,
    FeatureRegistry, FeatureSet, Planner, Scorer, SearchLimits,
};
use kickchain::rules::{PlayMode, Rules};

use crate::support::{build_decision, build_model, build_planner};

const TARGET_Y: Feature =
    Feature { name: "target_y", about: "The end's y", value: |chain| chain.last.target.y };

/// Applies a function to the linear score.
struct MappedScorer(Evaluator, fn(f64) -> f64);

impl Scorer for MappedScorer {
    fn score_chain(&self, chain: &ChainSummary) -> f64 {
        self.1(self.0.score_chain(chain))
    }
}

fn map_scores(planner: Planner, function: fn(f64) -> f64) -> Planner {
    planner.with_scorer_factory(Arc::new(move |linear| Arc::new(MappedScorer(linear, function))))
}

/// The chains of uniform number 2, with number 3 at y = -20 and number 4 at y = 20.
fn plan_chains(planner: &Planner) -> Vec<Chain> {
    let teammates = [(0.0, 0.0), (-2.0, -20.0), (-2.0, 20.0)];
    let decision = build_decision(PlayMode::PlayOn, &teammates, &[(50.0, 0.0), (4.0, 1.0)]);
    planner.search_chains(&decision, &Rules::default()).get_ranked_chains()
}

#[test]
fn custom_features_follow_the_built_in_ones_in_the_full_set_only() {
    let registry = FeatureRegistry::with_features(&[TARGET_Y]).unwrap();
    let chain = plan_chains(&build_planner(&[("ball_x", 1.0)], 1))[0].outlook;
    let features = || FEATURES.iter().chain([&TARGET_Y]);
    let names: Vec<_> = features().map(|feature| feature.name).collect();
    let row: Vec<_> = features().map(|feature| (feature.value)(&chain)).collect();
    assert_eq!(registry.get_names(FeatureSet::Full), names);
    assert_eq!(registry.compute_row(FeatureSet::Full, &chain), row);
    assert_eq!(registry.get_names(FeatureSet::Paper), names[..6]);
    assert_eq!(registry.compute_row(FeatureSet::Paper, &chain), row[..6]);
}

#[test]
fn duplicate_and_unstorable_feature_names_are_rejected() {
    for name in ["target_y", "ball_x", ADJUSTMENT_TERM_NAME, "", "a b", "a\n", "a#b", "a:b"] {
        let error = FeatureRegistry::with_features(&[TARGET_Y, Feature { name, ..TARGET_Y }]);
        assert!(error.unwrap_err().to_string().contains(&format!("{name:?}")), "{name:?}");
    }
}

#[test]
fn unknown_feature_and_feature_set_are_named_in_the_error() {
    let error = Evaluator::new(&build_model(&[("target_y", 1.0)])).unwrap_err();
    assert!(error.to_string().contains("target_y"));
    assert!("half".parse::<FeatureSet>().unwrap_err().to_string().contains("half"));
    assert_eq!(FeatureSet::ALL.map(|set| set.to_string().parse().ok()), FeatureSet::ALL.map(Some));
}

#[test]
fn model_swap_keeps_the_registry_generators_limits_and_scorer() {
    let evaluator =
        Evaluator::with_features(&build_model(&[("ball_y", 1.0)]), &[TARGET_Y]).unwrap();
    let limits = SearchLimits { depth: 1, nodes: 77 };
    let mut planner = map_scores(Planner::new(evaluator, limits), |score| -score.powi(3));
    planner.generators.pop();
    assert_eq!(plan_chains(&planner)[0].actions[0].receiver.to_number(), 3);

    let swapped = planner.with_model(&build_model(&[("target_y", -1.0)])).unwrap();
    let best = &plan_chains(&swapped)[0];
    assert_eq!(best.actions[0].receiver.to_number(), 4);
    assert_eq!(best.score, best.actions[0].target.y.powi(3));
    assert_eq!((swapped.generators.len(), swapped.limits), (planner.generators.len(), limits));
}

#[test]
fn explanation_sums_to_the_score() {
    let linear = build_planner(&[("ball_x", 0.5), ("length", 0.0), ("kept", 2.0)], 2);
    let squared = map_scores(linear.clone(), |score| score * score);
    for (planner, expected_names) in
        [(linear, vec!["ball_x", "kept"]), (squared, vec!["ball_x", "kept", ADJUSTMENT_TERM_NAME])]
    {
        let best = &plan_chains(&planner)[0];
        let terms = planner.explain_score(&best.outlook);
        assert_eq!(terms.iter().map(|term| term.name).collect::<Vec<_>>(), expected_names);
        assert!(
            (terms.iter().map(|term| term.contribution).sum::<f64>() - best.score).abs() < 1e-9
        );
    }
}

#[test]
fn scorer_inherits_or_overrides_the_admission_thresholds() {
    struct AdmitAll;

    impl Scorer for AdmitAll {
        fn score_chain(&self, _: &ChainSummary) -> f64 {
            0.0
        }

        fn get_admission_thresholds(&self) -> Option<AdmissionThresholds> {
            Some(AdmissionThresholds {
                min_chance: 0.0,
                min_shot_chance: 0.0,
                min_fallback_chance: 0.0,
            })
        }
    }

    let find_min_chance = |planner: Planner| {
        plan_chains(&planner).iter().map(|chain| chain.outlook.chance).fold(1.0, f64::min)
    };
    let risk_blind = build_planner(&[("ball_x", 1.0)], 1);
    assert!(find_min_chance(map_scores(risk_blind.clone(), f64::sqrt)) >= 0.8);
    assert!(
        find_min_chance(risk_blind.with_scorer_factory(Arc::new(|_| Arc::new(AdmitAll)))) < 0.8
    );
}

#[test]
fn nan_score_ranks_last() {
    let planner = map_scores(build_planner(&[("ball_y", 1.0)], 1), |percent| {
        if percent > 50.0 { f64::NAN } else { percent }
    });
    let chains = plan_chains(&planner);
    assert!(chains[0].actions[0].target.y <= 0.0);
    assert_eq!(chains.last().unwrap().score, f64::MIN);
}

#[test]
fn manual_lists_every_built_in_feature() {
    let manual = include_str!("../../docs/planner.md");
    for (index, Feature { name, about, .. }) in (1..).zip(FEATURES) {
        assert!(manual.contains(&format!("| {index} | `{name}` | {about} |")), "{name}");
    }
}
