//! Replays of two opponents who kick the ball out in the same cycle.

use std::fs;

use kickchain::protocol::log::{RcgReader, RcgWriter, RclReader};
use kickchain::rules::PlayMode::{self, KickIn};
use kickchain::rules::ServerParams;
use kickchain::rules::Side::{Left, Right};
use kickchain::verify::{Report, replay_match};

use crate::scenario::{Scenario, build_kick, get_left_id, get_right_id};

/// Simulates the kicks, and replays logs with the call `claimed`, or else the real one. Returns the
/// real call, and whether the replay made the logged one.
fn replay_simultaneous_kicks(
    seed: u64,
    powers: [f64; 2],
    claimed: Option<PlayMode>,
) -> (PlayMode, bool) {
    let mut scenario = Scenario::with_params(ServerParams::default(), seed);
    scenario.set_ball([0.0, -28.0], [0.0, 0.0]);
    scenario.place_behind_ball(get_left_id(2), -50.0);
    scenario.place_behind_ball(get_right_id(2), -130.0);
    let mut rcg = RcgWriter::new(Vec::new(), scenario.rules(), ["A", "B"]).unwrap();
    rcg.write_frame(&scenario.frame()).unwrap();
    let mut rcl = String::new();
    for (id, team, power) in [(get_left_id(2), "A", powers[0]), (get_right_id(2), "B", powers[1])] {
        rcl += &format!("{},0\tRecv {team}_2: (kick {power} 0)\n", scenario.time());
        scenario.command(id, &build_kick(power));
    }
    while scenario.mode() == PlayMode::PlayOn {
        scenario.step();
        rcg.write_frame(&scenario.frame()).unwrap();
    }
    rcl += &format!("{},0\t(referee {})\n", scenario.time(), claimed.unwrap_or(scenario.mode()));

    let directory = tempfile::tempdir().unwrap();
    let [frames, commands] = ["match.rcg", "match.rcl"].map(|name| directory.path().join(name));
    fs::write(&frames, rcg.into_inner()).unwrap();
    fs::write(&commands, rcl).unwrap();
    let mut report = Report::default();
    let logs = (RcgReader::open(&frames).unwrap(), RclReader::open(&commands).unwrap());
    replay_match(logs.0, logs.1, None, &mut report).unwrap();
    (scenario.mode(), report.calls_by_kind["kick_in"].agreed == 1)
}

#[test]
fn either_kick_in_agrees_for_equal_kick_powers() {
    let outcomes: Vec<_> =
        (1..=8).map(|seed| replay_simultaneous_kicks(seed, [60.0, 60.0], None)).collect();
    assert!(outcomes.iter().all(|&(_, agreed)| agreed), "{outcomes:?}");
    assert!(outcomes.contains(&(KickIn(Left), true)) && outcomes.contains(&(KickIn(Right), true)));
}

#[test]
fn kick_in_for_the_stronger_kicker_disagrees() {
    assert_eq!(replay_simultaneous_kicks(1, [100.0, 30.0], None), (KickIn(Right), true));
    assert_eq!(
        replay_simultaneous_kicks(1, [100.0, 30.0], Some(KickIn(Left))),
        (KickIn(Right), false)
    );
}
