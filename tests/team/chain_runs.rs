//! Players without the ball who act on chains.

use std::path::Path;
use std::sync::Arc;

use kickchain::arena::scenario::{Episode, Scenario};
use kickchain::behavior::PositioningPolicy;
use kickchain::geometry::Vector;
use kickchain::planner::SearchLimits;
use kickchain::rules::{PlayerId, Side, pitch};
use kickchain::team::loader::load_playbook;

use crate::common::load_default_team;

const EPISODE_COUNT: u64 = 40;
const CYCLE_COUNT: usize = 15;

/// Calls `inspect` after each of the first cycles of wing attacks that are searched with `limits`.
fn play_attacks(limits: SearchLimits, mut inspect: impl FnMut(&Episode)) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/wing-attack.json");
    let (scenario, mut teams) =
        (Scenario::load(&path).unwrap(), [(); 2].map(|()| load_default_team()));
    let attackers = Arc::make_mut(&mut teams[0]);
    (attackers.planner.limits, attackers.positioning_policy) = (limits, PositioningPolicy::ZERO);
    for seed in 0..EPISODE_COUNT {
        let mut episode = scenario.start_episode(&teams, seed);
        for _ in 0..CYCLE_COUNT {
            if episode.step_cycle().is_some() {
                break;
            }
            inspect(&episode);
        }
    }
}

#[test]
fn teammates_run_towards_the_goal_only_with_lookahead() {
    // With one node the ball holder decides alike at both depths, so only the runs differ.
    let [without_runs, with_runs] = [1, 2].map(|depth| {
        let mut distances = Vec::new();
        play_attacks(SearchLimits { depth, nodes: 1 }, |episode| {
            let frame = episode.game.stadium.frame();
            let attackers = frame.iter_active_players().filter(|(id, _)| id.side == Side::Left);
            distances.extend(
                attackers.map(|(_, player)| player.motion.position.distance(pitch::THEIR_GOAL)),
            );
        });
        distances.iter().sum::<f64>() / distances.len() as f64
    });
    assert!(with_runs < without_runs, "{with_runs} {without_runs}");
}

#[test]
fn teammates_hear_the_second_receiver_only_with_lookahead() {
    let [shallow_count, deep_count] = [1, 2].map(|depth| {
        let mut count = 0;
        play_attacks(SearchLimits { depth, nodes: 450 }, |episode| {
            let attackers = episode.game.iter_players().filter(|(id, _)| id.side == Side::Left);
            count += attackers
                .filter_map(|(_, player)| player.get_world().announced_pass?.next_receiver)
                .count();
        });
        count
    });
    assert!(shallow_count == 0 && deep_count > 0, "{shallow_count} {deep_count}");
}

#[test]
fn free_defender_closes_the_open_pass_only_with_lookahead() {
    // Number 6 marks nobody. The striker is free.
    let scenario = Scenario::parse_json(
        r#"{"format": "kickchain-scenario", "version": 1, "starts": [{
            "ball": [44, -17], "left": {"9": [43.4, -17], "11": [46, 2]},
            "right": {"1": [51, -4], "4": [46, -14], "6": "formation"}}]}"#,
    )
    .unwrap();
    let defender = PlayerId { side: Side::Right, uniform_number: 6.try_into().unwrap() };
    let directory = tempfile::tempdir().unwrap();
    let weights = r#"{"cover": {"chain_target": 8}}"#;
    let policy =
        format!(r#"{{"format": "kickchain-positioning", "version": 1, "weights": {weights}}}"#);
    std::fs::write(directory.path().join("positioning.json"), policy).unwrap();
    let [without_search, with_search] = [1, 2].map(|depth| {
        let mut defenders = load_playbook(directory.path().to_str().unwrap()).unwrap();
        let playbook = Arc::make_mut(&mut defenders);
        (playbook.planner.limits.depth, playbook.tactics.settings.marking_range) = (depth, 0.0);
        let mut episode = scenario.start_episode(&[load_default_team(), defenders], 1);
        for _ in 0..6 {
            // The attackers stand still.
            episode.step_with(|game| {
                game.step_filtered(|id, _, commands| commands.retain(|_| id.side == Side::Right));
            });
        }
        let position = episode.game.stadium.frame().players[defender.index()].motion.position;
        position.distance(Vector::new(46.0, 2.0))
    });
    assert!(with_search < without_search - 1.0, "{with_search} {without_search}");
}
