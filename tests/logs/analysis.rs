//! Match statistics and `kickchain analyse`.

use kickchain::analysis::MatchStatistics;
use kickchain::protocol::{Frame, PlayerState};
use kickchain::rules::{PlayMode, ServerParams, Side, TEAM_SIZE};

use crate::common::{run_json, run_kickchain};
use crate::support::{capture_output, get_fixture_path};

#[test]
fn unplayed_log_is_skipped_and_a_directory_is_expanded() {
    let directory = get_fixture_path("");
    let arguments = ["analyse", "logs/amber-cobalt.rcg", "logs/fern-slate.rcg", "unplayed.rcg"];
    let (table, warnings) = capture_output(&directory, &arguments);
    let get_row = |label: &str| -> Vec<_> {
        let row = table.lines().find_map(|line| line.strip_prefix(label));
        row.unwrap().split_whitespace().collect()
    };
    assert!(warnings.contains("unplayed.rcg: skipped"), "{warnings}");
    assert_eq!(get_row("per match"), ["Amber", "Cobalt", "Fern", "Slate"]);
    assert_eq!(get_row("goals"), ["1.00", "0.00", "0.00", "1.00"]);
    assert_eq!(run_kickchain(&directory, "analyse logs").unwrap(), table);
    assert!(run_kickchain(&directory, "analyse unplayed.rcg").unwrap_err().contains("no log"));
}

#[test]
fn json_log_of_rcssserver_18_is_analysed() {
    let report = &run_json(&get_fixture_path(""), "analyse json-log.rcg --json")["matches"][0];
    assert_eq!(report["teams"][0], "Amber");
    for counter in ["goals", "shots", "passes"] {
        assert_eq!(report["statistics"][0][counter], 1, "{counter}");
    }
}

/// A left player kicks, and then a right player's tackle leads to `mode`.
fn count_losses_after_tackle(mode: PlayMode) -> [u32; 2] {
    let (mut statistics, server) = (MatchStatistics::default(), ServerParams::default());
    let mut frame = Frame { mode: PlayMode::PlayOn, ..Frame::default() };
    frame.players.iter_mut().for_each(|player| player.state = PlayerState::STAND);
    statistics.add_frame(&frame, &server);
    frame.players[5].counts.kick = 1;
    statistics.add_frame(&frame, &server);
    let tackler = &mut frame.players[TEAM_SIZE + 3];
    tackler.counts.tackle = 1;
    tackler.state.0 |= PlayerState::TACKLE.0;
    statistics.add_frame(&Frame { mode, ..frame }, &server);
    statistics.teams.map(|team| team.losses.iter().sum())
}

#[test]
fn penalised_tackle_is_not_a_possession_loss() {
    assert_eq!(count_losses_after_tackle(PlayMode::FoulCharge(Side::Right)), [0, 0]);
    assert_eq!(count_losses_after_tackle(PlayMode::PlayOn), [1, 0]);
}
