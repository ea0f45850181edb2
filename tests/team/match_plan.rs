//! Player types, substitutions and switches of tactics, in matches of real agents.

use std::convert::Infallible;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::protocol::Frame;
use kickchain::rules::{PlayMode, ServerParams, TEAM_SIZE};
use kickchain::team::Playbook;
use kickchain::team::loader::load_playbook;
use serde_json::{Value, json};

use crate::common::{build_command, load_default_team, read_stderr};

fn write_plan(directory: &Path, mut keys: Value) {
    (keys["format"], keys["version"]) = (json!("kickchain-match-plan"), json!(1));
    fs::write(directory.join("match-plan.json"), keys.to_string()).unwrap();
}

fn load_plan(keys: Value) -> Arc<Playbook> {
    let directory = tempfile::tempdir().unwrap();
    write_plan(directory.path(), keys);
    load_playbook(directory.path().to_str().unwrap()).unwrap()
}

/// Plays `team` on the left against `baseline`, and returns the match with its frames.
fn play_match(team: Arc<Playbook>, half_time: i32) -> (Match, Vec<Frame>) {
    let server = ServerParams { half_time, ..normal_time() };
    let mut game = Match::new([team, load_playbook("baseline").unwrap()], server, 5);
    let mut frames = Vec::new();
    let Ok(()) = game.play_out::<Infallible>(|game| {
        frames.push(game.stadium.frame());
        Ok(())
    });
    frames.retain(|frame| frame.time > 0);
    (game, frames)
}

#[test]
fn coach_replaces_three_tired_players_in_the_second_half() {
    let (_, frames) = play_match(load_default_team(), 300);
    let mut changes = Vec::new();
    for [before, after] in frames.array_windows() {
        for (index, (old, new)) in before.players.iter().zip(&after.players).enumerate() {
            if old.type_id != new.type_id {
                assert!((1..TEAM_SIZE).contains(&index), "only our field players: {index}");
                assert!(before.time > 3000 && before.mode != PlayMode::PlayOn, "{}", before.time);
                assert!(
                    old.stamina.capacity < 50_000.0 && new.stamina.capacity > 130_000.0,
                    "{old:?} {new:?}"
                );
                changes.push(index);
            }
        }
    }
    assert_eq!(changes.len(), 3, "{changes:?}");
}

#[test]
fn first_player_in_the_order_gets_the_best_type_by_its_roles_weights() {
    let weights = json!({"midfielder": {"sprint": 0, "reach": 1, "endurance": 0}});
    let (game, frames) =
        play_match(load_plan(json!({"type_order": [7], "type_weights": weights})), 1);
    let types = &game.stadium.rules().types;
    let max_margin = types.iter().map(|it| it.kickable_margin).fold(0.0, f64::max);
    assert_eq!(types[frames[0].players[6].type_id].kickable_margin, max_margin);
}

#[test]
fn switch_changes_the_formations_on_time_and_is_copied_with_the_team() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    fs::create_dir(directory.join("team")).unwrap();
    let players: Vec<_> = (0..11).map(|index| [-45, 5 * index - 25]).collect();
    let formation = json!({"version": 1, "samples": [{"ball": [0, 0], "players": players}]});
    fs::write(directory.join("team/deep.json"), formation.to_string()).unwrap();
    let switch =
        json!({"cycles_left": {"max": 400}, "attack": "deep.json", "defence": "deep.json"});
    write_plan(&directory.join("team"), json!({"switches": [switch]}));
    let output =
        build_command(directory, &["new-team", "copy", "--model", "team"]).output().unwrap();
    assert!(output.status.success() && !read_stderr(&output).contains("ignored"), "{output:?}");

    let (_, frames) =
        play_match(load_playbook(directory.join("copy").to_str().unwrap()).unwrap(), 50);
    let compute_mean_x = |times: std::ops::Range<u32>| {
        let frames = frames.iter().filter(|frame| times.contains(&frame.time));
        let values: Vec<_> = frames
            .flat_map(|frame| &frame.players[1..TEAM_SIZE])
            .map(|it| it.motion.position.x)
            .collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    let [before, after] = [compute_mean_x(0..600), compute_mean_x(750..1000)];
    assert!(after < -28.0 && before > after + 15.0, "{before} {after}");
}
