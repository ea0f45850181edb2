//! Forces sampled actions in copies of a match.

use std::convert::Infallible;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::trial::{ActionCategory, Trial};
use crate::arena::embedded::Match;
use crate::arena::series::derive_match_seed;
use crate::learn::{create_training_match, find_ball_holders};
use crate::planner::{Action, ActionKind, Context, compute_attack_proximity};
use crate::rules::{PlayMode, PlayerId};
use crate::team::Playbook;

/// The probability with which a decision far from the goal is sampled.
const BASE_SAMPLING_RATE: f64 = 0.05;
/// Added to that probability per unit of the ball's goal proximity.
const SAMPLING_RATE_PER_PROXIMITY: f64 = 2.0;
/// An action's sampling weight is this minus its chance, which oversamples risky actions.
const WEIGHT_OFFSET: f64 = 1.1;
/// The cycles after which an undecided action has failed.
const TIMEOUT_CYCLES: u32 = 45;
/// The cycles after which possession counts as the success of a longer dribble.
const MAX_DRIBBLE_CYCLES: f64 = 5.0;

/// The trials of each of `match_count` parallel matches between `team` and randomised opponents.
/// `on_match_end` is called after each match.
pub fn collect_trials(
    team: &Arc<Playbook>,
    match_count: u32,
    seed: u64,
    on_match_end: impl Fn() + Sync,
) -> Vec<Vec<Trial>> {
    let play_match = |index| {
        let seed = derive_match_seed(seed, index);
        let trials = collect_match_trials(create_training_match(team, seed), seed);
        on_match_end();
        trials
    };
    (0..match_count).into_par_iter().with_max_len(1).map(play_match).collect()
}

/// Plays `game`, and at decisions sampled with `seed` tries one action of each category.
pub fn collect_match_trials(mut game: Match, seed: u64) -> Vec<Trial> {
    let (mut rng, mut trials) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    let Ok(()) = game.play_out::<Infallible>(|game| {
        let frame = game.stadium.frame();
        if let Some(player) = find_ball_holders(&frame, game.stadium.rules()).next() {
            let proximity =
                compute_attack_proximity(player.side.orient_vector(frame.ball.position));
            if rng.random::<f64>() < BASE_SAMPLING_RATE + SAMPLING_RATE_PER_PROXIMITY * proximity {
                add_decision_trials(game, player, &mut rng, &mut trials);
            }
        }
        Ok(())
    });
    trials
}

/// Adds the trials of the decision that `player` takes in the next cycle of `game`, if any.
fn add_decision_trials(
    game: &Match,
    player: PlayerId,
    rng: &mut impl RngExt,
    trials: &mut Vec<Trial>,
) {
    let mut preview = game.clone();
    preview.players_mut().for_each(|(id, agent)| agent.keep_decisions(id == player));
    preview.step_cycle();
    let Some(decision) = preview.players_mut().find_map(|(_, agent)| agent.take_decision()) else {
        return;
    };
    let context = Context::new(&decision.decision_state, game.stadium.rules());
    for category in ActionCategory::ALL {
        let root_actions = decision.chains.iter().map(|chain| chain.outlook.first);
        let candidates: Vec<_> = root_actions
            .filter(|action| ActionCategory::from_kind(action.kind) == Some(category))
            .collect();
        if let Ok(&action) = candidates.choose_weighted(rng, |action| WEIGHT_OFFSET - action.chance)
        {
            let succeeded = simulate_action(game.clone(), player, action);
            trials.extend(Trial::from_outcome(&context, action, succeeded));
        }
    }
}

/// Forces `action` on `player`, and returns whether it succeeds.
fn simulate_action(mut game: Match, player: PlayerId, action: Action) -> bool {
    game.players_mut()
        .filter(|(id, _)| *id == player)
        .for_each(|(_, agent)| agent.force_action(action));
    for cycle in 1..TIMEOUT_CYCLES {
        game.step_cycle();
        let (simulator, last_toucher) = (&game.stadium, game.stadium.get_last_toucher());
        if simulator.mode() != PlayMode::PlayOn
            || last_toucher.is_some_and(|id| id.side != player.side)
        {
            return simulator.mode() == PlayMode::Goal(player.side);
        }
        let is_complete = match action.kind {
            ActionKind::Shot => false,
            ActionKind::Dribble => {
                f64::from(cycle) >= action.cycles.min(MAX_DRIBBLE_CYCLES)
                    && find_ball_holders(&simulator.frame(), simulator.rules())
                        .any(|id| id.side == player.side)
            }
            _ => last_toucher.is_some_and(|id| id != player),
        };
        if is_complete {
            return true;
        }
    }
    false
}
