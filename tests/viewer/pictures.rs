//! SVG pictures, and long logs.

use std::fs;

use kickchain::viewer::ReplayOptions;
use serde_json::json;

use crate::common::{build_command, read_stderr, run_kickchain};
use crate::support::{MARKUP, Viewer, assert_fails, read_fixture, write_long_log, write_match_log};

#[test]
fn picture_of_truncated_log_has_trails_chains_and_escaped_names() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("match.rcg");
    write_match_log(&path, 1);
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, &text[..text.rfind("(show").unwrap() + 20]).unwrap();
    let options = ReplayOptions { log: Some(path), ..Default::default() };
    let (replay, _) = options.load_replay(0..=u32::MAX).unwrap();
    assert!(replay.warnings[0].contains("cut off"));

    let cycle = replay.decisions[replay.decisions.len() / 2].cycle;
    let arguments = format!("picture match.rcg --from 1 --cycle {cycle}");
    let svg = run_kickchain(directory.path(), &arguments).unwrap();
    for expected in
        [r#"class="trail of-ball""#, r#"class="chain best""#, "&lt;b&gt;&amp;&lt;/b&gt;"]
    {
        assert!(svg.contains(expected), "{expected}");
    }
    assert!(!svg.contains(MARKUP));
    for range in ["--cycle 5000", "--from 5 --cycle 5000"] {
        let expected = "match.rcg: no cycle 5000; the match has cycles 1 to 299";
        assert_fails(directory.path(), &format!("picture match.rcg {range}"), expected);
    }
    assert_fails(directory.path(), "picture match.rcg --from 9 --cycle 8", "--from 9 is after");
}

#[test]
fn picture_without_decision_names_nearest_one() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.rcg"), read_fixture("match.rcg.gz")).unwrap();
    for (cycle, expected) in [("19", "the nearest is in 21"), ("17", "the nearest is in 16")] {
        let mut command = build_command(directory.path(), &["picture", "a.rcg", "--cycle", cycle]);
        let message = read_stderr(&command.output().unwrap());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn picture_replaces_only_an_earlier_picture() {
    let directory = tempfile::tempdir().unwrap();
    let text = read_fixture("match.rcg.gz");
    for name in ["a.rcg", "b.rcg"] {
        fs::write(directory.path().join(name), &text).unwrap();
    }
    for (name, cause) in [("a.rcg", "would overwrite the input"), ("b.rcg", "contains an rcg log")]
    {
        assert_fails(directory.path(), &format!("picture a.rcg --cycle 5 -o {name}"), cause);
        assert!(fs::read_to_string(directory.path().join(name)).unwrap() == text);
    }
    for cycle in [5, 6] {
        run_kickchain(directory.path(), &format!("picture a.rcg --cycle {cycle} -o o.svg"))
            .unwrap();
    }
    assert!(fs::read_to_string(directory.path().join("o.svg")).unwrap().contains("cycle 6"));
}

#[test]
fn long_log_opens_in_picture_and_view() {
    let directory = tempfile::tempdir().unwrap();
    write_long_log(&directory.path().join("long.rcg"));
    for (cycle, x) in [(100, "-30.00"), (50_400, "20.00")] {
        let svg = run_kickchain(directory.path(), &format!("picture long.rcg --cycle {cycle}"));
        assert!(svg.unwrap().contains(&format!(r#"class="ball" cx="{x}" cy="0.00""#)));
    }

    let viewer = Viewer::start_with(directory.path(), "--port 0 long.rcg");
    let tab = viewer.open_tab("a");
    assert_eq!(tab.get_json("match")["frame_count"], 50_500);
    assert_eq!(tab.get_json("cycle/50400"), 50_399);
    assert_eq!(tab.get_json("frames/50")[399]["ball"], json!([2000, 0]));

    let viewer = Viewer::start_with(directory.path(), "--port 0 long.rcg --from 101 --cycles 300");
    let frames = viewer.open_tab("a").get_json("frames/0");
    assert_eq!((frames.as_array().unwrap().len(), &frames[0]["cycle"]), (200, &json!(101)));
}
