//! Signals and closed streams.

use std::io::{BufRead, BufReader};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::common::{build_command, read_stderr, run_kickchain};
use crate::support::{
    assert_contains, create_workspace, read_tree, spawn_kickchain, wait_for_exit, wait_until,
};

const SIGNALS: [Signal; 3] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL];

#[cfg(target_os = "linux")]
#[test]
fn signal_during_a_write_leaves_no_file() {
    for signal in SIGNALS {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let child = spawn_kickchain(&root, "collect --games 1000 --jobs 1 -o rows.txt");
        let descriptors = format!("/proc/{}/fd", child.id());
        let has_open_output = wait_until(|| {
            let mut entries = std::fs::read_dir(&descriptors).unwrap().flatten();
            entries.any(|entry| entry.path().read_link().is_ok_and(|it| it.parent() == Some(&root)))
        });
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert!(!wait_for_exit(child).status.success() && has_open_output);
        assert_eq!(root.read_dir().unwrap().count(), 0, "{signal}");
    }
}

#[test]
fn interrupted_tune_resumes_and_leaves_no_temporary_file() {
    let options = "--test-games 0 --against team --rule server::half_time=3 --minutes 0";
    for signal in SIGNALS {
        let workspace = create_workspace();
        let root = workspace.path();
        run_kickchain(root, &format!("tune tune --pairs 2 {options}")).unwrap();
        let before = read_tree(root);
        let mut child = spawn_kickchain(root, &format!("tune tune --pairs 100000 {options}"));
        let stderr = BufReader::new(child.stderr.as_mut().unwrap());
        assert!(stderr.lines().any(|line| line.unwrap().starts_with("round 3: 1 of")));
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert!(!wait_for_exit(child).status.success());
        assert!(read_tree(root) == before, "{signal}");
        let report = run_kickchain(root, &format!("tune tune --pairs 2 {options}")).unwrap();
        assert_contains(&report, "after 14 matches");
    }
}

#[test]
fn closed_stderr_causes_no_panic() {
    let workspace = create_workspace();
    let tune = "tune tune --pairs 2 --test-games 0 --minutes 0 --rule server::half_time=1";
    for (arguments, expected_code) in [(tune, 0), ("weights missing.json", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let arguments: Vec<_> = arguments.split(' ').collect();
        let output = build_command(workspace.path(), &arguments).stderr(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(expected_code), "{arguments:?}");
    }
}

#[test]
fn verbose_enables_debug_messages() {
    let workspace = create_workspace();
    for (flag, expected) in [("", false), (" --verbose", true)] {
        let child = spawn_kickchain(workspace.path(), &format!("tune team{flag}"));
        let stderr = read_stderr(&wait_for_exit(child));
        assert_eq!(stderr.contains("debug: team: locked by this process"), expected, "{stderr}");
    }
}
