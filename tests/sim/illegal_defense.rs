//! The illegal-defense rule.

use kickchain::protocol::PlayerState;
use kickchain::rules::PlayMode::*;
use kickchain::rules::{PlayerId, ServerParams, Side};

use crate::scenario::*;

/// Players 1 to `count` of `defender` stand in their zone, and `kicker` kicks the ball at `ball_x`
/// in the defenders' frame.
fn set_up_defense(number: i32, defender: Side, count: u8, kicker: Side, ball_x: f64) -> Scenario {
    let mut scenario = Scenario::with_params(
        ServerParams { illegal_defense_number: number, ..create_noiseless_params() },
        1,
    );
    for number in 1..=count {
        let id = PlayerId { side: defender, ..get_left_id(number) };
        scenario.set_player_pose(id, -41.0 * defender.get_sign(), 2.0 * f64::from(number), 0.0);
    }
    let kicker = PlayerId { side: kicker, ..get_left_id(9) };
    scenario.set_ball([ball_x * defender.get_sign(), 0.0], [0.0; 2]);
    scenario.place_behind_ball(kicker, 90.0);
    scenario.command(kicker, &build_kick(10.0));
    scenario
}

#[test]
fn too_many_defenders_for_20_cycles_concede_a_free_kick_at_the_penalty_mark() {
    for side in Side::BOTH {
        let mut scenario = set_up_defense(3, side, 3, side.get_opponent(), -20.0);
        let goalie = PlayerId { side, ..get_left_id(1) };
        assert_eq!((scenario.wait_for_call(), scenario.mode()), (20, IllegalDefense(side)));
        assert!(scenario.get_player_frame(goalie).state.has_any(PlayerState::ILLEGAL_DEFENSE));
        assert_near(scenario.ball().position, -41.5 * side.get_sign(), 0.0);
        let time = scenario.time();
        scenario.step_cycles(30);
        let distance =
            scenario.get_player_frame(goalie).motion.position.distance(scenario.ball().position);
        assert!((distance - 5.8).abs() < 0.7, "{distance}");
        assert_eq!((scenario.wait_for_call(), scenario.mode()), (1, FreeKick(side.get_opponent())));
        assert_eq!(scenario.time(), time + 1);
    }
}

#[test]
fn each_missing_condition_prevents_the_call() {
    for (number, count, kicker, ball_x) in [
        (0, 8, Side::Right, -20.0),
        (3, 2, Side::Right, -20.0),
        (3, 3, Side::Left, -20.0),
        (3, 3, Side::Right, 5.0),
    ] {
        let mut scenario = set_up_defense(number, Side::Left, count, kicker, ball_x);
        scenario.step_cycles(40);
        assert_eq!(scenario.mode(), PlayOn, "{number} {count} {kicker:?} {ball_x}");
    }
}

#[test]
fn simultaneous_kicks_by_both_sides_suspend_the_rule() {
    let mut scenario = set_up_defense(3, Side::Left, 3, Side::Left, -20.0);
    scenario.place_behind_ball(get_right_id(9), 0.0);
    scenario.command(get_right_id(9), &build_kick(10.0));
    scenario.step_cycles(40);
    assert_eq!(scenario.mode(), PlayOn);
}

#[test]
fn one_legal_cycle_resets_the_count() {
    let mut scenario = set_up_defense(3, Side::Left, 3, Side::Right, -20.0);
    scenario.step_cycles(19);
    scenario.set_player_pose(get_left_id(3), -35.0, 6.0, 0.0);
    scenario.step();
    scenario.set_player_pose(get_left_id(3), -37.0, 6.0, 0.0);
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (20, IllegalDefense(Side::Left)));
}
