//! Offside, fouls, faults and catches.

use kickchain::geometry::Vector;
use kickchain::protocol::{Command, Percept};
use kickchain::rules::PlayMode::*;
use kickchain::rules::Side::{Left, Right};
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, PlayerId, ServerParams};
use kickchain::sim::{Stadium, draw_rules};

use crate::scenario::*;

/// Left 9 passes from the centre to left 10, who kicks the ball when it comes. The second-last
/// opponent stands at x = 20.
fn pass_to_receiver(receiver_x: f64, mode: PlayMode) -> Scenario {
    let mut scenario = Scenario::new();
    scenario.set_mode(mode);
    scenario.set_player_pose(get_left_id(10), receiver_x, 0.7, 0.0);
    scenario.place_behind_ball(get_left_id(9), 0.0);
    scenario.command_and_step(get_left_id(9), build_kick(100.0));
    while scenario.ball().position.x < receiver_x - 0.8 {
        scenario.step();
    }
    scenario.command(get_left_id(10), &build_kick(10.0));
    scenario
}

#[test]
fn a_player_beyond_the_second_last_opponent_is_offside() {
    assert_eq!(pass_to_receiver(20.0, PlayOn).mode(), PlayOn);
    assert_eq!(pass_to_receiver(22.0, KickIn(Left)).mode(), PlayOn);
    let mut scenario = pass_to_receiver(22.0, PlayOn);
    assert_eq!(scenario.mode(), Offside(Left));
    assert_near(scenario.ball().position, 20.0, 0.7);
    let time = scenario.time();
    assert_eq!(
        (scenario.wait_for_call(), scenario.mode(), scenario.time()),
        (31, FreeKick(Right), time + 1)
    );
    assert!(scenario.get_player_frame(get_left_id(10)).motion.position.x < 11.0);
}

#[test]
fn second_touch_after_a_dash_is_a_free_kick_fault() {
    for (between, mode) in [(Command::Turn { moment: 1.0 }, PlayOn), (DASH, FreeKickFault(Left))] {
        let mut scenario = Scenario::new();
        scenario.set_mode(FreeKick(Left));
        scenario.place_behind_ball(get_left_id(9), 0.0);
        scenario.command_and_step(get_left_id(9), build_kick(10.0));
        scenario.command_and_step(get_left_id(9), between);
        scenario.command_and_step(get_left_id(9), build_kick(10.0));
        assert_eq!(scenario.mode(), mode);
    }
}

/// `passer` kicks the ball at `x` slowly towards the left goalie, who catches it.
fn catch_after_kick(passer: PlayerId, x: f64) -> Scenario {
    let mut scenario = Scenario::new();
    scenario.set_ball([x, 0.0], [0.0; 2]);
    scenario.set_player_pose(get_left_id(1), x - 1.2, 0.0, 0.0);
    scenario.place_behind_ball(passer, 180.0);
    scenario.command_and_step(passer, build_kick(10.0));
    scenario.command_and_step(get_left_id(1), CATCH);
    scenario
}

#[test]
fn a_goalie_who_catches_may_move_twice_with_the_ball() {
    let mut scenario = catch_after_kick(get_right_id(9), -45.0);
    assert_eq!(scenario.drain_calls(), ["goalie_catch_ball_l", "free_kick_l"]);
    for y in [5.0, 10.0, 15.0] {
        scenario.command_and_step(get_left_id(1), Command::Move(Vector::new(-40.0, y)));
    }
    assert_near(scenario.ball().position, -39.615, 10.0);
    assert!(
        scenario.take_percepts(get_left_id(1)).contains(&Percept::Error("too_many_moves".into()))
    );
}

#[test]
fn catch_outside_the_penalty_area_is_a_catch_fault() {
    assert_eq!(catch_after_kick(get_right_id(9), -30.0).mode(), CatchFault(Left));
    let mut scenario = catch_after_kick(get_right_id(9), -45.0);
    scenario.command_and_step(get_left_id(1), Command::Move(Vector::new(-30.0, 0.0)));
    assert_eq!(scenario.mode(), CatchFault(Left));
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (31, FreeKick(Right)));
}

#[test]
fn a_back_pass_gives_an_indirect_kick_outside_the_goal_area() {
    let mut scenario = catch_after_kick(get_left_id(2), -49.0);
    assert_eq!(scenario.mode(), BackPass(Left));
    assert_near(scenario.ball().position, -47.0, 0.0);
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (30, IndirectFreeKick(Right)));
}

fn create_strict_scenario() -> Scenario {
    Scenario::with_params(
        ServerParams { foul_detect_probability: 1.0, ..create_noiseless_params() },
        1,
    )
}

/// Right 2 tackles at `x` through left 9, who has the ball and faces away.
fn tackle_from_behind(scenario: &mut Scenario, x: f64, victim_runs: bool, foul: bool) {
    scenario.set_ball([x + 1.1, 0.0], [0.0; 2]);
    scenario.set_player_pose(get_left_id(9), x + 0.65, 0.0, 0.0);
    scenario.set_player_pose(get_right_id(2), x, 0.0, 0.0);
    if victim_runs {
        scenario.command(get_left_id(9), &DASH);
    }
    scenario.command(get_right_id(2), &Command::Tackle { direction: 0.0, foul });
}

#[test]
fn a_foul_needs_danger_or_intent_and_a_card_needs_both() {
    for (victim_runs, intended, calls) in [
        (false, false, &[][..]),
        (true, false, &["foul_charge_r"]),
        (false, true, &["foul_charge_r"]),
        (true, true, &["foul_charge_r", "yellow_card_r_2"]),
    ] {
        let mut scenario = create_strict_scenario();
        tackle_from_behind(&mut scenario, 0.0, victim_runs, intended);
        assert_eq!(scenario.drain_calls(), calls);
    }
}

#[test]
fn a_foul_in_the_area_gives_an_indirect_kick_and_a_second_card_is_red() {
    let mut scenario = create_strict_scenario();
    tackle_from_behind(&mut scenario, 40.0, true, true);
    scenario.wait_for_call();
    assert_eq!(scenario.mode(), IndirectFreeKick(Left));
    scenario.set_mode(PlayOn);
    scenario.drain_calls();
    tackle_from_behind(&mut scenario, 0.0, true, true);
    assert_eq!(scenario.drain_calls(), ["foul_charge_r", "yellow_card_r_2", "red_card_r_2"]);
    assert!(!scenario.is_present(get_right_id(2)));
    assert_eq!(scenario.rejoin(get_right_id(2)), Err("red_carded_player"));
}

#[test]
fn goalie_with_uniform_number_2_can_catch_and_number_1_cannot() {
    let rules = draw_rules(create_noiseless_params(), Default::default(), 1);
    let mut stadium = Stadium::new(rules.into(), 1);
    assert_eq!(
        [false, true].map(|is_goalie| stadium.join(Left, is_goalie)),
        [1, 2].map(get_left_id).map(Some)
    );
    stadium.kick_off();
    stadium.set_mode(PlayOn);
    assert_eq!(stadium.frame().players[get_left_id(2).index()].type_id, 0);
    stadium.place_ball(Motion::at_rest(Vector::new(-47.0, 0.0)));
    for (number, y, expected) in [(1, -0.4, PlayOn), (2, 0.4, FreeKick(Left))] {
        stadium.place_player(
            get_left_id(number),
            Motion::at_rest(Vector::new(-47.6, y)),
            0.0.into(),
        );
        stadium.command(get_left_id(number), &CATCH);
        assert_eq!(stadium.mode(), expected);
    }
}

#[test]
fn foul_push_ends_in_a_free_kick_and_pause_ends_when_the_ball_moves() {
    let mut scenario = Scenario::new();
    scenario.set_mode(PlayMode::from_name("foul_push_l").unwrap());
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (31, FreeKick(Right)));
    scenario.set_mode(PlayMode::from_name("pause").unwrap());
    scenario.step_cycles(5);
    scenario.set_ball([0.0; 2], [1.0, 0.0]);
    assert_eq!((scenario.wait_for_call(), scenario.mode()), (1, PlayOn));
}
