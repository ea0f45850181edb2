//! Imitation labels from lists of logs.

use kickchain::learn::{Agreement, Imitator};

use crate::common::{load_default_team, run_json, run_kickchain};
use crate::support::get_fixture_path;

const AMBER_LOG: &str = "logs/amber-cobalt.rcg";
const FERN_LOG: &str = "logs/fern-slate.rcg";

/// Returns the numbers of queries and of observed actions.
fn count_queries(names: &[&str], team_name: Option<&str>) -> Result<(usize, u32), String> {
    let logs: Vec<_> = names.iter().map(|name| get_fixture_path(name)).collect();
    let planner = &load_default_team().planner;
    let mut imitator =
        Imitator { planner, candidates: 30, team_name, agreement: Agreement::default() };
    let counts = imitator.read_logs(&logs).map(|log| log.map(|(_, queries)| queries.len()));
    let query_count = counts.sum::<Result<usize, _>>().map_err(|error| error.to_string())?;
    Ok((query_count, imitator.agreement.actions))
}

#[test]
fn logs_without_the_team_or_without_play_are_skipped() {
    assert_eq!(count_queries(&[FERN_LOG, "unplayed.rcg", AMBER_LOG], Some("Amber")), Ok((1, 2)));
}

#[test]
fn action_without_a_candidate_is_counted() {
    let (query_count, action_count) = count_queries(&[AMBER_LOG, FERN_LOG], None).unwrap();
    let actual = count_queries(&[AMBER_LOG, FERN_LOG, "far-shot.rcg"], None);
    assert_eq!(actual, Ok((query_count, action_count + 1)));
}

#[test]
fn error_names_the_cause_if_no_query_remains() {
    for (log, team_name, cause) in [
        (AMBER_LOG, Some("Nobody"), "a team named \"Nobody\""),
        ("unplayed.rcg", None, "no pass, dribble or shot"),
        ("far-shot.rcg", None, "has a candidate"),
        ("absent.rcg", None, "absent.rcg"),
    ] {
        let error = count_queries(&[log], team_name).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn model_trained_on_a_log_predicts_its_team_better_than_the_baseline() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "play --seed 1 --log training.rcg").unwrap();
    run_kickchain(directory, "play --seed 2 --log test.rcg").unwrap();
    run_kickchain(directory, "collect training.rcg -o rows.txt").unwrap();
    run_kickchain(directory, "train rows.txt -o imitator.json").unwrap();
    let count_top1_matches = |model: &str| {
        let arguments = format!("collect test.rcg --model {model} -o unused.txt --json");
        run_json(directory, &arguments)["agreement"]["foreseen"].as_u64().unwrap()
    };
    assert!(count_top1_matches("imitator.json") > count_top1_matches("baseline"));
}
