//! Replays of short matches that scripted clients played on rcssserver 19.0.0.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

fn get_recording_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sim/recordings").join(name)
}

fn run_verify(files: &[PathBuf], percepts: Option<PathBuf>) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kickchain"));
    command.args(["verify", "--json"]).args(files);
    if let Some(path) = percepts {
        command.arg("--percepts").arg(path);
    }
    command.output().unwrap()
}

fn parse_report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

fn assert_made_calls(report: &Value, kinds: &str) {
    assert_eq!(report["calls"]["agreed"], report["calls"]["checked"]);
    for kind in kinds.split(' ') {
        assert!(report["calls_by_kind"][kind]["agreed"].as_u64() > Some(0), "no {kind}");
    }
}

#[test]
fn a_noisy_match_and_its_sensor_text_agree() {
    let logs = ["noisy.rcg.gz", "noisy.rcl.gz"].map(get_recording_path);
    let output = run_verify(&logs, Some(get_recording_path("noisy.percepts.gz")));
    let report = parse_report(&output);
    assert!(output.status.success(), "{}", report["disagreements"]);
    assert_made_calls(
        &report,
        "back_pass corner_kick foul_charge free_kick_fault goal goal_kick kick_in yellow_card",
    );
    assert!(report["message_parts"]["agreed"].as_u64() > Some(5000));
    for noise in ["turns by a two-legged dash", "Gaussian sight of flags"] {
        assert!(report["noise"][noise]["samples"][0].as_u64() > Some(100), "{noise}");
    }
}

#[test]
fn without_noise_extra_time_and_a_shoot_out_agree_to_a_millimetre() {
    let report =
        parse_report(&run_verify(&["exact.rcg.gz", "exact.rcl.gz"].map(get_recording_path), None));
    assert_eq!(report["disagreements"], serde_json::json!([]));
    assert!(report["largest_position_error"].as_f64().unwrap() < 0.001);
    assert_made_calls(&report, "time_extended penalty_miss penalty_score penalty_winner");
}

/// The checks that `verify` fails after a parameter in the noisy match's log is replaced.
fn verify_with_changed_parameter(true_setting: &str, false_setting: &str) -> String {
    let mut text = String::new();
    kickchain::files::open_text(&get_recording_path("noisy.rcg.gz"))
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    // The first few hundred frames are enough.
    let start: Vec<_> = text.lines().take(400).collect();
    let modified = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&modified, start.join("\n").replace(true_setting, false_setting)).unwrap();
    let output = run_verify(&[modified.path().into(), get_recording_path("noisy.rcl.gz")], None);
    assert!(!output.status.success());
    parse_report(&output)["shortfalls"].to_string()
}

#[test]
fn changed_physics_parameters_fail_verification() {
    assert!(
        verify_with_changed_parameter("(ball_decay 0.94)", "(ball_decay 0.93)")
            .contains("object steps")
    );
    assert!(
        verify_with_changed_parameter("(player_rand 0.1)", "(player_rand 0.13)")
            .contains("player movement")
    );
}

#[test]
fn logs_in_the_wrong_order_are_refused_by_name() {
    let output = run_verify(&["noisy.rcl.gz", "noisy.rcg.gz"].map(get_recording_path), None);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains("noisy.rcl.gz:1: not an rcg"),
        "{message}"
    );
}
