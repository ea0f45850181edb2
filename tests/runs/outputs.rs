//! No command replaces one of its inputs, or a file that contains another kind of data.

use std::fs;
use std::net::UdpSocket;
use std::path::Path;

use tempfile::TempDir;

use crate::common::{build_command, read_stderr, run_kickchain};
use crate::support::{
    assert_contains, create_workspace, read_tree, spawn_kickchain, wait_for_exit,
};

const NOTES: &str = "notes.txt";
const LOG: &str = "match.rcg.gz";
const DATA: &str = "data.txt";
const MODEL: &str = "model.json";
const SVMLIGHT_MODEL: &str = "svm.dat";
const LABELS: &str = "labels.txt";
const EXISTING_FILES: [&str; 6] = [NOTES, LOG, DATA, MODEL, SVMLIGHT_MODEL, LABELS];

/// A command line that writes the file `{output}`.
struct FileOutput {
    command: &'static str,
    /// Those of [`EXISTING_FILES`] that it may replace: the same kind, and not an input.
    replaceable: &'static [&'static str],
}

const fn define_output(command: &'static str, replaceable: &'static [&'static str]) -> FileOutput {
    FileOutput { command, replaceable }
}

/// Commands appear both with and without an input of the kind that they write.
const FILE_OUTPUTS: &[FileOutput] = &[
    define_output("play --left team --right team --log {output}", &[LOG]),
    define_output("play --left model.json --log {output}", &[LOG]),
    define_output("collect --model team --games 1 -o {output}", &[]),
    define_output("collect match.rcg.gz -o {output}", &[]),
    define_output("prospect --model model.json --games 1 -o {output}", &[]),
    define_output("train data.txt -o {output}", &[MODEL]),
    define_output("import svm.dat -o {output}", &[MODEL]),
    define_output("import model.json -o {output}", &[]),
    define_output("export data.txt -o {output}", &[]),
    define_output("export model.json -o {output}", &[SVMLIGHT_MODEL]),
    define_output("export svm.dat -o {output}", &[]),
    define_output("picture match.rcg.gz --cycle 5 -o {output}", &[]),
    define_output("arena team team server::half_time=1 --games 2 --results {output}", &[]),
    define_output("recompute labels.txt -o {output}", &[LABELS]),
    define_output("view match.rcg.gz --port 0 --labels {output}", &[LABELS]),
    define_output("view match.rcg.gz --port 0 --model model.json -o {output}", &[]),
    define_output("team --host 127.0.0.1 --port {port} --model model.json --record {output}", &[]),
];

/// Command lines that write into the directory `output`, each with a file that it writes there.
const DIRECTORY_OUTPUTS: &[(&str, &str)] = &[
    ("new-team output", "settings.json"),
    ("improve output --minutes 0 --games 1 --test-games 1", "start.json"),
    ("tune output --minutes 0 --pairs 2 --test-games 0", "model.json"),
    ("freekick train --episodes 2 --trials 2 -o output", "free-kick.json"),
    ("freekick eval --routine default --experiment match --trials 2 -o output", "scenario.json"),
    ("collect --model team --games 1 -o rows.txt --keep-logs output", "seed-1000000.rcg.gz"),
];

fn create_existing_files() -> TempDir {
    let workspace = create_workspace();
    let root = workspace.path();
    let labels = "# viewer: {\"format\":\"kickchain-labels\",\"version\":1}\n# labels: person\n";
    for (name, content) in
        [(NOTES, "my notes\n"), (DATA, "1 qid:1 1:2\n0 qid:1 1:1\n"), (LABELS, labels)]
    {
        fs::write(root.join(name), content).unwrap();
    }
    fs::copy(root.join("team/model.json"), root.join(MODEL)).unwrap();
    run_kickchain(root, "export model.json -o svm.dat").unwrap();
    run_kickchain(root, "arena team team server::half_time=3 --games 1 --logs logs").unwrap();
    fs::copy(root.join("logs/000000.rcg.gz"), root.join(LOG)).unwrap();
    workspace
}

/// Asserts that `command` fails, names `path`, and changes no file.
fn assert_refused(root: &Path, command: &str, path: &str) {
    let before = read_tree(root);
    let output = wait_for_exit(spawn_kickchain(root, command));
    let stderr = read_stderr(&output);
    assert_eq!(output.status.code(), Some(1), "{command}: {stderr}");
    assert!(stderr.starts_with("error: ") && stderr.contains(path), "{command}: {stderr}");
    assert!(read_tree(root) == before, "{command} changed a file");
}

#[test]
fn input_or_other_kind_is_never_replaced() {
    let workspace = create_existing_files();
    let root = workspace.path();
    // A stand-in for the server of `team`, which must fail before it connects.
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port().to_string();
    for FileOutput { command, replaceable } in FILE_OUTPUTS {
        let command = command.replace("{port}", &port);
        let protected = EXISTING_FILES.into_iter().filter(|name| !replaceable.contains(name));
        for name in protected.chain(["team", "missing/output"]) {
            assert_refused(root, &command.replace("{output}", name), name);
        }
    }
}

#[test]
fn other_kind_in_an_output_directory_is_never_replaced() {
    for (command, name) in DIRECTORY_OUTPUTS {
        let workspace = create_workspace();
        let root = workspace.path();
        fs::create_dir(root.join("output")).unwrap();
        fs::write(root.join("output").join(name), "my notes\n").unwrap();
        assert_refused(root, command, "output");
    }
}

#[test]
fn arena_keeps_existing_files_in_its_log_directory() {
    let workspace = create_existing_files();
    let root = workspace.path();
    run_kickchain(root, "arena team team server::half_time=2 --games 1 --logs logs").unwrap();
    assert!(
        fs::read(root.join("logs/000000.rcg.gz")).unwrap() == fs::read(root.join(LOG)).unwrap()
    );
}

#[test]
fn input_is_recognised_through_links_and_standard_input() {
    let workspace = create_existing_files();
    let root = workspace.path();
    fs::hard_link(root.join(DATA), root.join("hard")).unwrap();
    std::os::unix::fs::symlink(DATA, root.join("symbolic")).unwrap();
    for name in ["hard", "symbolic", "team/../data.txt"] {
        assert_refused(root, &format!("export data.txt -o {name}"), name);
    }
    let mut command = build_command(root, &["export", "-", "-o", DATA]);
    let output = command.stdin(fs::File::open(root.join(DATA)).unwrap()).output().unwrap();
    assert_contains(&read_stderr(&output), "would overwrite the input -");
}

#[test]
fn earlier_output_of_the_same_command_is_replaced() {
    let workspace = create_existing_files();
    let root = workspace.path();
    for command in [
        "train data.txt -o trained.json",
        "import svm.dat -o imported.json",
        "export data.txt -o exported.txt.gz",
        "export model.json -o exported.dat",
        "picture match.rcg.gz --cycle 5 -o picture.svg",
        "recompute labels.txt -o recomputed.txt",
        "collect --model team --games 1 --labels none --sampling 0.005 -o rows.txt.gz",
        "freekick train --episodes 2 --trials 2 -o free-kick",
    ] {
        for _ in 0..2 {
            run_kickchain(root, command).unwrap();
        }
    }
}
