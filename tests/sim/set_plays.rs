//! Goals, balls out of play, and the set plays that follow.

use kickchain::geometry::Vector;
use kickchain::protocol::Command;
use kickchain::rules::PlayMode::*;
use kickchain::rules::Side::{Left, Right};
use kickchain::rules::{PlayMode, PlayerId};

use crate::scenario::*;

/// The scenario after `kicker` has kicked the ball from `position` and the referee has made a call.
fn kick_until_call(
    kicker: PlayerId,
    position: [f64; 2],
    direction: f64,
    mode: PlayMode,
) -> Scenario {
    let mut scenario = Scenario::new();
    scenario.set_ball(position, [0.0; 2]);
    scenario.set_mode(mode);
    scenario.place_behind_ball(kicker, direction);
    scenario.command(kicker, &build_kick(100.0));
    scenario.wait_for_call();
    scenario
}

#[test]
fn a_goal_stops_the_clock_and_the_other_side_kicks_off() {
    let mut scenario = kick_until_call(get_left_id(9), [45.0, 3.0], 0.0, PlayOn);
    assert_eq!(
        (scenario.drain_calls().pop().unwrap().as_str(), scenario.score()),
        ("goal_l_1", [1, 0])
    );
    let time = scenario.time();
    scenario.command_and_step(get_right_id(9), Command::Move(Vector::new(-5.0, 2.0)));
    assert_near(scenario.get_player_frame(get_right_id(9)).motion.position, 5.0, -2.0);
    assert_eq!(
        (scenario.wait_for_call(), scenario.mode(), scenario.time()),
        (50, KickOff(Right), time + 1)
    );
    assert!(scenario.get_player_frame(get_left_id(9)).motion.position.x < 0.0);
}

#[test]
fn last_touch_determines_the_set_play_and_its_position() {
    for (kicker, from, direction, mode, [x, y]) in [
        (get_left_id(9), [45.0, 12.0], 0.0, GoalKick(Right), [47.0, 9.16]),
        (get_right_id(2), [45.0, -12.0], 0.0, CornerKick(Left), [51.5, -33.0]),
        (get_left_id(9), [-45.0, 12.0], 180.0, CornerKick(Right), [-51.5, 33.0]),
        (get_left_id(9), [5.0, -30.0], -90.0, KickIn(Right), [5.0, -34.0]),
    ] {
        let scenario = kick_until_call(kicker, from, direction, PlayOn);
        assert_eq!(scenario.mode(), mode);
        assert_near(scenario.ball().position, x, y);
    }
}

#[test]
fn of_two_kicks_in_a_cycle_the_stronger_is_the_last_touch() {
    let mut scenario = Scenario::new();
    scenario.set_ball([0.0, -33.0], [0.0; 2]);
    scenario.place_behind_ball(get_left_id(9), -90.0);
    scenario.place_behind_ball(get_right_id(9), 0.0);
    scenario.command(get_left_id(9), &build_kick(100.0));
    scenario.command_and_step(get_right_id(9), build_kick(10.0));
    assert_eq!(scenario.mode(), KickIn(Right));
}

#[test]
fn indirect_free_kick_cannot_score_directly() {
    assert_eq!(
        kick_until_call(get_left_id(9), [45.0, 0.0], 0.0, FreeKick(Left)).mode(),
        Goal(Left)
    );
    assert_eq!(
        kick_until_call(get_left_id(9), [45.0, 0.0], 0.0, IndirectFreeKick(Left)).mode(),
        GoalKick(Right)
    );
}

#[test]
fn opponents_are_cleared_until_the_set_play_times_out() {
    let mut scenario = Scenario::new();
    scenario.set_player_pose(get_right_id(5), 2.0, 0.0, 180.0);
    scenario.set_player_pose(get_left_id(5), -2.0, 0.0, 0.0);
    scenario.set_mode(FreeKick(Left));
    scenario.command_and_step(get_right_id(5), DASH);
    assert_near(scenario.get_player_frame(get_right_id(5)).motion.position, 9.45, 0.0);
    assert_near(scenario.get_player_frame(get_left_id(5)).motion.position, -2.0, 0.0);
    assert_eq!(scenario.wait_for_call(), 99);
    assert_eq!(scenario.drain_calls(), ["free_kick_l", "drop_ball", "play_on"]);
    assert_near(scenario.get_player_frame(get_left_id(5)).motion.position, -9.45, 0.0);
}

#[test]
fn a_goal_kick_lasts_until_the_ball_leaves_the_area() {
    let mut scenario = Scenario::new();
    scenario.set_ball([-47.0, 9.16], [0.0; 2]);
    scenario.set_mode(GoalKick(Left));
    scenario.set_player_pose(get_right_id(9), -37.0, -10.0, 0.0);
    scenario.place_behind_ball(get_left_id(1), 0.0);
    scenario.command_and_step(get_left_id(1), build_kick(100.0));
    assert_near(scenario.get_player_frame(get_right_id(9)).motion.position, -35.7, -10.0);
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (4, PlayOn));
}

#[test]
fn a_ball_stuck_in_an_area_is_dropped_at_its_corner() {
    let mut scenario = Scenario::new();
    scenario.set_ball([45.0, -5.0], [0.0; 2]);
    scenario.step_cycles(100);
    assert!(scenario.drain_calls().is_empty());
    scenario.step();
    assert_eq!(scenario.drain_calls(), ["drop_ball", "play_on"]);
    assert_near(scenario.ball().position, 36.0, -20.16);
}

#[test]
fn disabled_referee_awards_no_goal() {
    let mut scenario = Scenario::new();
    scenario.set_referee(false);
    scenario.set_ball([51.0, 0.0], [2.0, 0.0]);
    scenario.step_cycles(5);
    assert_eq!((scenario.mode(), scenario.score()), (PlayOn, [0, 0]));
    assert!(scenario.ball().position.x > 55.0);
}
