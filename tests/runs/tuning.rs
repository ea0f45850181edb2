use std::fs;

use kickchain::files::FileLock;

use crate::common::{read_stderr, run_json, run_kickchain};
use crate::support::{
    assert_contains, create_workspace, edit_json, read_json, read_tree, run_with_file_size_limit,
};

const ONE_ROUND: &str =
    "--minutes 0 --pairs 2 --test-games 0 --against team --rule server::half_time=3";

#[test]
fn tuned_directory_is_a_team_and_resumes_from_its_offsets() {
    let workspace = create_workspace();
    let root = workspace.path();
    let command =
        "tune run --from team --minutes 0 --pairs 3 --test-games 2 --rule server::half_time=10";
    assert_contains(&run_kickchain(root, command).unwrap(), "after 6 matches");
    let state = r#"{"version": 1, "rounds": 1, "matches": 6, "steps": {"roaming": 10}}"#;
    fs::write(root.join("run/tuning.json"), state).unwrap();
    let report = run_kickchain(root, command).unwrap();
    assert_contains(&report, "after 12 matches");
    assert_contains(&report, "over 2 matches each");
    let read_roaming =
        |team| read_json(&root.join(team).join("settings.json"))["roaming"].as_f64().unwrap();
    assert!(read_roaming("run") > 5.0 * read_roaming("run/start"));
    let series = run_json(root, "arena run run/start server::half_time=10 --games 2 --json");
    assert_eq!(series["games"], 2);
}

#[test]
fn directory_of_e3bd93c_resumes() {
    for from in ["", " --from team"] {
        let workspace = create_workspace();
        let report = run_kickchain(workspace.path(), &format!("tune tune {ONE_ROUND}{from}"));
        assert_contains(&report.unwrap(), "after 10 matches");
    }
}

#[test]
fn invalid_directory_or_options_write_nothing() {
    let workspace = create_workspace();
    let root = workspace.path();
    let before = read_tree(root);
    for (arguments, expected) in [
        ("team", "not empty"),
        ("improve", "not empty"),
        ("run --against missing.json", "missing.json"),
        ("run --from missing.json", "missing.json"),
        ("run --rule server::missing=1", "server::missing"),
        ("tune --from crafted", "--from crafted differs"),
    ] {
        let error = run_kickchain(root, &format!("tune {arguments} {ONE_ROUND}")).unwrap_err();
        assert_contains(&error, expected);
    }
    assert!(read_tree(root) == before && !root.join("run").exists());
}

#[test]
fn edited_team_file_is_never_reverted() {
    let command = format!("tune tune {ONE_ROUND}");
    // The fixture has no checksums until it has been resumed once.
    for has_checksums in [false, true] {
        for (file, pointer) in [
            ("settings.json", "/cushion"),
            ("kick-off.json", "/samples/0/players/3/0"),
            ("model.json", "/features/0/weight"),
        ] {
            let workspace = create_workspace();
            let (root, path) = (workspace.path(), workspace.path().join("tune").join(file));
            if has_checksums {
                run_kickchain(root, &command).unwrap();
            }
            edit_json(&path, |value| *value.pointer_mut(pointer).unwrap() = 4.25.into());
            let before = read_tree(root);
            let error = run_kickchain(root, &command).unwrap_err();
            assert_contains(&error, &format!("tune/{file} was edited"));
            assert!(read_tree(root) == before);
            fs::remove_file(&path).unwrap();
            run_kickchain(root, &command).unwrap();
            assert!(path.exists());
        }
    }
}

#[test]
fn locked_directory_is_refused() {
    let workspace = create_workspace();
    let _lock = FileLock::try_acquire(&workspace.path().join("tune")).unwrap();
    let error = run_kickchain(workspace.path(), &format!("tune tune {ONE_ROUND}")).unwrap_err();
    assert_contains(&error, "tune: locked");
}

#[test]
fn full_disk_leaves_directory_resumable() {
    // The limits stop the state file, the first team file, and a later team file.
    for block_count in 0..=2 {
        for directory in ["new", "tune"] {
            let workspace = create_workspace();
            let command = format!("tune {directory} --from team {ONE_ROUND}");
            let output = run_with_file_size_limit(workspace.path(), block_count, &command);
            assert_contains(&read_stderr(&output), "File too large");
            run_kickchain(workspace.path(), &command).unwrap();
        }
    }
}

#[test]
fn partly_saved_team_is_not_taken_for_an_edit() {
    let workspace = create_workspace();
    let root = workspace.path();
    let command = format!("tune tune {ONE_ROUND}");
    run_kickchain(root, &command).unwrap();
    edit_json(&root.join("tune/tuning.json"), |state| {
        state["steps"]["roaming"] = 3.into();
        state["steps"]["attack forwards' height"] = 1.into();
    });
    let before = read_tree(root);
    run_kickchain(root, &command).unwrap();
    // This leaves the new formations and state with the old settings and checksums.
    for file in ["tune/settings.json", "tune/.checksums"] {
        fs::write(root.join(file), &before[std::path::Path::new(file)]).unwrap();
    }
    assert_contains(&run_kickchain(root, &command).unwrap(), "after 18 matches");
}

#[test]
fn matches_on_a_server_leave_no_trial_files() {
    let workspace = create_workspace();
    let root = workspace.path();
    let report = run_kickchain(root, &format!("tune tune {ONE_ROUND} --server serve")).unwrap();
    assert_contains(&report, "after 10 matches");
    assert!(!root.join("tune/.trials").exists());
}
