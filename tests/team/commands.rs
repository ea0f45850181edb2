//! Commands that play a team.

use std::fs;

use crate::common::{run_json, run_kickchain};

#[test]
fn play_is_deterministic_and_analyse_reproduces_its_statistics() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let played = run_json(directory, "play --seed 4 --log a.rcg --json");
    run_kickchain(directory, "play --seed 4 --log b.rcg").unwrap();
    run_kickchain(directory, "play --seed 5 --log c.rcg").unwrap();
    let [a, b, c] = ["a.rcg", "b.rcg", "c.rcg"].map(|name| fs::read(directory.join(name)).unwrap());
    assert!(a == b && a != c);
    assert_eq!(played["cycles"], 6000);
    let analysed = run_json(directory, "analyse a.rcg --json");
    for (side, key) in
        [0, 1].into_iter().flat_map(|side| ["goals", "passes", "kick_ins"].map(|key| (side, key)))
    {
        assert_eq!(
            analysed["matches"][0]["statistics"][side][key],
            played["statistics"][side][key]
        );
    }
}

#[test]
fn model_plays_only_with_feature_names() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let rows = "1 qid:1 1:70 2:20 3:33 4:40 5:45 6:50\n2 qid:1 1:55 2:8 3:48 4:55 5:45 6:50\n3 qid:1 1:40 2:15 3:62 4:45 5:45 6:50\n";
    fs::write(directory.join("rows.txt"), rows).unwrap();
    run_kickchain(directory, "train rows.txt -o plain.json").unwrap();
    assert!(
        run_kickchain(directory, "play --left plain.json")
            .unwrap_err()
            .contains("--features paper")
    );
    run_kickchain(directory, "train rows.txt -o paper.json --features paper").unwrap();
    assert!(
        run_json(directory, "play --left paper.json --json")["statistics"][0]["passes"].as_u64()
            > Some(20)
    );
}

#[test]
fn team_directory_changes_play_and_errors_name_file() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    run_kickchain(directory, "new-team mine").unwrap();
    let expected = run_json(directory, "play --json");
    assert_eq!(run_json(directory, "play --left mine --json"), expected);
    fs::write(directory.join("mine/settings.json"), "\u{feff}{\r\n\"marking_range\": 0\r\n}\r\n")
        .unwrap();
    assert_ne!(run_json(directory, "play --left mine --json"), expected);
    fs::write(directory.join("mine/attack.json"), "{\"version\": 1,\n\"samples\": [").unwrap();
    let error = run_kickchain(directory, "play --left mine").unwrap_err();
    assert!(error.contains("attack.json") && error.contains("line 2"), "{error}");
    assert!(run_kickchain(directory, "new-team mine").unwrap_err().contains("not empty"));
}
