//! One free kick, played by the real agents on the embedded simulator. The left team attacks.

use std::sync::Arc;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::placement::{TeamPositions, sample_positions};
use super::scenario::{PlayerSetup, Scenario};
use crate::arena::embedded::{Match, normal_time};
use crate::behavior::KICK_STANDOFF;
use crate::behavior::policy::PolicyChoice;
use crate::geometry::Vector;
use crate::protocol::Frame;
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Rules, Side, pitch};
use crate::team::Playbook;

/// Cycles after the kick at which an episode ends.
const MAX_CYCLES_AFTER_KICK: u32 = 70;
/// Cycles for which players are held in their cells, to localise. The kicker waits as long.
pub(super) const WARM_UP_CYCLES: u32 = 8;

/// The outcome of one free kick.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    /// Whether a teammate touched the ball after the kicker, or the kick itself scored.
    pub is_pass_completed: bool,
    /// Whether the attackers scored.
    pub is_goal: bool,
    /// The kicker's choice.
    pub kicker_choice: Option<PolicyChoice>,
    /// The receiver's choice, in the silent method.
    pub receiver_choice: Option<PolicyChoice>,
}

/// Plays the episode with `seed`. `teams` are the attackers and the defenders.
pub(super) fn play_episode(
    scenario: &Scenario,
    teams: &[Arc<Playbook>; 2],
    seed: u64,
    mut on_frame: impl FnMut(&Rules, &Frame),
) -> Episode {
    let (ball, positions) =
        sample_positions(scenario, teams, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut game = Match::create_empty(normal_time(), seed);
    let mut placements = add_players(&mut game, teams, positions);
    let kicker = place_kicker(&mut placements, ball);
    game.stadium.place_ball(Motion::at_rest(ball));
    game.stadium.set_mode(PlayMode::FreeKick(Side::Left));
    let hold_cycles =
        if scenario.player_setup == PlayerSetup::FullTeams { 1 } else { WARM_UP_CYCLES };
    let (mut episode, mut kick_cycle) = (Episode::default(), None);
    for cycle in 0.. {
        for &(id, position) in placements.iter().filter(|_| cycle < hold_cycles) {
            let body = if cycle == 0 {
                (ball - position).to_angle()
            } else {
                game.stadium.frame().players[id.index()].body
            };
            game.stadium.place_player(id, Motion::at_rest(position), body);
        }
        game.step_cycle();
        on_frame(game.stadium.rules(), &game.stadium.frame());
        let (mode, toucher) = (game.stadium.mode(), game.stadium.get_last_toucher());
        if mode == PlayMode::FreeKick(Side::Left) && kick_cycle.is_none() {
            continue;
        }
        episode.is_goal = mode == PlayMode::Goal(Side::Left);
        episode.is_pass_completed |=
            episode.is_goal || toucher.is_some_and(|id| id.side == Side::Left && id != kicker);
        // A deflected shot can still score, so the ball is lost only if it advances under 1 m more.
        let is_ball_lost = toucher.is_some_and(|id| id.side == Side::Right)
            && game.stadium.ball().velocity.x < 1.0 - game.stadium.rules().server.ball_decay;
        let last_cycle = *kick_cycle.get_or_insert(cycle) + MAX_CYCLES_AFTER_KICK;
        if mode != PlayMode::PlayOn || is_ball_lost || cycle >= last_cycle {
            break;
        }
    }
    for (id, player) in game.players_mut() {
        match player.take_policy_choice() {
            Some(choice) if id == kicker => episode.kicker_choice = Some(*choice),
            Some(choice) => episode.receiver_choice = Some(*choice),
            None => {}
        }
    }
    episode
}

/// Joins the players, and returns the position of each that is present.
fn add_players(
    game: &mut Match,
    teams: &[Arc<Playbook>; 2],
    positions: TeamPositions,
) -> Vec<(PlayerId, Vector)> {
    let mut placements = Vec::new();
    for ((side, team), positions) in Side::BOTH.into_iter().zip(teams).zip(positions) {
        for position in positions {
            let id = game.add_player(side, team.clone()).expect("a team has at most 11 players");
            match position {
                Some(position) => placements.push((id, position)),
                None => game.stadium.leave(id),
            }
        }
    }
    placements
}

/// Moves the attacker nearest to `ball` behind it, and returns that player.
fn place_kicker(placements: &mut [(PlayerId, Vector)], ball: Vector) -> PlayerId {
    let (kicker, position) = placements
        .iter_mut()
        .filter(|(id, _)| id.side == Side::Left)
        .min_by(|(_, a), (_, b)| a.distance(ball).total_cmp(&b.distance(ball)))
        .expect("every player setup has an attacker");
    *position = ball - (pitch::THEIR_GOAL - ball).to_unit_vector() * KICK_STANDOFF;
    *kicker
}
