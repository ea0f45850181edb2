//! Motion, touches and collisions.

use kickchain::geometry::Vector;
use kickchain::protocol::{Command, Percept};
use kickchain::rules::motion::Leg;
use kickchain::rules::{PlayerId, ServerParams};
use proptest::prelude::*;

use crate::scenario::*;

#[test]
fn only_the_first_body_command_of_a_cycle_counts() {
    let mut scenario = Scenario::new();
    scenario.set_player_pose(get_left_id(2), -10.0, 0.0, 0.0);
    scenario.command(get_left_id(2), &DASH);
    scenario.command_and_step(get_left_id(2), Command::Turn { moment: 90.0 });
    let player = scenario.get_player_frame(get_left_id(2));
    assert_near(player.motion.position, -9.4, 0.0);
    assert_eq!((player.body.to_degrees(), player.stamina.level), (0.0, 7945.0));
}

#[test]
fn a_two_legged_dash_turns_and_accelerates_at_once() {
    let mut scenario = Scenario::new();
    scenario.set_player_pose(get_left_id(2), -10.0, 0.0, 0.0);
    let leg = |power| Some(Leg { power, direction: 0.0 });
    scenario
        .command_and_step(get_left_id(2), Command::DashLegs { left: leg(100.0), right: leg(50.0) });
    assert_near(scenario.get_player_frame(get_left_id(2)).motion.position, -9.55, 0.0);
    assert!((scenario.get_player_frame(get_left_id(2)).body.to_degrees() - 28.648).abs() < 1e-3);
}

#[test]
fn tackle_freezes_the_player_for_ten_cycles() {
    let mut scenario = Scenario::new();
    scenario.command_and_step(get_left_id(2), Command::Tackle { direction: 0.0, foul: false });
    (0..12).for_each(|_| scenario.command_and_step(get_left_id(2), DASH));
    assert_eq!(scenario.get_player_frame(get_left_id(2)).counts.dash, 3);
}

#[test]
fn ball_reflects_off_a_post() {
    let mut scenario = Scenario::new();
    scenario.set_ball([51.295, 7.07], [2.0, 0.0]);
    scenario.step();
    assert_near(scenario.ball().position, 51.295, 7.07);
    assert_near(scenario.ball().velocity, -1.88, 0.0);
}

#[test]
fn clones_with_different_commands_have_equal_ball_noise() {
    let mut scenario = Scenario::with_params(ServerParams::default(), 1);
    scenario.set_ball([0.0; 2], [2.0, 0.0]);
    let mut other = scenario.clone();
    for _ in 0..10 {
        scenario.command_and_step(get_left_id(2), DASH);
        other.command_and_step(get_right_id(7), Command::Turn { moment: 50.0 });
    }
    assert_eq!(scenario.ball(), other.ball());
    assert_ne!(scenario.ball().position.y, 0.0);
}

fn generate_number() -> impl Strategy<Value = f64> {
    let extremes = [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, f64::MIN_POSITIVE, 0.0];
    prop_oneof![-200.0..200.0, proptest::sample::select(extremes.to_vec())]
}

fn generate_command() -> impl Strategy<Value = Command> {
    (generate_number(), generate_number(), 0..10_usize).prop_map(|(size, direction, kind)| {
        let leg = Leg { power: size, direction };
        [
            Command::Dash(leg),
            Command::DashLegs { left: Some(leg), right: None },
            Command::Turn { moment: size },
            Command::Kick { power: size, direction },
            Command::Tackle { direction, foul: size > 0.0 },
            Command::Catch { direction },
            Command::Move(Vector::new(size, direction)),
            Command::TurnNeck { moment: size },
            Command::ChangeFocus { distance: size, direction },
            Command::PointTo(Some((size, direction))),
        ][kind]
            .clone()
    })
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn ball_noise_is_bounded_by_ball_rand(x in -2.0..2.0, y in -2.0..2.0, seed: u64) {
        let mut scenario = Scenario::with_params(ServerParams::default(), seed);
        scenario.set_ball([0.0; 2], [x, y]);
        scenario.step();
        let (velocity, ball) = (Vector::new(x, y), scenario.ball());
        prop_assert!(ball.position.distance(velocity) <= 0.05 * velocity.length());
        prop_assert!(ball.velocity.distance(ball.position * 0.94) < 1e-12);
    }

    #[test]
    fn overlapping_players_are_separated_about_their_midpoint(x in -0.4..0.4, y in -0.4..0.4) {
        let mut scenario = Scenario::new();
        scenario.set_player_pose(get_left_id(2), 10.0, 0.0, 0.0);
        scenario.set_player_pose(get_right_id(2), 10.0 + x, y, 0.0);
        let [one, other] = [get_left_id(2), get_right_id(2)].map(|id| scenario.get_player_frame(id).motion.position);
        prop_assert!((one.distance(other) - 0.6).abs() < 1e-6);
        assert_near(one.lerp(other, 0.5), 10.0 + x / 2.0, y / 2.0);
    }

    #[test]
    fn state_stays_finite_for_any_command(commands in proptest::collection::vec(generate_command(), 60), seed: u64) {
        let mut scenario = Scenario::with_full_teams(ServerParams::default(), Default::default(), seed);
        let actors = [get_left_id(1), get_right_id(1)];
        for (index, command) in commands.into_iter().enumerate() {
            if index == 20 {
                scenario.kick_off();
                scenario.place_behind_ball(get_left_id(1), 0.0);
            }
            scenario.command_and_step(actors[index % 2], command);
            let percepts: Vec<Percept> = actors.iter().flat_map(|&id: &PlayerId| scenario.take_percepts(id)).collect();
            let text = format!("{:?} {:?}", scenario.frame().players[0], percepts.last());
            prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
            prop_assert!(scenario.ball().velocity.length() <= 3.0);
        }
    }
}

#[test]
fn tackle_below_protocol_12_scales_with_its_power() {
    for (power, distance) in [(50.0, 1.35), (500.0, 2.7), (-50.0, 0.0)] {
        let mut scenario = Scenario::new();
        scenario.place_behind_ball(get_left_id(2), 0.0);
        scenario.tackle_with_power(get_left_id(2), power, false);
        scenario.step();
        assert_near(scenario.ball().position, distance, 0.0);
    }
}
