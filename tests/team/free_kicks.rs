//! `kickchain freekick` and its files.

use std::fs;
use std::path::Path;

use kickchain::behavior::policy::SetPlayPolicy;
use kickchain::learn::free_kick::Scenario;
use serde_json::{Value, json};

use crate::common::{run_json, run_kickchain};

const SHORT_TRAINING: &str = "freekick train --episodes 2 --trials 2";

/// The fixtures named after a method were written by version e3bd93c.
fn read_fixture(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/team/fixtures").join(name);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The text of the fixture `name`, with the JSON text `value` at `pointer`.
fn edit_fixture(name: &str, pointer: &str, value: &str) -> String {
    let mut object = read_fixture(name);
    *object.pointer_mut(pointer).unwrap() = json!("PLACEHOLDER");
    object.to_string().replace("\"PLACEHOLDER\"", value)
}

#[test]
fn kicker_and_receiver_converge_and_saved_policy_evaluates_identically() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let trained = run_json(directory, "freekick train --experiment 2 --trials 300 --json -o run");
    let get_pass_rate = |key: &str| trained[key]["pass_rate"].as_f64().unwrap();
    assert!(get_pass_rate("after") > get_pass_rate("before") + 0.15, "{trained}");
    assert!(trained["cosine"].as_f64() > Some(0.8), "{trained}");
    let evaluated = run_json(
        directory,
        "freekick eval run/scenario.json --routine run/free-kick.json --trials 300 --jobs 1 --json",
    );
    assert_eq!(evaluated, trained);
    for name in ["weights", "rates", "reward", "policy"] {
        let svg = fs::read_to_string(directory.join(format!("run/{name}.svg"))).unwrap();
        assert!(svg.contains("</svg>"), "{name}");
    }
    assert!(run_kickchain(directory, "analyse run/episode.rcg").unwrap().contains("Attack"));
}

#[test]
fn version_1_files_round_trip() {
    for method in ["called", "silent", "match"] {
        let stored = read_fixture(&format!("{method}-scenario.json"));
        assert_eq!(json!(Scenario::parse_json(&stored.to_string()).unwrap()), stored);
        let stored = read_fixture(&format!("{method}-free-kick.json"));
        assert_eq!(json!(SetPlayPolicy::parse(&stored.to_string()).unwrap()), stored);
    }
}

#[test]
fn huge_rewards_are_rejected_before_any_output() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    fs::write(directory.join("huge.json"), read_fixture("huge-rewards.json").to_string()).unwrap();
    let error = run_kickchain(directory, "freekick train huge.json --trials 5 -o run").unwrap_err();
    assert!(error.contains("huge.json") && error.contains("rewards[0]: 1e308"), "{error}");
    assert!(!directory.join("run").exists());
}

#[test]
fn scenario_error_names_key() {
    for (pointer, value, expected) in [
        ("/version", "2", "scenario version 2"),
        ("/lineup/defenders", "40", "lineup.defenders: 40 is outside the range 0 to 10"),
        ("/ball_area/0/0", "-3", "ball_area[0][0]"),
        ("/ball_area/1/1", "1e300", "ball_area[1][1]"),
        ("/rewards/2", "-1e7", "rewards[2]"),
        ("/rewards/1", "1e999", "rewards[1]"),
        ("/episodes", "-1", "episodes"),
        ("/episodes", "20000000", "episodes"),
        ("/batch", "0", "batch"),
        ("/temperature", "1e-320", "temperature"),
        ("/temperature", "NaN", "temperature"),
        ("/learning_rate", "1e4", "learning_rate"),
        ("/first_weights/1", "1e308", "first_weights[1]"),
    ] {
        let text = edit_fixture("silent-scenario.json", pointer, value);
        let error = Scenario::parse_json(&text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn policy_error_names_key() {
    for (pointer, value, expected) in [
        ("/kicker/weights/3", "1e308", "kicker.weights[3]"),
        ("/receiver/weights/0", "null", "receiver.weights[0]"),
        ("/receiver/weights", "[1]", "receiver: weights"),
        ("/receiver/temperature", "-1", "receiver.temperature"),
        ("/heuristics/0", "\"luck\"", "heuristics"),
    ] {
        let text = edit_fixture("silent-free-kick.json", pointer, value);
        let error = SetPlayPolicy::parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn scenario_at_range_limits_trains_readable_policy() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    for (temperature, is_natural) in [(1e-6, false), (1e-6, true), (1e6, true)] {
        let mut scenario = read_fixture("silent-scenario.json");
        scenario["rewards"] = json!([-1e6, 1e6, 1e6]);
        scenario["first_weights"] = json!([0, 0]);
        scenario["learning_rate"] = json!(1e3);
        scenario["temperature"] = json!(temperature);
        scenario["natural_gradient"] = json!(is_natural);
        fs::write(directory.join("limits.json"), scenario.to_string()).unwrap();
        let report = run_json(directory, "freekick train limits.json --trials 2 --json -o run");
        assert!(report["cosine"].is_f64(), "{report}");
        SetPlayPolicy::parse(&report["routine"].to_string()).unwrap();
    }
}

#[test]
fn output_never_replaces_input_or_other_data() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let train = |options: &str| run_kickchain(directory, &format!("{SHORT_TRAINING} {options}"));
    train("-o run").unwrap();
    train("run/scenario.json -o run").unwrap();
    let read_results = || {
        ["free-kick.json", "scenario.json"]
            .map(|name| fs::read(directory.join("run").join(name)).unwrap())
    };
    let expected = read_results();
    for (arguments, refused_file) in [
        ("train --routine run/free-kick.json", "free-kick.json"),
        ("train --model run", "free-kick.json"),
        ("train run/scenario.json --defence chasers", "scenario.json"),
        ("eval", "free-kick.json"),
        ("eval --routine run/free-kick.json --defence chasers", "scenario.json"),
    ] {
        let command = format!("freekick {arguments} --trials 2 -o run");
        let error = run_kickchain(directory, &command).unwrap_err();
        assert!(error.contains(refused_file), "{command}: {error}");
        assert_eq!(read_results(), expected, "{command}");
    }
    let replay = "freekick eval run/scenario.json --routine run/free-kick.json --trials 2 --show 3";
    run_kickchain(directory, &format!("{replay} -o run")).unwrap();
    assert_eq!(read_results(), expected);

    for name in ["free-kick.json", "scenario.json", "episode.rcg", "policy.svg", "rates.svg"] {
        let other = tempfile::tempdir_in(directory).unwrap();
        fs::write(other.path().join(name), "my notes").unwrap();
        let error =
            train(&format!("-o {}", other.path().file_name().unwrap().display())).unwrap_err();
        assert!(error.contains(name), "{error}");
        assert_eq!(fs::read_to_string(other.path().join(name)).unwrap(), "my notes");
        assert_eq!(fs::read_dir(other.path()).unwrap().count(), 1);
    }
}
