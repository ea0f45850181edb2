//! The commands, run as processes.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::common::build_command;
use crate::support::*;

fn create_command(directory: &TestDirectory, arguments: &str) -> Command {
    build_command(directory.0.path(), &arguments.split(' ').collect::<Vec<_>>())
}

fn create_trained_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("data", CHAINS);
    let report = directory.run_command("train data -o model --features paper").unwrap();
    assert!(report.contains("converged") && report.contains("ball_to_goal"), "{report}");
    directory
}

#[test]
fn export_and_import_preserve_scores() {
    let directory = create_trained_directory();
    let scores = directory.run_command("predict model data").unwrap();
    assert_eq!(scores.lines().count(), 8);
    directory.run_command("export model -o svm --svmlight-version V6.02").unwrap();
    assert!(directory.read_text("svm").starts_with("SVM-light Version V6.02\n"));
    directory.run_command("import svm -o back --features paper").unwrap();
    assert_eq!(directory.run_command("predict svm data").unwrap(), scores);
    assert_eq!(directory.run_command("predict back data").unwrap(), scores);
    assert!(directory.run_command("weights back").unwrap().contains("player_y"));
}

#[test]
fn eval_prints_json() {
    let directory = create_trained_directory();
    directory.write_file("svm", TWO_VECTORS);
    let text = directory.run_command("eval svm data --json -k 1").unwrap();
    let metrics: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&metrics["pair_accuracy"], &metrics["ndcg"]), (&1.0.into(), &1.0.into()));
    assert_eq!(metrics["pairs"], 12);
}

#[test]
fn gzip_on_standard_input_trains_a_model_on_standard_output() {
    let directory = create_trained_directory();
    directory.run_command("export data -o data.gz").unwrap();
    let mut train = create_command(&directory, "train - -o - --features paper");
    assert_eq!(
        train.stdin(File::open(directory.get_path("data.gz")).unwrap()).output().unwrap().stdout,
        directory.read_text("model").as_bytes()
    );
    let compressed = std::fs::read(directory.get_path("data.gz")).unwrap();
    directory.write_file("cut.gz", &compressed[..compressed.len() - 10]);
    assert!(
        directory
            .run_command("train cut.gz -o model")
            .unwrap_err()
            .contains("cut.gz: the compressed file is cut off")
    );
}

#[test]
fn failed_training_leaves_files_unchanged() {
    let directory = create_trained_directory();
    let model = directory.read_text("model");
    directory.write_file("bad", CHAINS.replace("6.5", "nan"));
    assert!(directory.run_command("train data bad -o model").unwrap_err().contains("bad: line 3"));
    assert!(directory.run_command("train data -o ./data").unwrap_err().contains("overwrite"));
    assert_eq!(
        (directory.read_text("model"), directory.read_text("data")),
        (model, CHAINS.to_owned())
    );
}

#[test]
fn tuning_trains_with_the_chosen_c() {
    let directory = create_trained_directory();
    let report = directory.run_command("train data -o model --tune").unwrap();
    let chosen = report.lines().find(|line| line.ends_with("chosen")).unwrap();
    let c = chosen.split_whitespace().next().unwrap();
    assert!(report.contains(&format!("with C = {c}")), "{report}");
}

#[test]
fn closed_stdout_pipe_is_not_an_error() {
    let directory = create_trained_directory();
    directory.write_file("many", CHAINS.repeat(5_000));
    for line in ["predict model many", "export many -o -"] {
        let mut child = create_command(&directory, line).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert!(child.wait().unwrap().success(), "{line}");
    }
}

#[test]
fn built_in_names_and_team_directories_are_models() {
    let directory = create_trained_directory();
    directory.run_command("new-team team --model baseline").unwrap();
    let rows = "1 qid:1 1:5 2:3\n0 qid:1 1:50 2:3\n";
    directory.write_file("rows", rows);
    for command in ["weights M", "predict M rows", "eval M rows", "export M -o -"] {
        let run_with = |model| directory.run_command(&command.replace('M', model)).unwrap();
        assert_eq!(run_with("baseline"), run_with("team/model.json"), "{command}");
        assert_eq!(run_with("baseline"), run_with("team"), "{command}");
    }
    let baseline_weights = directory.run_command("weights baseline").unwrap();
    assert_ne!(directory.run_command("weights default").unwrap(), baseline_weights);
    assert!(directory.run_command("weights crafty").unwrap_err().contains("crafty: no such file"));
}

#[test]
fn data_directory_is_equivalent_to_its_data_files() {
    let directory = create_trained_directory();
    std::fs::create_dir(directory.get_path("set")).unwrap();
    for name in ["set/a.txt", "set/b.txt"] {
        directory.write_file(name, CHAINS);
    }
    directory.write_file("set/README.md", "# Notes\nTwo files.\n");
    for command in ["predict model D", "eval model D", "export D -o -"] {
        let run_with = |data| directory.run_command(&command.replace('D', data)).unwrap();
        assert_eq!(run_with("set"), run_with("set/a.txt set/b.txt"), "{command}");
    }
    directory.write_file("set/model.json", directory.read_text("model"));
    let message = directory.run_command("export set -o -").unwrap_err();
    assert!(message.contains("both a model and data"), "{message}");
}

#[test]
fn export_and_import_replace_only_earlier_outputs() {
    let directory = create_trained_directory();
    directory.write_file("svm", TWO_VECTORS);
    directory.write_file("other_data", CHAINS);
    directory.write_file("labels", format!("# viewer: {{\"version\":1}}\n{CHAINS}"));
    std::fs::hard_link(directory.get_path("data"), directory.get_path("link")).unwrap();
    for (command, output) in [
        ("export data", "data"),
        ("export data", "link"),
        ("export data", "other_data"),
        ("export data", "labels"),
        ("export data", "model"),
        ("export model", "model"),
        ("export model", "data"),
        ("export svm", "svm"),
        ("import svm", "svm"),
        ("import svm", "data"),
        ("import model", "model"),
    ] {
        let original = directory.read_text(output);
        let message = directory.run_command(&format!("{command} -o {output}")).unwrap_err();
        assert!(message.contains("overwrit"), "{message}");
        assert_eq!(directory.read_text(output), original);
    }
    for command in ["export data -o merged", "export model -o svm", "import svm -o imported"] {
        directory.run_command(command).unwrap();
        directory.run_command(command).unwrap();
    }
}
