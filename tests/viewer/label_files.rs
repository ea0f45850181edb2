//! The label file format, `recompute`, and the output checks of `view`.

use std::fs;

use kickchain::planner::{FeatureRegistry, FeatureSet};
use kickchain::rank::{self, Purpose};
use kickchain::team::loader;

use crate::common::run_kickchain;
use crate::support::{
    LABEL_FILE, Viewer, assert_fails, get_fixture_path, load_labels, read_fixture, read_label_text,
};

/// Two labels of the match in `match.rcg.gz`, with the beliefs of `record-version-1.jsonl.gz`.
const FIXTURE: &str = "labels-version-1.txt.gz";

fn create_directory_with_labels(text: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(LABEL_FILE), text).unwrap();
    directory
}

#[test]
fn version_1_labels_open_whole_and_match_their_decisions() {
    let directory = create_directory_with_labels(&read_fixture(FIXTURE));
    let labels = load_labels(directory.path());
    let grades: Vec<_> = labels[0].chains.iter().map(|chain| chain.grade).collect();
    assert_eq!(grades, [2.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!((labels[0].cycle, labels[0].comment.as_str()), (22, "keep it wide"));
    assert_eq!(labels[1].describe_picks(), ["dribble ↗ 2 m, pass to 4, pass to 9"]);

    let rewritten =
        run_kickchain(directory.path(), &format!("recompute {LABEL_FILE} -o -")).unwrap();
    let list_decisions = |text: &str| -> Vec<serde_json::Value> {
        let lines = text.lines().filter_map(|line| line.strip_prefix("# decision:"));
        lines.map(|json| serde_json::from_str(json).unwrap()).collect()
    };
    // The first action of each chain gains a prediction, and nothing else changes.
    let mut decisions = list_decisions(&rewritten);
    for chain in decisions.iter_mut().flat_map(|label| label["chains"].as_array_mut().unwrap()) {
        assert!(chain["first"].as_object_mut().unwrap().remove("prediction").is_some());
    }
    assert!(decisions == list_decisions(&read_fixture(FIXTURE)));

    for name in ["match.rcg.gz", "record-version-1.jsonl.gz"] {
        fs::copy(get_fixture_path(name), directory.path().join(name)).unwrap();
    }
    let arguments = "--port 0 match.rcg.gz --record record-version-1.jsonl.gz";
    let viewer = Viewer::start_with(directory.path(), arguments);
    let status = viewer.open_tab("a").get_json("status");
    assert_eq!([0, 1].map(|index| status["labels"][index]["decision"].clone()), [2, 4]);
}

#[test]
fn rows_are_recomputed_from_saved_decisions() {
    let directory = tempfile::tempdir().unwrap();
    let run_command = |arguments: String| run_kickchain(directory.path(), &arguments).unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    let request = tab.save_label(0, &[1]);
    let full_text = read_label_text(directory.path());
    let expected_score = tab.get_candidates(&request)[1]["score"].as_f64().unwrap();
    loader::load_model("default").unwrap().save(&directory.path().join("default.json")).unwrap();
    let scores = run_command(format!("predict default.json {LABEL_FILE}"));
    let score: f64 = scores.lines().next().unwrap().parse().unwrap();
    assert!((score - expected_score).abs() < 1e-4, "{score} against {expected_score}");

    run_command(format!("recompute {LABEL_FILE} --features paper"));
    let data = rank::read(&[directory.path().join(LABEL_FILE)], None, Purpose::Rank, &|_| {});
    let expected_names = FeatureRegistry::default().get_names(FeatureSet::Paper);
    assert_eq!(data.unwrap().records.get_names().unwrap(), expected_names);
    run_command(format!("recompute {LABEL_FILE}"));
    assert_eq!(read_label_text(directory.path()), full_text);
}

#[test]
fn edited_and_concatenated_files_keep_comments_and_distinct_queries() {
    let text = read_fixture(FIXTURE).replacen("# decision:", "# my note\n# decision:", 1);
    let text = format!("\u{feff}{text}{}# last note", read_fixture(FIXTURE)).replace('\n', "\r\n");
    let directory = create_directory_with_labels(&text);
    run_kickchain(directory.path(), &format!("recompute {LABEL_FILE}")).unwrap();
    let saved = read_label_text(directory.path());
    assert!(
        saved.contains("# my note\n# decision: {\"qid\":1,") && saved.ends_with("# last note\n")
    );
    assert!((1..=4).all(|qid| saved.contains(&format!(" qid:{qid} "))));
}

#[test]
fn recompute_does_not_replace_other_labels() {
    let text = read_fixture(FIXTURE);
    let directory = create_directory_with_labels(&text);
    fs::write(directory.path().join("one.txt"), &text[..text.rfind("# decision:").unwrap()])
        .unwrap();
    let arguments = format!("recompute one.txt -o {LABEL_FILE}");
    assert_fails(directory.path(), &arguments, "holds 1 labels that are not in one.txt");
    assert_eq!(read_label_text(directory.path()), text);
    run_kickchain(directory.path(), &format!("recompute {LABEL_FILE} -o one.txt")).unwrap();
}

#[test]
fn outputs_do_not_replace_inputs_or_other_data() {
    let directory = create_directory_with_labels(&read_fixture(FIXTURE));
    let model_path = directory.path().join("m.json");
    loader::load_model("crafted").unwrap().save(&model_path).unwrap();
    let expected = fs::read(&model_path).unwrap();
    for (arguments, cause) in [
        ("view --model m.json -o m.json", "would overwrite the input"),
        ("view --compare m.json -o ./m.json", "would overwrite the input"),
        ("view --labels m.json", "contains a Kickchain model"),
        ("view --labels x.txt -o viewer-labels.txt", "contains viewer labels"),
        ("view --labels x.txt -o ./x.txt", "would overwrite the other"),
        ("view --labels absent/x.txt", "cannot write the output"),
        ("view --labels -", "must be regular files"),
    ] {
        assert_fails(directory.path(), &format!("{arguments} --port 0"), cause);
    }
    let arguments = "recompute viewer-labels.txt -o m.json";
    assert_fails(directory.path(), arguments, "contains a Kickchain model");
    assert_eq!(fs::read(&model_path).unwrap(), expected);
}

#[test]
fn malformed_label_files_are_reported_by_line_and_left_unchanged() {
    let header = r#"# viewer: {"format":"kickchain-labels","version":1}"#;
    let fixture = read_fixture(FIXTURE);
    let last_row_start = fixture.trim_end().rfind('\n').unwrap();
    for (text, cause) in [
        ("1 qid:1 1:2\n".to_owned(), ":1: not a label file"),
        (header.replace('1', "99"), ":1: kickchain-labels version 99"),
        (format!("{header}\n1 qid:1 1:2\n"), ":2: this row belongs to no"),
        (fixture.replace('\n', "\r"), ":1: lines must end in LF or CRLF"),
        (fixture[..last_row_start].to_owned(), "qid 2 has 7 rows for its 8 chains"),
    ] {
        let directory = create_directory_with_labels(&text);
        assert_fails(directory.path(), &format!("recompute {LABEL_FILE}"), cause);
        assert_fails(directory.path(), "view --port 0", LABEL_FILE);
        assert_eq!(read_label_text(directory.path()), text);
    }
}
