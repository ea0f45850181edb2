//! Retraining and comparison models, through the page's HTTP requests.

use std::fs;

use kickchain::team::loader;
use serde_json::json;

use crate::common::run_kickchain;
use crate::support::{CYCLE_COUNT, Viewer};

#[test]
fn retraining_raises_pick_and_keeps_most_other_choices() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let tab = viewer.open_tab("a");
    let candidates = tab.get_candidates(&tab.build_label(0, &[]));
    let mut listed = (0..candidates.len()).filter(|&index| candidates[index]["listed"] == true);
    let initial_index = listed.nth(2).unwrap();
    let request = tab.save_label(0, &[initial_index]);
    tab.post_empty("retrain");

    let index = tab.get_candidates(&request).iter().position(|chain| chain["grade"] == 1.0);
    assert!(index.unwrap() < initial_index);
    let changed_count = tab.get_json("survey")["disagreements"].as_array().unwrap().len();
    let decision_count = tab.get_json("match")["decisions"].as_array().unwrap().len();
    assert!(2 * changed_count < decision_count, "{changed_count} choices changed");
    run_kickchain(directory.path(), "picture --model viewer-model.json --cycle 5").unwrap();
}

#[test]
fn retraining_replaces_only_own_unchanged_model() {
    let directory = tempfile::tempdir().unwrap();
    let read_file = |name: &str| fs::read_to_string(directory.path().join(name)).unwrap();
    let viewers = [(); 2].map(|()| Viewer::start_embedded(directory.path()));
    let [first, second] = viewers.each_ref().map(|viewer| viewer.open_tab("a"));
    first.save_label(0, &[3]);
    assert_eq!(first.post_empty("retrain")["path"], "viewer-model.json");
    let expected = read_file("viewer-model.json");
    second.save_label(1, &[3]);
    for _ in 0..2 {
        assert_eq!(second.post_empty("retrain")["path"], "viewer-model-2.json");
    }
    assert_eq!(read_file("viewer-model.json"), expected);

    fs::write(directory.path().join("viewer-model.json"), "notes").unwrap();
    assert_eq!(first.post_empty("retrain")["path"], "viewer-model-3.json");
    assert_eq!(read_file("viewer-model.json"), "notes");
}

#[test]
fn explicit_output_replaces_earlier_model_unless_its_viewer_is_running() {
    let directory = tempfile::tempdir().unwrap();
    loader::load_model("crafted").unwrap().save(&directory.path().join("m.json")).unwrap();
    let arguments = format!("--port 0 --cycles {CYCLE_COUNT} -o m.json");
    let first = Viewer::start_with(directory.path(), &arguments);
    first.open_tab("a").save_label(0, &[3]);
    assert_eq!(first.open_tab("a").post_empty("retrain")["path"], "m.json");
    let second = Viewer::start_with(directory.path(), &arguments);
    assert_eq!(second.open_tab("a").post_empty("retrain")["path"], "m-2.json");
}

#[test]
fn comparison_model_is_never_read_from_a_path() {
    let directory = tempfile::tempdir().unwrap();
    let viewer = Viewer::start_embedded(directory.path());
    let (tab, path) = (viewer.open_tab("a"), directory.path().join("own.json"));
    loader::load_model("crafted").unwrap().save(&path).unwrap();
    tab.assert_post_fails("comparison", &json!({"name": "own.json"}), (400, "not a built-in"));
    let text = fs::read_to_string(path).unwrap();
    tab.post_json("comparison", &json!({"name": "own.json", "json": text}));
    assert_eq!(tab.get_json("status")["comparison_model"], "own.json");
}
