use std::fs;
use std::path::Path;

use kickchain::learn::improve::{ImprovementOptions, ImprovementRun};
use kickchain::learn::run::RunError;
use kickchain::rank::Model;
use kickchain::team::loader;

use crate::common::{read_stderr, run_kickchain};
use crate::support::{
    assert_contains, create_workspace, edit_json, read_json, read_tree, run_with_file_size_limit,
};

const ONE_ROUND: &str = "--minutes 0 --games 1 --test-games 1 --sampling 0.005";

/// Opens the run in `root/directory` without playing a round.
fn open_run(root: &Path, directory: &str, team: Option<&str>) -> Result<ImprovementRun, RunError> {
    let options = ImprovementOptions {
        extensions: Default::default(),
        start_team: team.map(|team| root.join(team).display().to_string()),
        feature_set: None,
        value_function: None,
        collection_game_count: 1,
        test_game_count: 1,
        test_margin: 0.3,
        opponents: Default::default(),
        sampling_rate: 0.005,
        seed: 1,
    };
    ImprovementRun::open(&root.join(directory), options)
}

fn assert_same_tactics(root: &Path, first: &str, second: &str) {
    let [first, second] = [first, second]
        .map(|name| loader::load_playbook(root.join(name).to_str().unwrap()).unwrap());
    assert_eq!(first.tactics.settings, second.tactics.settings);
    assert_eq!(first.tactics.attack.get_samples(), second.tactics.attack.get_samples());
    assert_eq!(first.free_kick_policy, second.free_kick_policy);
}

#[test]
fn directory_of_e3bd93c_resumes_and_gains_the_start_tactics() {
    let workspace = create_workspace();
    let root = workspace.path();
    let first_rows = fs::read(root.join("improve/round-1.txt.gz")).unwrap();
    // An interrupted round with the wrong --features left rows that cannot be trained on.
    fs::write(root.join("improve/round-2.txt.gz"), "# features: other\n1 qid:1 1:1\n").unwrap();
    let report = run_kickchain(root, &format!("improve improve --from team {ONE_ROUND}")).unwrap();
    assert_contains(&report, "\n    2 ");
    assert_eq!(fs::read(root.join("improve/round-1.txt.gz")).unwrap(), first_rows);
    let history = read_json(&root.join("improve/rounds.json"));
    let get_decision_count = |index: usize| history["rounds"][index]["decisions"].as_u64().unwrap();
    assert!(history["rounds"][0].get("verdict").is_none());
    assert_eq!(history["rounds"][1]["verdict"], "undecided");
    assert_eq!(history["rounds"][1]["kept"], false);
    assert!(get_decision_count(1) > get_decision_count(0));
    assert_contains(&fs::read_to_string(root.join("improve/curve.svg")).unwrap(), "<polyline");
    assert_same_tactics(root, "improve", "team");
}

#[test]
fn new_run_keeps_tactics_and_free_kick_policy() {
    let workspace = create_workspace();
    let root = workspace.path();
    fs::copy(root.join("tune/free-kick.json"), root.join("team/free-kick.json")).unwrap();
    edit_json(&root.join("team/free-kick.json"), |policy| {
        policy["kicker"]["weights"][0] = 7.into()
    });
    open_run(root, "run", Some("team")).unwrap();
    assert_same_tactics(root, "run", "team");
}

#[test]
fn invalid_directory_or_options_write_nothing() {
    let workspace = create_workspace();
    let root = workspace.path();
    fs::create_dir(root.join("notes")).unwrap();
    fs::write(root.join("notes/start.json"), "[1]").unwrap();
    let before = read_tree(root);
    for (arguments, expected) in [
        ("notes", "not empty"),
        ("team", "not empty"),
        ("notes/start.json", "not a directory"),
        ("run --from missing.json", "missing.json"),
        ("run --against missing.json", "missing.json"),
        ("run --margin 0", "above 0"),
        ("run --prospect missing.json", "missing.json"),
        (
            "improve --from crafted",
            "--from crafted differs from the run's start team in model.json",
        ),
        ("improve --features full", "omit --features"),
    ] {
        let error = run_kickchain(root, &format!("improve {arguments} {ONE_ROUND}")).unwrap_err();
        assert_contains(&error, expected);
    }
    assert!(read_tree(root) == before && !root.join("run").exists());
}

#[test]
fn start_team_with_other_tactics_is_refused() {
    let workspace = create_workspace();
    let root = workspace.path();
    open_run(root, "run", Some("team")).unwrap();
    for team in [None, Some("team"), Some("run")] {
        open_run(root, "run", team).unwrap();
    }
    edit_json(&root.join("team/settings.json"), |settings| settings["cushion"] = 3.into());
    let error = open_run(root, "run", Some("team")).err().unwrap().to_string();
    assert_contains(&error, "start team in settings.json");
}

#[test]
fn edited_tactics_are_kept_and_edited_model_is_refused() {
    let workspace = create_workspace();
    let root = workspace.path();
    open_run(root, "run", Some("team")).unwrap();
    edit_json(&root.join("run/settings.json"), |settings| settings["cushion"] = 3.into());
    let before = read_tree(root);
    open_run(root, "run", Some("team")).unwrap();
    assert!(read_tree(root) == before);

    for directory in ["run", "improve"] {
        let path = root.join(directory).join("model.json");
        let original = read_json(&path);
        edit_json(&path, |model| model["features"][0]["weight"] = 7.into());
        let error = open_run(root, directory, None).err().unwrap().to_string();
        assert_contains(&error, "model.json was edited");
        assert_eq!(read_json(&path)["features"][0]["weight"], 7);
        fs::remove_file(&path).unwrap();
        open_run(root, directory, None).unwrap();
        assert_eq!(read_json(&path)["features"], original["features"]);
    }
}

#[test]
fn second_run_on_a_directory_is_refused() {
    let workspace = create_workspace();
    let _run = open_run(workspace.path(), "improve", None).unwrap();
    let error = run_kickchain(workspace.path(), &format!("improve improve {ONE_ROUND}"));
    assert_contains(&error.unwrap_err(), "improve: locked");
}

#[test]
fn failed_round_leaves_directory_usable() {
    let workspace = create_workspace();
    let root = workspace.path();
    let command = "improve run --from team --minutes 0 --games 1 --sampling 1e-12";
    assert_contains(&run_kickchain(root, command).unwrap_err(), "increase --games or --sampling");
    let report = run_kickchain(root, &format!("improve run --against team {ONE_ROUND}")).unwrap();
    assert_contains(&report, "\n    1 ");
    assert_eq!(read_json(&root.join("run/rounds.json"))["rounds"][0]["against"][0], "team");
}

#[test]
fn full_disk_during_setup_leaves_directory_resumable() {
    for block_count in 0..=2 {
        for directory in ["new", "improve"] {
            let workspace = create_workspace();
            let root = workspace.path();
            let command = format!("improve {directory} --from team {ONE_ROUND}");
            let output = run_with_file_size_limit(root, block_count, &command);
            assert_contains(&read_stderr(&output), "File too large");
            open_run(root, directory, Some("team")).unwrap();
            assert_same_tactics(root, directory, "team");
        }
    }
}

#[test]
fn unrecorded_round_is_repeated_from_its_saved_rows() {
    let workspace = create_workspace();
    let root = workspace.path();
    // The process stopped after it saved the first round's model as the best one.
    edit_json(&root.join("improve/rounds.json"), |history| {
        history["rounds"] = serde_json::json!([])
    });
    fs::copy(root.join("improve/round-1.json"), root.join("improve/model.json")).unwrap();
    let command = format!("improve improve --from team --features paper {ONE_ROUND}");
    run_kickchain(root, &command).unwrap();
    assert_eq!(read_json(&root.join("improve/rounds.json"))["rounds"][0]["decisions"], 4);
}

#[test]
fn kept_round_replaces_the_predictors_and_saves_the_earlier_ones() {
    let workspace = create_workspace();
    let root = workspace.path();
    // A model that plays towards its own goal loses to any trained one.
    let model = Model::from_named_weights([("ball_x", -1.0)]).unwrap();
    model.save(&root.join("team/model.json")).unwrap();
    let options = "--minutes 0 --games 2 --sampling 0.1 --test-games 40";
    run_kickchain(root, &format!("improve run --from team {options}")).unwrap();
    assert_eq!(read_json(&root.join("run/rounds.json"))["rounds"][0]["kept"], true);
    let [start, replaced, current] = ["run/start/", "run/round-1-replaced-", "run/"]
        .map(|prefix| fs::read(root.join(format!("{prefix}predictors.json"))).unwrap());
    assert!(replaced == start && current != start);
}
