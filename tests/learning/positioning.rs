//! `kickchain reinforce`, and the positioning policy in play.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::run_kickchain;

const SCENARIO_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");

fn create_team(directory: &Path, name: &str, weights: &Value) {
    fs::create_dir(directory.join(name)).unwrap();
    let policy = json!({"format": "kickchain-positioning", "version": 1, "weights": weights});
    fs::write(directory.join(name).join("positioning.json"), policy.to_string()).unwrap();
}

fn read_weights(path: &Path) -> Value {
    serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()["weights"].take()
}

#[test]
fn training_returns_a_displaced_goalie_to_its_goal_at_any_thread_count() {
    /// Metres to the side, which opens the other corner.
    const START_OFFSET: f64 = 1.5;
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    create_team(directory, "team", &json!({"guard_goal": {"lateral": START_OFFSET}}));
    let start = json!({
        "ball": [39, 3], "left": {"9": [38.4, 3]}, "right": {"1": [48.3, 1], "2": [36, 3]}
    });
    let scenario = json!({"format": "kickchain-scenario", "version": 1, "end": {"cycles": 25}, "starts": [start]});
    fs::write(directory.join("shot.json"), scenario.to_string()).unwrap();
    let [first, second] = [1, 2].map(|jobs| {
        let options = format!("--model team --episodes 1500 --jobs {jobs} -o {jobs}.json");
        run_kickchain(directory, &format!("reinforce shot.json {options}")).unwrap();
        read_weights(&directory.join(format!("{jobs}.json")))
    });
    assert_eq!(first, second);
    assert!(first["guard_goal"]["lateral"].as_f64().unwrap() < START_OFFSET - 0.1, "{first}");
}

#[test]
fn reinforce_refuses_a_model_without_the_policy_and_another_kind_of_output() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let run_reinforce = |options: &str| {
        run_kickchain(directory, &format!("reinforce {SCENARIO_DIRECTORY} --episodes 8 {options}"))
    };
    let error = run_reinforce("--model baseline -o policy.json").unwrap_err();
    assert!(error.contains("baseline weights no learned feature"), "{error}");
    fs::write(directory.join("rows.txt"), "1 qid:1 1:1\n").unwrap();
    assert!(run_reinforce("-o rows.txt").unwrap_err().contains("rows.txt"));
    run_reinforce("--untrained --against baseline -o policy.json").unwrap();
    let weight = read_weights(&directory.join("policy.json"))["cover"]["ball"].as_f64().unwrap();
    assert!(weight.abs() < 0.2, "{weight}");
}
