//! `kickchain fit`.

use std::fs;

use serde_json::Value;

use crate::common::{run_json, run_kickchain};

fn get_figure(report: &Value, stage: &str, pointer: &str) -> f64 {
    report[stage].pointer(pointer).unwrap().as_f64().unwrap()
}

#[test]
fn shipped_predictors_beat_the_fixed_formulas_on_fresh_matches_at_any_thread_count() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let [report, _] = [1, 2].map(|jobs| {
        fs::create_dir(directory.join(jobs.to_string())).unwrap();
        let options = format!("--games 2 --seed 77 --jobs {jobs} --json");
        run_json(directory, &format!("fit {options} --against baseline -o {jobs}/predictors.json"))
    });
    let [first, second] =
        [1, 2].map(|jobs| fs::read(directory.join(format!("{jobs}/predictors.json"))));
    assert!(first.unwrap() == second.unwrap());
    let get_before = |pointer| get_figure(&report, "before", pointer);
    assert!(get_before("/position_errors/0") < 0.7 * get_before("/static_position_errors/0"));
    assert!(get_before("/position_errors/1") < 0.7 * get_before("/static_position_errors/1"));
    assert!(get_before("/success_log_loss") < get_before("/formula_log_loss"));
    // A directory that holds only predictors is a team.
    run_kickchain(directory, "play --left 1 server::half_time=10").unwrap();
}

#[test]
fn untrained_networks_learn_from_logs_of_one_team() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "arena crafted baseline --games 3 --logs logs").unwrap();
    let report = run_json(directory, "fit logs --untrained --json -o predictors.json");
    assert_eq!(
        (&report["training_match_count"], &report["held_out_match_count"]),
        (&2.into(), &1.into())
    );
    for pointer in ["/position_errors/1", "/success_log_loss"] {
        assert!(get_figure(&report, "after", pointer) < get_figure(&report, "before", pointer));
    }

    let saved = fs::read(directory.join("predictors.json")).unwrap();
    let error = run_kickchain(directory, "fit logs --team Nobody -o predictors.json").unwrap_err();
    assert!(error.contains("Nobody") && error.contains("at least 2"), "{error}");
    assert!(fs::read(directory.join("predictors.json")).unwrap() == saved);
    fs::write(directory.join("notes.txt"), "1 qid:1 1:1\n").unwrap();
    assert!(run_kickchain(directory, "fit logs -o notes.txt").unwrap_err().contains("notes.txt"));
}
