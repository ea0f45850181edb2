//! Series on the embedded simulator and on `serve`.

use std::fs;
use std::path::Path;
use std::process::Output;

use kickchain::analysis::TeamStatistics;
use kickchain::arena::results::{Fixture, Outcomes};
use kickchain::arena::series::{Series, Shard, Stop};
use kickchain::arena::summary::{SequentialTest, Verdict};
use kickchain::protocol::log::RcgReader;
use serde_json::Value;

use crate::common::{build_command, read_stderr};

pub fn run_arena(directory: &Path, teams: [&str; 2], arguments: &str) -> (Value, Output) {
    let mut command = build_command(directory, &["arena", "--json"]);
    let output = command.args(teams).arg("server::half_time=15").args(arguments.split(' '));
    let output = output.output().unwrap();
    (serde_json::from_slice(&output.stdout).unwrap_or_default(), output)
}

pub fn run_report(directory: &Path, file: &str) -> (Value, Output) {
    let output = build_command(directory, &["report", "--json", file]).output().unwrap();
    (serde_json::from_slice(&output.stdout).unwrap_or_default(), output)
}

fn read_sorted_lines(path: &Path) -> Vec<String> {
    let mut lines: Vec<_> = fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn series_is_independent_of_jobs_shards_and_interruptions() {
    let directory = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        run_arena(directory.path(), ["default", "baseline"], &format!("--games 6 {arguments}"))
    };
    let file = |name| directory.path().join(name);
    let (serial, _) = run("--jobs 1 --results serial");
    let lines = read_sorted_lines(&file("serial"));
    assert_eq!((&serial["games"], lines.len()), (&6.into(), 6));
    assert!(lines[0].contains("\"side\":\"left\"") && lines[1].contains("\"side\":\"right\""));
    assert_ne!(run("--seed 2").0, serial);

    assert_eq!(run("--jobs 4 --results parallel").0, serial);
    assert_eq!(read_sorted_lines(&file("parallel")), lines);

    run("--shard 1/2 --results shards");
    assert_eq!(read_sorted_lines(&file("shards")), lines[2..4]);
    run("--shard 0/2 --results shards");
    assert_eq!(read_sorted_lines(&file("shards")), lines);

    fs::write(file("cut"), format!("{}\n{}\n{}", lines[0], lines[3], &lines[1][..90])).unwrap();
    let before = fs::read(file("cut")).unwrap();
    assert_eq!(run_report(directory.path(), "cut").0["games"], 2);
    assert_eq!(fs::read(file("cut")).unwrap(), before);
    assert_eq!(run("--results cut").0, serial);
    assert_eq!(read_sorted_lines(&file("cut")), lines);
    assert_eq!(run_report(directory.path(), "cut").0, serial);

    fs::write(file("unterminated"), &lines[0]).unwrap();
    assert_eq!(run("--results unterminated").0, serial);
    assert_eq!(read_sorted_lines(&file("unterminated")), lines);

    let (_, other) = run("--seed 2 --results serial");
    assert!(read_stderr(&other).contains("serial:1: a result of another series"));
    fs::write(file("notes"), "{\"mine\": ").unwrap();
    assert!(read_stderr(&run("--results notes").1).contains("notes: the file contains other data"));
    assert_eq!(read_sorted_lines(&file("notes")), ["{\"mine\": "]);
}

#[test]
fn series_with_changed_teams_is_reported_but_not_extended() {
    // Both are what an earlier build wrote for the `arena` command below.
    let lines = include_str!("fixtures/series-version-1.jsonl");
    let printed: Value = serde_json::from_str(include_str!("fixtures/series-report.json")).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(directory.path().join(name), text).unwrap();
    write("old", lines);
    let arguments = "server::half_time=100 --games 4 --results old".split(' ');
    let mut command = build_command(directory.path(), &["arena", "default", "baseline"]);
    assert!(read_stderr(&command.args(arguments).output().unwrap()).contains("`kickchain report`"));
    let mut report = run_report(directory.path(), "old").0;
    // The stored interval is Student's, [-0.55, 1.05], which is too narrow for four matches.
    let [low, high] = [0, 1].map(|index| report["interval"][index].as_f64().unwrap());
    assert!((low + 0.968).abs() < 0.001 && (high - 1.468).abs() < 0.001, "{low} {high}");
    report["interval"] = printed["interval"].clone();
    assert_eq!(report, printed);

    write("mixed", &format!("{lines}{}", lines.replace("baseline", "crafted")));
    write("empty", "");
    for (file, cause) in [("mixed", "mixed:5: a result of another"), ("empty", "holds no match")] {
        let (_, output) = run_report(directory.path(), file);
        assert!(!output.status.success() && read_stderr(&output).contains(cause), "{file}");
    }
}

#[test]
fn sequential_stop_is_independent_of_jobs_and_panic_invalidates_one_match() {
    let play = |fixture: Fixture| {
        assert_ne!(fixture.game, 4, "this match panics on purpose");
        let scoring = |goals| TeamStatistics { goals, ..TeamStatistics::default() };
        Ok(fixture.order_by_side([scoring(fixture.game * 7 % 5), scoring(1)]))
    };
    let [serial, parallel] = [1, 5].map(|job_count| {
        let test = Some(SequentialTest { margin: 0.2 });
        let series = Series { game_count: 1000, seed: 1, job_count, shard: Shard::WHOLE, test };
        series
            .play_matches(Outcomes::new(), &Stop::default(), play, |_, _, _| Ok::<_, ()>(()))
            .unwrap()
    });
    assert_eq!((serial.verdict, serial.summary.count_invalid_games()), (Some(Verdict::Better), 1));
    assert!(serial.completed_count < 100);
    assert_eq!(
        (serial.completed_count, serial.summary.wins),
        (parallel.completed_count, parallel.summary.wins)
    );
}

#[test]
fn external_team_plays_on_serve() {
    let directory = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(
        env!("CARGO_BIN_EXE_kickchain"),
        directory.path().join("their team"),
    )
    .unwrap();
    let external_team = "cmd:'./their team' team --port $PORT --name External";
    let (report, output) =
        run_arena(directory.path(), ["default", external_team], "--games 2 --logs kept");
    assert_eq!(
        (&report["games"], &report["invalid"]),
        (&2.into(), &0.into()),
        "{}",
        read_stderr(&output)
    );
    assert!(report["statistics"]["passes"][1].as_f64().unwrap() > 0.0);
    for (game, names) in [("000000", ["First", "External"]), ("000001", ["External", "First"])] {
        let log = directory.path().join("kept").join(game).join("match.rcg");
        assert_eq!(RcgReader::open(&log).unwrap().get_team_names(), &names);
    }
    let read_first_log = || fs::read(directory.path().join("kept/000000/match.rcg")).unwrap();
    let original = read_first_log();
    run_arena(directory.path(), ["cmd:exit 1", "default"], "--games 1 --logs kept");
    assert!(
        read_first_log() == original && directory.path().join("kept/000000-2/left.out").exists()
    );
}

#[test]
fn failed_match_is_invalid_with_its_cause() {
    let directory = tempfile::tempdir().unwrap();
    for (team, arguments, cause) in [
        ("cmd:echo no licence; exit 3", "--games 1", "the left team's command failed: no licence"),
        ("cmd:sleep 600", "--games 1 --time-limit 1", "the match took over 1 s"),
    ] {
        let (report, output) = run_arena(directory.path(), [team, "default"], arguments);
        assert_eq!(report["invalid_causes"][cause], 1, "{report}");
        assert!(!output.status.success());
    }
}

#[test]
fn rcssserver_is_refused_where_it_cannot_be_isolated() {
    let directory = tempfile::tempdir().unwrap();
    let arguments = ["arena", "default", "default", "--server", "rcssserver"];
    let output =
        build_command(directory.path(), &arguments).env("PATH", directory.path()).output().unwrap();
    assert!(!output.status.success() && read_stderr(&output).contains("--no-isolation"));
}

#[test]
fn version_1_results_file_resumes() {
    let stored = include_str!("fixtures/resumable-version-1.jsonl");
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("results");
    fs::write(&path, stored).unwrap();
    let (report, output) =
        run_arena(directory.path(), ["crafted", "baseline"], "--games 3 --results results");
    assert_eq!(report["games"], 3, "{}", read_stderr(&output));
    let text = fs::read_to_string(path).unwrap();
    assert_eq!(text.strip_prefix(stored).unwrap().lines().count(), 1);
}

#[test]
fn report_keeps_the_wider_interval_of_a_sequential_series() {
    let directory = tempfile::tempdir().unwrap();
    let stored = include_str!("fixtures/series-version-1.jsonl");
    let get_upper_limit = |text: &str| {
        fs::write(directory.path().join("stored"), text).unwrap();
        run_report(directory.path(), "stored").0["interval"][1].as_f64().unwrap()
    };
    let sequential = stored.replace("]}}", "]},\"sequential\":true}");
    assert!(get_upper_limit(&sequential) > get_upper_limit(stored));
    run_arena(directory.path(), ["baseline"; 2], "--games 1 --sequential 1 --results new");
    let line = fs::read_to_string(directory.path().join("new")).unwrap();
    assert!(line.ends_with("]},\"sequential\":true}\n"), "{line}");
}
