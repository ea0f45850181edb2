//! The learned models, and the search that uses them.

use std::fs;

use kickchain::planner::{ActionKind, Chain, DecisionState, Predictors};
use kickchain::rules::{PlayMode, Rules, UniformNumber};

use crate::support::{build_decision, build_planner};

const WEIGHTS: [(&str, f64); 2] = [("action_value", 1.0), ("lookahead_gain", 1.0)];

/// An attack on the right wing against a full team.
fn build_attack() -> DecisionState {
    let teammates = [
        (30.0, 18.0),
        (37.0, 3.0),
        (36.0, -12.0),
        (22.0, 8.0),
        (21.0, -8.0),
        (10.0, 0.0),
        (8.0, 22.0),
        (0.0, -18.0),
        (-4.0, 6.0),
        (-4.0, -6.0),
    ];
    let opponents = [
        (50.0, 2.0),
        (39.0, 4.0),
        (39.0, -3.0),
        (37.0, 15.0),
        (38.0, -11.0),
        (31.0, 5.0),
        (24.0, 14.0),
        (27.0, -5.0),
        (12.0, 18.0),
        (12.0, -14.0),
        (6.0, 2.0),
    ];
    let mut decision = build_decision(PlayMode::PlayOn, &teammates, &opponents);
    // The transition network knows the roles by uniform number: 2 to 5 defend, and 9 to 11 attack.
    let tracks = decision.our_team.tracks;
    for (track, number) in tracks[1..=10].iter().zip([10, 11, 9, 8, 7, 6, 5, 4, 3, 2]) {
        decision.our_team.tracks[number - 1] = *track;
    }
    decision.ball_holder = UniformNumber::from_index(9);
    decision
}

fn plan_chains(decision: &DecisionState, depth: u32) -> Vec<Chain> {
    let mut planner = build_planner(&WEIGHTS, depth);
    planner.limits.nodes = 2000;
    planner.search_chains(decision, &Rules::default()).get_ranked_chains()
}

#[test]
fn depth_one_scores_the_expected_value_of_the_action() {
    let chains = plan_chains(&build_attack(), 1);
    assert!(chains.len() > 20);
    for chain in chains {
        let prediction = chain.outlook.first.prediction.unwrap();
        let probability = prediction.success_probability;
        let expected =
            probability * prediction.success_value + (1.0 - probability) * prediction.failure_value;
        assert!((chain.score - expected).abs() < 1e-12 && !chain.outlook.has_lookahead);
    }
}

#[test]
fn backup_lowers_some_actions_and_raises_others() {
    let chains = plan_chains(&build_attack(), 2);
    let gains: Vec<_> = (chains.iter().filter(|chain| chain.actions.len() == 2))
        .map(|chain| chain.score - chain.outlook.first.get_prediction().compute_value())
        .collect();
    assert!(gains.iter().any(|&gain| gain < -0.005), "{gains:?}");
    assert!(gains.iter().any(|&gain| gain > 0.0), "{gains:?}");
}

#[test]
fn score_of_a_backed_up_chain_is_the_sum_of_its_terms() {
    let planner = build_planner(&WEIGHTS, 4);
    for chain in plan_chains(&build_attack(), 4) {
        let terms = planner.explain_score(&chain.outlook);
        let total: f64 = terms.iter().map(|term| term.contribution).sum();
        assert!((total - chain.score).abs() < 1e-12, "{total} {}", chain.score);
    }
}

#[test]
fn prediction_is_symmetric_about_the_centre_axis() {
    let decision = build_attack();
    let mut mirrored = decision.clone();
    mirrored.ball.position.y *= -1.0;
    for track in mirrored.our_team.tracks.iter_mut().chain(&mut mirrored.their_team.tracks) {
        track.motion.position.y *= -1.0;
    }
    let [best, mirrored_best] = [decision, mirrored].map(|state| plan_chains(&state, 1)[0].score);
    assert!((best - mirrored_best).abs() < 1e-3, "{best} {mirrored_best}");
}

#[test]
fn nearest_defender_is_predicted_to_approach_a_dribbler() {
    let decision = build_attack();
    let chains = plan_chains(&decision, 1);
    let is_long_dribble = |chain: &&Chain| {
        chain.outlook.first.kind == ActionKind::Dribble && chain.outlook.cycles >= 4.0
    };
    let chain = chains.iter().find(is_long_dribble).unwrap();
    let target = chain.outlook.first.target;
    let positions =
        build_planner(&WEIGHTS, 1).predict_positions(&decision, &Rules::default(), chain);
    let [teammates, opponents] = positions[0];
    let nearest = opponents.iter().flatten().map(|position| position.distance(target));
    let current_distance = decision.their_team.compute_nearest_distance(target);
    assert!(nearest.fold(f64::MAX, f64::min) < current_distance - 1.0);
    let holder = teammates[decision.ball_holder.index()].unwrap();
    assert!(
        holder.distance(target) < decision.ball.position.distance(target) / 2.0,
        "{holder:?} {target:?}"
    );
}

#[test]
fn model_without_learned_features_searches_without_predictions() {
    let (planner, decision) = (build_planner(&[("kept_near", 1.0)], 2), build_attack());
    let best = planner.search_chains(&decision, &Rules::default()).get_best_chain().unwrap();
    assert!(best.actions.iter().all(|action| action.prediction.is_none()));
    let (chains, _) = planner.list_chains(&decision, &Rules::default());
    assert!(chains.iter().all(|chain| chain.outlook.first.prediction.is_some()));
    assert_eq!(chains[0].score, best.score);
}

#[test]
fn predictors_round_trip_and_invalid_files_name_the_cause() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("predictors.json");
    Predictors::default().save(&path).unwrap();
    assert!(Predictors::load(&path).unwrap() == Predictors::default());
    let text = fs::read_to_string(&path).unwrap();
    let first_weight = text.split_once("[[").unwrap().1.split_once(',').unwrap().0;
    for (invalid, expected) in [
        (text.replacen(r#""version":1"#, r#""version":2"#, 1), "version 2"),
        (text.replacen("[[", "[[0,", 1), "the layers of transition"),
        (text.replacen(&format!("[[{first_weight}"), "[[1e9", 1), "magnitude"),
        (text[..text.len() / 2].to_owned(), "EOF"),
    ] {
        fs::write(&path, invalid).unwrap();
        let error = Predictors::load(&path).unwrap_err().to_string();
        assert!(error.contains("predictors.json") && error.contains(expected), "{error}");
    }
}
