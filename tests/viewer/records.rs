//! Records of a team's decisions, and their merging with a log.

use std::fs;
use std::path::Path;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::protocol::Participant;
use kickchain::rules::PlayerId;
use kickchain::team::{Agent, loader};
use kickchain::viewer::{Recorder, ReplayOptions, ViewerError};

use crate::support::{CYCLE_COUNT, assert_fails, get_fixture_path, read_fixture, write_match_log};

const FIXTURE: &str = "record-version-1.jsonl.gz";

fn start_recorder(path: &Path) -> Result<Recorder, ViewerError> {
    let (playbook, model) = loader::load_team("default").unwrap();
    Recorder::start(path, &model, playbook.planner.limits)
}

#[test]
fn record_adds_beliefs_and_played_actions_to_its_log() {
    let directory = tempfile::tempdir().unwrap();
    let [log, record] = ["match.rcg", "record.jsonl.gz"].map(|name| directory.path().join(name));
    let playbook = loader::load_playbook("default").unwrap();
    let recorder = start_recorder(&record).unwrap();
    // These receive the percepts of the match's players, and so make the same decisions.
    let mut replicas: Vec<_> = PlayerId::all()
        .map(|_| recorder.attach_agent(Agent::new_player(playbook.clone())))
        .collect();
    let mut game = Match::new([playbook.clone(), playbook], normal_time(), 1);
    while game.stadium.time() <= CYCLE_COUNT {
        game.step_observed(|player, percepts, commands| {
            let replica = &mut replicas[player.index()];
            percepts.iter().for_each(|percept| replica.handle_percept(percept));
            assert_eq!(replica.select_commands(), commands);
        });
    }
    drop(replicas);
    assert!(recorder.finish_record().unwrap() > 0);

    write_match_log(&log, 1);
    let (embedded, _) = ReplayOptions::default().load_replay(0..=CYCLE_COUNT).unwrap();
    let options =
        ReplayOptions { log: Some(log.clone()), records: vec![record], ..Default::default() };
    let (replay, model) = options.load_replay(0..=CYCLE_COUNT).unwrap();
    assert!(!embedded.decisions.is_empty());
    for expected in &embedded.decisions {
        let actual = replay.decisions.iter().find(|point| point.state == expected.state).unwrap();
        assert_eq!(actual.cycle, expected.cycle);
        assert_eq!(model.select_action(&actual.state, &embedded.rules), actual.played);
    }

    write_match_log(&log, 2);
    let arguments = "picture match.rcg --record record.jsonl.gz --cycle 5";
    assert_fails(directory.path(), arguments, "not from the match");
}

#[test]
fn version_1_record_opens_whole() {
    let (log, record) = (get_fixture_path("match.rcg.gz"), get_fixture_path(FIXTURE));
    let options = ReplayOptions { log: Some(log), records: vec![record], ..Default::default() };
    let (replay, model) = options.load_replay(0..=u32::MAX).unwrap();
    assert_eq!(model.name, "the recorded model");
    let expected_lines = read_fixture(FIXTURE);
    assert_eq!(replay.decisions.len(), expected_lines.lines().count() - 1);
    for (decision, line) in replay.decisions.iter().zip(expected_lines.lines().skip(1)) {
        let actual = serde_json::json!({
            "cycle": decision.cycle,
            "player": decision.player,
            "played": decision.played,
            "situation": decision.state,
        });
        assert!(actual == serde_json::from_str::<serde_json::Value>(line).unwrap());
    }
}

#[test]
fn recorder_without_decisions_keeps_earlier_record() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("record.jsonl");
    fs::write(&path, read_fixture(FIXTURE)).unwrap();
    assert_eq!(start_recorder(&path).unwrap().finish_record().unwrap(), 0);
    assert!(fs::read_to_string(&path).unwrap() == read_fixture(FIXTURE));
}

#[test]
fn recorder_refuses_other_data_unwritable_path_and_second_writer() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("match.rcg"), "ULG6\n").unwrap();
    let first = start_recorder(&directory.path().join("shared.jsonl")).unwrap();
    for (name, expected) in [
        ("match.rcg", "contains an rcg log"),
        ("absent/record.jsonl", "cannot write the output"),
        ("shared.jsonl", "locked"),
    ] {
        let message = start_recorder(&directory.path().join(name)).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
    first.finish_record().unwrap();
}
