//! Helpers for this test crate.

use std::path::{Path, PathBuf};

use crate::common::{build_command, read_stderr};

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs/fixtures").join(name)
}

/// Runs `kickchain`, which must succeed, and returns its stdout and stderr.
pub fn capture_output(directory: &Path, arguments: &[&str]) -> (String, String) {
    let output = build_command(directory, arguments).output().unwrap();
    let stderr = read_stderr(&output);
    assert!(output.status.success(), "{stderr}");
    (String::from_utf8(output.stdout).unwrap(), stderr)
}
