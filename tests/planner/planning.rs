//! The search and the generators.

use kickchain::planner::{ActionKind, Chain, DecisionState, select_diverse_chains};
use kickchain::rules::{PlayMode, Rules, Side};

use crate::support::{build_decision, build_planner};

fn plan_chains(decision: &DecisionState, weights: &[(&str, f64)], depth: u32) -> Vec<Chain> {
    build_planner(weights, depth).search_chains(decision, &Rules::default()).get_ranked_chains()
}

/// The initial of each action's kind, with P for every pass.
fn format_kinds(chain: &Chain) -> String {
    let get_initial =
        |kind: ActionKind| if kind.is_pass() { 'P' } else { format!("{kind:?}").remove(0) };
    chain.actions.iter().map(|action| get_initial(action.kind)).collect()
}

#[test]
fn weights_determine_the_root_action() {
    let teammates = [(0.0, 0.0), (-2.0, -20.0), (-2.0, 20.0)];
    let decision = build_decision(PlayMode::PlayOn, &teammates, &[(50.0, 0.0)]);
    let select_receiver = |weight| {
        plan_chains(&decision, &[("ball_y", weight)], 1)[0].actions[0].receiver.to_number()
    };
    assert_eq!((select_receiver(-1.0), select_receiver(1.0)), (3, 4));
    let chains = plan_chains(&decision, &[("ball_x", 1.0), ("first_is_pass", -100.0)], 1);
    assert_eq!(format_kinds(&chains[0]), "D");
}

#[test]
fn search_finds_the_only_scoring_chain() {
    // The third player is out of passing range until the second has dribbled forward.
    let teammates = [(-12.0, 0.0), (-2.0, 0.0), (29.0, 0.0)];
    let opponents = [(50.0, 0.0), (40.0, 32.0)];
    let mut decision = build_decision(PlayMode::FreeKick(Side::Left), &teammates, &opponents);
    decision.their_team.tracks[0].sent_off = true;
    let list_scoring_chains = |depth| {
        let chains = plan_chains(&decision, &[("goal_later", 100.0), ("kept_advance", 1.0)], depth);
        chains.iter().filter(|chain| chain.score > 1.0).map(format_kinds).collect::<Vec<_>>()
    };
    let mut scoring_chains = list_scoring_chains(4);
    scoring_chains.dedup();
    assert_eq!(scoring_chains, ["PDPS"]);
    assert_eq!(list_scoring_chains(3), [""; 0]);
}

#[test]
fn shot_after_a_pass_is_found_regardless_of_the_node_limit() {
    let decision = build_decision(
        PlayMode::PlayOn,
        &[(45.0, 22.0), (45.0, 0.0)],
        &[(52.0, 6.0), (51.0, 30.0)],
    );
    let format_best_chain = |depth| {
        let mut planner = build_planner(&[("later_goal", 1.0)], depth);
        planner.limits.nodes = 1;
        format_kinds(&planner.search_chains(&decision, &Rules::default()).get_best_chain().unwrap())
    };
    assert_eq!((format_best_chain(2).as_str(), format_best_chain(1).len()), ("PS", 1));
}

#[test]
fn blocked_or_offside_receiver_gets_no_pass() {
    let count_passes = |field_opponents: &[_]| {
        let opponents = [&[(50.0, 0.0)], field_opponents].concat();
        let decision = build_decision(PlayMode::PlayOn, &[(0.0, 0.0), (20.0, 0.0)], &opponents);
        let chains = plan_chains(&decision, &[("ball_x", 1.0)], 1);
        chains.iter().filter(|chain| chain.actions[0].receiver.to_number() == 3).count()
    };
    assert!(count_passes(&[(30.0, 25.0)]) > 0);
    let blockers = [0.0, 4.0, -4.0, 9.0, -9.0].map(|y| (10.0, y));
    assert_eq!(count_passes(&[&[(30.0, 25.0)], &blockers[..]].concat()), 0);
    assert_eq!(count_passes(&[(15.0, 25.0)]), 0);
}

/// The chains of a player at the centre mark with three unmarked teammates.
fn plan_unopposed_chains() -> Vec<Chain> {
    let teammates = [(-0.5, 0.0), (-8.0, 12.0), (-8.0, -12.0), (-15.0, 0.0)];
    plan_chains(&build_decision(PlayMode::PlayOn, &teammates, &[]), &[("kept_advance", 1.0)], 2)
}

#[test]
fn diverse_selection_starts_with_the_best_chain_and_covers_every_receiver() {
    let chains = plan_unopposed_chains();
    let selected = select_diverse_chains(&chains, 10);
    assert!(chains.len() > 10);
    assert_eq!((selected.len(), selected[0]), (10, &chains[0]));
    assert!(selected.is_sorted_by(|left, right| left.score >= right.score));
    for chain in &chains {
        let receiver = chain.outlook.first.receiver;
        assert!(selected.iter().any(|other| other.outlook.first.receiver == receiver));
    }
}

#[test]
fn unlimited_diverse_selection_contains_each_chain_once() {
    let chains = plan_unopposed_chains();
    assert!(select_diverse_chains(&chains, usize::MAX).into_iter().eq(&chains));
    assert!(select_diverse_chains(&chains, 0).is_empty());
}

/// Decision records, labels and the viewer's page depend on these keys.
#[test]
fn serialized_keys_are_stable() {
    let decision = build_decision(PlayMode::PlayOn, &[(0.0, 0.0)], &[]);
    let chain = &plan_chains(&decision, &[("kept", 1.0)], 1)[0];
    let json = serde_json::json!({ "decision": decision, "chain": chain });
    for (pointer, expected) in [
        ("/decision", "ball body compass decider intention ours restrictions theirs vigour"),
        (
            "/decision/ours/tracks/0",
            "age frozen heading identified motion sent_off touched_ball type_id variance",
        ),
        (
            "/chain/outlook",
            "chance cycles decider first has_lookahead last length loss_advance loss_danger \
             loss_threat odds persists predicted_probability predicted_value",
        ),
        (
            "/chain/actions/0",
            "actor chance cover cycles defenders kind loss odds opening origin receiver space \
             speed staleness target two_touches",
        ),
    ] {
        let object = json.pointer(pointer).unwrap().as_object().unwrap();
        let mut keys: Vec<_> = object.keys().map(String::as_str).collect();
        keys.sort_unstable();
        assert_eq!(keys.join(" "), expected);
    }
}
