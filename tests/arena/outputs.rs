//! The options and outputs of `play` and `arena`: nothing is overwritten or left unresumable.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use kickchain::files::FileLock;

use crate::common::{read_stderr, run_json, run_kickchain};
use crate::series::{run_arena, run_report};

fn read_files(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = directory.read_dir().unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files
        .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
        .collect()
}

/// Runs `kickchain` with a file size limit of 1 KiB, beyond which writes fail as on a full disk.
fn run_with_size_limit(directory: &Path, arguments: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_kickchain")]);
    command.current_dir(directory).output().unwrap()
}

#[test]
fn play_applies_rule_overrides() {
    let directory = tempfile::tempdir().unwrap();
    let result = run_json(directory.path(), "play server::half_time=5 --json");
    assert_eq!(result["cycles"], 100);
    for (option, cause) in [("server::port=7000", "not a rule"), ("server::half_time=0", "half")] {
        let message = run_kickchain(directory.path(), &format!("play {option}")).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn outputs_replace_neither_inputs_nor_other_files() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    run_kickchain(directory, "new-team team").unwrap();
    fs::copy(directory.join("team/model.json"), directory.join("m.json")).unwrap();
    fs::write(directory.join("notes"), "notes\n").unwrap();
    let read_all = || [read_files(directory), read_files(&directory.join("team"))];
    let original = read_all();
    for (command, cause) in [
        ("play --left m.json --log m.json", "overwrite the input"),
        ("play --right team --log team/model.json", "overwrite the input"),
        ("play --left team --log team/attack.json", "will not be overwritten"),
        ("play --log notes", "will not be overwritten"),
        ("play --log missing/a.rcg", "cannot write"),
        ("arena m.json default --results m.json", "overwrite the input"),
        ("arena default default --results notes", "will not be overwritten"),
        ("arena default default --results -", "regular file"),
        ("arena default default --results new --logs notes", "not a directory"),
        ("arena default default --results new --logs new", "overwrite the other"),
    ] {
        let message = run_kickchain(directory, command).unwrap_err();
        assert!(message.contains(cause), "{command}: {message}");
        assert!(read_all() == original, "{command}");
    }
    for _ in 0..2 {
        run_kickchain(directory, "play server::half_time=1 --log a.rcg").unwrap();
    }
}

#[test]
fn reused_log_directory_keeps_every_distinct_log() {
    let directory = tempfile::tempdir().unwrap();
    let play_series = |seed| {
        let arguments = format!("--games 1 --logs logs --seed {seed}");
        assert!(run_arena(directory.path(), ["baseline"; 2], &arguments).1.status.success());
        read_files(&directory.path().join("logs"))
    };
    let (first, second) = (play_series(1), play_series(2));
    assert!(second.keys().eq(["000000-2.rcg.gz", "000000.rcg.gz"]));
    assert!(second["000000.rcg.gz"] == first["000000.rcg.gz"]);
    assert!(play_series(2) == second);
}

#[test]
fn locked_results_file_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let _lock = FileLock::try_acquire(&directory.path().join("results")).unwrap();
    let (_, output) = run_arena(directory.path(), ["baseline"; 2], "--games 1 --results results");
    assert!(read_stderr(&output).contains("results: locked"), "{output:?}");
}

#[test]
fn write_failure_leaves_a_resumable_results_file() {
    let directory = tempfile::tempdir().unwrap();
    let command = "arena baseline baseline server::half_time=15 --games 2 --jobs 1";
    for (file, options, stored_count) in [("a", "", 1), ("b", "--logs logs", 0)] {
        let arguments = format!("{command} --results {file} {options}");
        let output = run_with_size_limit(directory.path(), &arguments);
        assert!(
            !output.status.success() && read_stderr(&output).contains("too large"),
            "{output:?}"
        );
        let text = fs::read_to_string(directory.path().join(file)).unwrap();
        assert_eq!(text.lines().count(), stored_count, "{text}");
        run_kickchain(directory.path(), arguments.trim_end()).unwrap();
        let (report, _) = run_report(directory.path(), file);
        assert_eq!((&report["games"], &report["invalid"]), (&2.into(), &0.into()));
    }
}

#[test]
fn changed_include_file_is_another_series() {
    let directory = tempfile::tempdir().unwrap();
    let play_series = |half_time| {
        let rules = format!("server::half_time = {half_time}\n");
        fs::write(directory.path().join("rules.conf"), rules).unwrap();
        let command = "arena baseline baseline include=rules.conf --games 1 --results results";
        run_kickchain(directory.path(), command)
    };
    play_series(1).unwrap();
    assert!(play_series(2).unwrap_err().contains("another series"));
}
