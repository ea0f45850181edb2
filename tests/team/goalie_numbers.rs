//! Goalies whose uniform number is not 1.

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::geometry::{Angle, Vector};
use kickchain::protocol::Participant;
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, PlayerId, Side};
use kickchain::sim::Stadium;
use kickchain::team::Player;

use crate::common::load_default_team;

/// Joins a left team whose goalie has uniform number `goalie_number`.
fn join_team(stadium: &mut Stadium, size: u8, goalie_number: u8) -> Vec<(PlayerId, Player)> {
    let join_player = |number| {
        let mut player = Player::new(load_default_team());
        player.declare_goalie(number == goalie_number);
        (stadium.join(Side::Left, number == goalie_number).unwrap(), player)
    };
    (1..=size).map(join_player).collect()
}

fn step_cycles(stadium: &mut Stadium, players: &mut [(PlayerId, Player)], cycle_count: u32) {
    for _ in 0..cycle_count {
        for (id, player) in players.iter_mut() {
            let mut percepts = Vec::new();
            stadium.percepts(*id, &mut percepts);
            percepts.iter().for_each(|percept| player.handle_percept(percept));
            player.select_commands().iter().for_each(|command| stadium.command(*id, command));
        }
        stadium.step();
    }
}

#[test]
fn goalie_that_joins_second_lines_up_in_goal_and_catches() {
    let mut stadium = Match::create_empty(normal_time(), 1).stadium;
    let mut players = join_team(&mut stadium, 11, 2);
    step_cycles(&mut stadium, &mut players, 20);
    let frame = stadium.frame();
    let deepest =
        frame.iter_active_players().filter(|(_, player)| player.motion.position.x < -40.0);
    assert_eq!(deepest.map(|(id, _)| id.uniform_number.to_number()).collect::<Vec<_>>(), [2]);

    stadium.set_mode(PlayMode::PlayOn);
    stadium
        .place_ball(Motion { position: Vector::new(-34.0, 0.0), velocity: Vector::new(-2.0, 0.0) });
    step_cycles(&mut stadium, &mut players, 20);
    assert_eq!(stadium.mode(), PlayMode::FreeKick(Side::Left));
}

#[test]
fn opponent_number_1_counts_for_offside_line_if_it_is_a_field_player() {
    let mut stadium = Match::create_empty(normal_time(), 1).stadium;
    let mut players = join_team(&mut stadium, 2, 1);
    stadium.set_mode(PlayMode::PlayOn);
    stadium.set_referee(false);
    // The goalie, number 2, is too far away for its uniform number to be visible.
    for (is_goalie, position) in [(false, [10.0, 3.0]), (true, [50.0, 0.0]), (false, [4.0, -5.0])] {
        let id = stadium.join(Side::Right, is_goalie).unwrap();
        stadium.place_player(id, Motion::at_rest(position.into()), Angle::HALF_TURN);
    }
    let [_, (observer, _)] = players[..] else { unreachable!("the team has two players") };
    for _ in 0..12 {
        stadium.place_ball(Motion::at_rest(Vector::new(-2.0, 0.0)));
        stadium.place_player(observer, Motion::at_rest(Vector::new(-6.0, 0.0)), Angle::ZERO);
        step_cycles(&mut stadium, &mut players, 1);
    }
    let world = players[1].1.get_world();
    assert_ne!(world.their_team.goalie.to_number(), 1);
    assert!(
        (world.estimate_offside_line() - 10.0).abs() < 2.0,
        "{}",
        world.estimate_offside_line()
    );
}
