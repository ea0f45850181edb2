//! Helpers that several test crates share.
#![allow(dead_code, reason = "each test crate uses a subset")]

use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::rules::ServerParams;
use kickchain::team::{Playbook, loader};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// A `kickchain` command that runs in `directory` and ignores the user's server configuration.
pub fn build_command(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kickchain"));
    command.args(arguments).current_dir(directory).env("RCSS_CONF_DIR", directory);
    command
}

/// Runs `kickchain` with space-separated `arguments`. Returns stdout, or stderr if it fails.
pub fn run_kickchain(directory: &Path, arguments: &str) -> Result<String, String> {
    let arguments: Vec<_> = arguments.split(' ').collect();
    let output = build_command(directory, &arguments).output().unwrap();
    if output.status.success() {
        Ok(String::from_utf8(output.stdout).unwrap())
    } else {
        Err(read_stderr(&output))
    }
}

/// Runs `kickchain`, which must succeed, and parses its stdout.
pub fn run_json(directory: &Path, arguments: &str) -> Value {
    serde_json::from_str(&run_kickchain(directory, arguments).unwrap()).unwrap()
}

pub fn read_stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub fn seeded_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn load_default_team() -> Arc<Playbook> {
    loader::load_playbook("default").unwrap()
}

/// A match of 600 cycles between two baseline teams.
pub fn create_short_match() -> Match {
    let playbook = loader::load_playbook("baseline").unwrap();
    Match::new([playbook.clone(), playbook], ServerParams { half_time: 30, ..normal_time() }, 3)
}
