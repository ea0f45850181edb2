//! Loading and copying team directories.

use std::fs;
use std::path::Path;

use kickchain::geometry::Vector;
use kickchain::tactics::{Formation, Settings, Tactics};
use kickchain::team::loader;

use crate::common::run_kickchain;
use crate::support::{capture_output, get_fixture_path};

fn load_tactics(directory: &Path) -> Tactics {
    loader::load_team(directory.to_str().unwrap()).unwrap().0.tactics
}

/// Copies `source` with `new-team`. Returns the tactics of the copy, and the warnings.
fn copy_team(source: &Path) -> (Tactics, String) {
    let directory = tempfile::tempdir().unwrap();
    let arguments = ["new-team", "copy", "--model", source.to_str().unwrap()];
    let (_, warnings) = capture_output(directory.path(), &arguments);
    (load_tactics(&directory.path().join("copy")), warnings)
}

#[track_caller]
fn assert_home_position(formation: &Formation, ball: [f64; 2], number: usize, expected: [f64; 2]) {
    let actual = formation.get_home_positions(ball.into())[number - 1];
    assert!(actual.distance(Vector::from(expected)) < 1e-9, "{actual:?}");
}

#[test]
fn csv_and_version_1_formations_load() {
    let attack = copy_team(&get_fixture_path("csv")).0.attack;
    let defence = copy_team(&get_fixture_path("v1")).0.defence;
    assert_eq!((attack.get_samples().len(), defence.get_samples().len()), (4, 4));
    assert_home_position(&attack, [40.0, 20.0], 11, [19.0, 5.0]);
    assert_home_position(&defence, [-40.0, -20.0], 2, [-42.0, -11.0]);
}

#[test]
fn formation_names_may_have_underscores_and_a_prefix() {
    for name in ["before_kick_off.conf", "F433_before-kick-off.conf", "Before-Kick-Off.CONF"] {
        let source = tempfile::tempdir().unwrap();
        fs::copy(get_fixture_path("names/before_kick_off.conf"), source.path().join(name)).unwrap();
        let (tactics, warnings) = copy_team(source.path());
        assert_home_position(&tactics.kick_off, [0.0, 0.0], 2, [-22.0, -6.0]);
        assert_eq!(warnings, "");
    }
}

#[test]
fn misnamed_and_shadowed_files_are_reported() {
    let directory = tempfile::tempdir().unwrap();
    let team = directory.path().join("team");
    run_kickchain(directory.path(), "new-team team").unwrap();
    for name in ["README.md", "tuning.json", "round-1.json"] {
        fs::write(team.join(name), "").unwrap();
    }
    assert_eq!(copy_team(&team).1, "");
    let ignored = ["atack.json", "settings.json.txt", "modle.json", "offense-formation.conf"];
    ignored.iter().for_each(|name| fs::write(team.join(name), "").unwrap());
    let warnings = copy_team(&team).1;
    assert!(ignored.iter().all(|name| warnings.contains(name)), "{warnings}");
    assert!(warnings.contains("attack.json takes precedence"), "{warnings}");
}

#[test]
fn copy_of_a_directory_keeps_mirror_and_precision() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "new-team original").unwrap();
    let path = directory.join("original/attack.json");
    let text = fs::read_to_string(&path).unwrap().replacen("[-50, 0]", "[-49.385, 0]", 1);
    assert!(text.contains("\"mirror\"") && text.contains("-49.385"));
    fs::write(&path, &text).unwrap();
    run_kickchain(directory, "new-team copy --model original").unwrap();
    assert_eq!(fs::read_to_string(directory.join("copy/attack.json")).unwrap(), text);
    let (copy, built_in) = (load_tactics(&directory.join("copy")), Tactics::default());
    assert_eq!(copy.defence.get_samples(), built_in.defence.get_samples());
}

#[test]
fn tactics_written_by_version_1_open_whole() {
    let directory = get_fixture_path("version-1-team");
    let tactics = load_tactics(&directory);
    let stored = fs::read_to_string(directory.join("settings.json")).unwrap();
    assert_eq!(tactics.settings, serde_json::from_str::<Settings>(&stored).unwrap());
    assert_eq!((tactics.settings.cushion, tactics.settings.search_depth), (3.5, 2));
    let formations = [tactics.attack, tactics.defence, tactics.kick_off, tactics.siege];
    for (offset, formation) in (0..).zip(formations) {
        assert_eq!(formation.get_samples().len(), 4);
        assert_home_position(&formation, [20.0, -10.0], 2, [-3.0 - f64::from(offset), -2.25]);
    }
}
