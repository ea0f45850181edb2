//! Range checks of the server and player parameters.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use kickchain::geometry::Vector;
use kickchain::protocol::Participant;
use kickchain::rules::motion::Motion;
use kickchain::rules::{PlayMode, PlayerId, PlayerParams, PlayerType, ServerParams, Side};
use kickchain::sim::{Stadium, draw_rules};
use kickchain::team::{Coach, Player};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::common::load_default_team;

const CASE_COUNT: u64 = 60;
const CYCLES_PER_CASE: u32 = 48;
/// Cycles between the random set plays that exercise the referee and the behaviours.
const SET_PLAY_INTERVAL: u32 = 12;

type Ranges = &'static [(&'static str, RangeInclusive<f64>)];

#[test]
fn every_numeric_parameter_rejects_values_outside_its_range() {
    macro_rules! check_ranges {
        ($parameters:ty, $boolean_count:expr) => {
            let defaults = <$parameters>::default();
            assert_eq!(defaults.validate(), Ok(()));
            assert_eq!(defaults.entries().len(), <$parameters>::RANGES.len() + $boolean_count);
            for (name, range) in <$parameters>::RANGES {
                let invalid_values = [range.start() - 1.0, range.end() + 1.0];
                for value in
                    invalid_values.into_iter().filter(|&value| value != i32::MAX as f64 + 1.0)
                {
                    let mut parameters = defaults.clone();
                    assert!(parameters.set(name, value));
                    let message = parameters.validate().unwrap_err().to_string();
                    assert!(message.starts_with(&format!("{name} must be between")), "{message}");
                }
            }
        };
    }
    check_ranges!(ServerParams, 7);
    check_ranges!(PlayerParams, 1);
    check_ranges!(PlayerType, 0);
    assert!(ServerParams { ball_decay: f64::NAN, ..Default::default() }.validate().is_err());
}

/// Samples a bound or an interior value for a random subset of `ranges`.
fn sample_values(ranges: Ranges, rng: &mut Rng) -> Vec<(&'static str, f64)> {
    let count = *[1, 3, 10, ranges.len()].choose(rng).unwrap();
    let selected: Vec<_> = ranges.sample(rng, count).collect();
    let sample_value = |(name, range): &(&'static str, RangeInclusive<f64>)| {
        let (min, max) = (*range.start(), *range.end());
        let small = rng.random_range(-3.0..3.0_f64).clamp(min, max);
        (*name, *[min, max, small, rng.random_range(min..=max)].choose(rng).unwrap())
    };
    selected.into_iter().map(sample_value).collect()
}

/// Plays the default team against itself, and checks that the state stays finite.
fn play_short_match(server: ServerParams, player: PlayerParams, rng: &mut Rng) {
    let rules = draw_rules(server, player, rng.random());
    assert_eq!(rules.validate(), Ok(()));
    let (mut stadium, playbook) =
        (Stadium::new(Arc::new(rules), rng.random()), load_default_team());
    let mut players: Vec<_> = PlayerId::all()
        .map(|id| {
            (
                stadium.join(id.side, id.uniform_number.index() == 0).unwrap(),
                Player::new(playbook.clone()),
            )
        })
        .collect();
    let mut coach = Coach::new(playbook);
    stadium.join_coach(Side::Left);
    let mut percepts = Vec::new();
    for cycle in 1..=CYCLES_PER_CASE {
        if cycle % SET_PLAY_INTERVAL == 3 {
            stadium.kick_off();
            start_random_set_play(&mut stadium, rng);
        }
        stadium.coach_percepts(Side::Left, &mut percepts);
        percepts.drain(..).for_each(|percept| coach.handle_percept(&percept));
        coach
            .select_commands()
            .iter()
            .for_each(|command| stadium.coach_command(Side::Left, command));
        for (id, player) in &mut players {
            stadium.percepts(*id, &mut percepts);
            percepts.drain(..).for_each(|percept| player.handle_percept(&percept));
            player.select_commands().iter().for_each(|command| stadium.command(*id, command));
        }
        stadium.step();
    }
    let frame = stadium.frame();
    for motion in frame.players.iter().map(|player| player.motion).chain([frame.ball]) {
        assert!((motion.position + motion.velocity).length().is_finite(), "{motion:?}");
    }
}

fn start_random_set_play(stadium: &mut Stadium, rng: &mut Rng) {
    use PlayMode::*;
    let id = PlayerId::from_index(rng.random_range(0..22));
    let position = Vector::new(rng.random_range(-50.0..50.0), rng.random_range(-25.0..25.0));
    stadium.place_ball(Motion::at_rest(position));
    stadium.place_player(id, Motion::at_rest(position - Vector::new(0.5, 0.0)), 0.0.into());
    let set_plays = [FreeKick, KickIn, CornerKick, GoalKick, PenaltyReady, |_| PlayOn, |_| PlayOn];
    stadium.set_mode(set_plays.choose(rng).unwrap()(id.side));
}

#[test]
fn no_accepted_parameter_values_panic_a_match() {
    let mut failures = Vec::new();
    for seed in 0..CASE_COUNT {
        let mut rng = Rng::seed_from_u64(seed);
        let (mut server, mut player) = (ServerParams::default(), PlayerParams::default());
        let server_values = sample_values(ServerParams::RANGES, &mut rng);
        server_values.iter().for_each(|&(name, value)| assert!(server.set(name, value)));
        let mut player_values = sample_values(PlayerParams::RANGES, &mut rng);
        // A minimum above its maximum is not accepted, so such a value is skipped.
        player_values.retain(|&(name, value)| {
            let mut changed = player.clone();
            changed.set(name, value) && changed.validate().is_ok() && player.set(name, value)
        });
        // Type sampling dominates the running time if there are hundreds of unsatisfiable types.
        player.player_types = player.player_types.min(18);
        assert_eq!(server.validate(), Ok(()));
        if catch_unwind(AssertUnwindSafe(|| play_short_match(server, player, &mut rng))).is_err() {
            failures.push(format!("seed {seed}: {server_values:?} {player_values:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
