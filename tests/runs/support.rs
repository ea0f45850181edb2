use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::build_command;

/// Bounds a test that would otherwise hang.
const TIMEOUT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Creates a temporary copy of `fixtures/`: the directories `team`, `improve` and `tune`.
pub fn create_workspace() -> TempDir {
    let workspace = tempfile::tempdir().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runs/fixtures");
    for (name, content) in read_tree(&fixtures) {
        let path = workspace.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    workspace
}

/// Reads every file below `root`, by relative path.
pub fn read_tree(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut directories) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(directory) = directories.pop() {
        for entry in directory.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                directories.push(path);
            } else {
                files.insert(path.strip_prefix(root).unwrap().into(), fs::read(&path).unwrap());
            }
        }
    }
    files
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

pub fn edit_json(path: &Path, edit: impl FnOnce(&mut Value)) {
    let mut value = read_json(path);
    edit(&mut value);
    fs::write(path, value.to_string()).unwrap();
}

/// Starts `kickchain` with space-separated `arguments`, and with piped output.
pub fn spawn_kickchain(directory: &Path, arguments: &str) -> Child {
    let arguments: Vec<_> = arguments.split(' ').collect();
    let mut command = build_command(directory, &arguments);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Polls `condition`. Returns whether it held before the timeout.
pub fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

/// Waits for `child`, and kills it at the timeout.
pub fn wait_for_exit(mut child: Child) -> Output {
    if !wait_until(|| child.try_wait().unwrap().is_some()) {
        child.kill().unwrap();
    }
    child.wait_with_output().unwrap()
}

/// Runs `kickchain` so that a write past `block_count` blocks of 512 bytes fails, as on a full disk.
pub fn run_with_file_size_limit(directory: &Path, block_count: u32, arguments: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit -f {block_count}; exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_kickchain")]);
    command.current_dir(directory).env("RCSS_CONF_DIR", directory).output().unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in: {text}");
}
