//! The team under the server's illegal-defence rule.

use std::sync::Arc;

use kickchain::arena::embedded::{Match, normal_time};
use kickchain::behavior::{Behavior, BehaviorContext, BehaviorOutput, Scope};
use kickchain::geometry::Vector;
use kickchain::protocol::RefereeCall;
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, ServerParams, Side, illegal_defense};

use crate::common::load_default_team;
use crate::stepping::{start_set_play, step_until_play_on};

const CORNER_POSITION: Vector = Vector::new(-51.5, 33.0);

/// Stands still, so that the defenders are not drawn out of position.
#[derive(Clone)]
struct StandStill;

impl Behavior for StandStill {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        Some(BehaviorOutput::stand_still(context.world))
    }
}

/// The right team takes a corner kick, after which the ball is kept out of reach in the left team's
/// half. Returns the offences called, and the left players in the zone at the end.
fn defend_corner_kick(illegal_defense_number: i32, seed: u64) -> (usize, usize) {
    let mut attackers = Arc::unwrap_or_clone(load_default_team());
    attackers.behaviors.add(Scope::PlayMode(PlayMode::PlayOn), StandStill);
    let server = ServerParams { illegal_defense_number, ..normal_time() };
    let mut game = Match::new([load_default_team(), Arc::new(attackers)], server.clone(), seed);
    step_until_play_on(&mut game);
    start_set_play(&mut game, PlayMode::CornerKick(Side::Right), CORNER_POSITION);
    step_until_play_on(&mut game);
    for _ in 0..server.illegal_defense_duration + 5 {
        game.stadium.place_ball(Motion::at_rest(CORNER_POSITION));
        game.step_cycle();
    }
    let offence = RefereeCall::Mode(PlayMode::IllegalDefense(Side::Left));
    let offence_count =
        game.stadium.drain_rulings().filter(|ruling| ruling.call == offence).count();
    let frame = game.stadium.frame();
    let in_zone = frame.iter_active_players().filter(|(id, player)| {
        id.side == Side::Left && illegal_defense::is_in_zone(player.motion.position, &server)
    });
    (offence_count, in_zone.count())
}

#[test]
fn defenders_leave_zone_only_if_rule_is_enabled() {
    for seed in 1..=3 {
        let (_, unrestricted_count) = defend_corner_kick(0, seed);
        assert!(unrestricted_count >= 4, "seed {seed}: {unrestricted_count}");
        for number in [2, 4] {
            let (offence_count, in_zone_count) = defend_corner_kick(number, seed);
            assert_eq!(offence_count, 0, "seed {seed}, number {number}");
            assert!((1..number as usize).contains(&in_zone_count), "seed {seed}: {in_zone_count}");
        }
    }
}

#[test]
fn full_match_has_no_illegal_defense() {
    let server = ServerParams { illegal_defense_number: 4, ..normal_time() };
    let mut game = Match::new([load_default_team(), load_default_team()], server, 1);
    while !game.is_over() {
        game.step_cycle();
        let mode = game.stadium.mode();
        assert!(!matches!(mode, PlayMode::IllegalDefense(_)), "cycle {}", game.stadium.time());
    }
}
