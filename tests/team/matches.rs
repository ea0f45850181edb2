//! Whole matches.

use std::convert::Infallible;

use kickchain::analysis::{MatchStatistics, TeamStatistics, has_touched_ball};
use kickchain::arena::embedded::{Match, normal_time};
use kickchain::protocol::{Participant, RefereeCall, Wire};
use kickchain::rules::{PlayMode, PlayerId, ServerParams, Side, UniformNumber};
use kickchain::team::Player;
use rayon::prelude::*;

use crate::common::load_default_team;

fn create_self_play_match(server: ServerParams, seed: u64) -> Match {
    Match::new([load_default_team(), load_default_team()], server, seed)
}

fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[test]
fn both_sides_score_and_take_every_set_play_in_twenty_matches() {
    let play_match = |seed| {
        let (mut game, mut statistics) =
            (create_self_play_match(normal_time(), seed), MatchStatistics::default());
        let Ok(()) = game.play_out::<Infallible>(|game| {
            statistics.add_frame(&game.stadium.frame(), &game.stadium.rules().server);
            Ok(())
        });
        assert_eq!(game.stadium.time(), 6000);
        statistics.teams
    };
    let matches: Vec<[TeamStatistics; 2]> = (1..=20).into_par_iter().map(play_match).collect();
    for side in 0..2 {
        let total = |count: fn(&TeamStatistics) -> u32| {
            matches.iter().map(|statistics| count(&statistics[side])).sum::<u32>()
        };
        assert!(total(|counts| counts.goals) >= 5);
        assert!(total(|counts| counts.kick_ins) > 0 && total(|counts| counts.corners) > 0);
        assert_eq!(total(|counts| counts.untaken_restarts), 0);
    }
}

#[test]
fn agent_acts_identically_on_embedded_percepts_and_wire_text() {
    let mut game = create_self_play_match(normal_time(), 3);
    let replica =
        |id: PlayerId| (Player::new(load_default_team()), Wire::new(id.side, "Ours", "Theirs"));
    let mut replicas: Vec<_> = PlayerId::all().map(replica).collect();
    let mut comparison_count = 0;
    while !game.is_over() {
        game.step_observed(|id, percepts, commands| {
            let (replica, wire) = &mut replicas[id.index()];
            for percept in percepts {
                let text = wire.format_percept(percept);
                replica.handle_percept(&wire.read_percept(&text).expect(&text));
            }
            assert_eq!(replica.select_commands(), commands, "{id:?} on {percepts:?}");
            comparison_count += 1;
        });
    }
    assert!(comparison_count > 20 * 6000);
}

#[test]
fn world_model_errors_are_small() {
    let mut game = create_self_play_match(normal_time(), 5);
    let (mut self_errors, mut ball, mut velocity) = (Vec::new(), Vec::new(), Vec::new());
    while game.stadium.time() < 2000 {
        let truth = game.stadium.frame();
        game.step_cycle();
        for (id, player) in game.iter_players().filter(|_| truth.mode == PlayMode::PlayOn) {
            let (world, position) = (player.get_world(), truth.players[id.index()].motion.position);
            self_errors.push(world.me.get_position().distance(id.side.orient_vector(position)));
            if position.distance(truth.ball.position) < 10.0 {
                ball.push(
                    world.ball.get_position().distance(id.side.orient_vector(truth.ball.position)),
                );
                velocity.push(
                    world.ball.motion.velocity.distance(id.side.orient_vector(truth.ball.velocity)),
                );
            }
        }
    }
    let errors = [self_errors, ball, velocity].map(compute_median);
    assert!(errors[0] < 0.034 && errors[1] < 0.07 && errors[2] < 0.0215, "{errors:?}");

    let frame = game.stadium.frame();
    let (_, observer) = game.iter_players().next().unwrap();
    for uniform_number in UniformNumber::all().skip(1) {
        let expected =
            frame.players[PlayerId { side: Side::Right, uniform_number }.index()].type_id;
        assert_eq!(
            observer.get_world().their_team[uniform_number].type_id,
            Some(expected),
            "type of opponent {uniform_number}"
        );
    }
}

#[test]
fn shootout_finishes_without_foul() {
    let mut goal_count = 0;
    for seed in 1..=4 {
        let mut game = create_self_play_match(
            ServerParams { half_time: 2, extra_half_time: 2, ..ServerParams::default() },
            seed,
        );
        let mut calls = Vec::new();
        while !game.is_over() {
            let before = game.stadium.frame();
            game.step_cycle();
            let now = game.stadium.frame();
            // The referee ends an attempt that the goalie kicks away by calling a foul on the taker.
            let is_save = |call: &RefereeCall| {
                let RefereeCall::PenaltyFoul(taker) = *call else { return false };
                let goalie =
                    PlayerId { side: taker.get_opponent(), uniform_number: UniformNumber::FIRST }
                        .index();
                before.mode == PlayMode::PenaltyTaken(taker)
                    && has_touched_ball(&before.players[goalie], &now.players[goalie])
            };
            calls.extend(
                game.stadium
                    .drain_rulings()
                    .map(|ruling| ruling.call)
                    .filter(|call| !is_save(call)),
            );
        }
        let count = |predicate: fn(&RefereeCall) -> bool| {
            calls.iter().filter(|call| predicate(call)).count()
        };
        assert_eq!(count(|call| matches!(call, RefereeCall::PenaltyWinner(_))), 1);
        assert_eq!(count(|call| matches!(call, RefereeCall::PenaltyFoul(_))), 0, "seed {seed}");
        assert_eq!(
            count(|call| matches!(call, RefereeCall::Mode(PlayMode::PenaltySetup(_)))),
            count(|call| matches!(call, RefereeCall::Mode(PlayMode::PenaltyTaken(_))))
        );
        goal_count += count(|call| matches!(call, RefereeCall::Mode(PlayMode::PenaltyScore(_))));
    }
    assert!(goal_count > 0);
}
