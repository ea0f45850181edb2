//! Plays a match with exploration, and records its samples.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::experience::Experience;
use super::recorder::Recorder;
use crate::arena::embedded::Match;
use crate::arena::scenario::Scenario;
use crate::learn::state_features::find_ball_holders;
use crate::protocol::Frame;
use crate::rules::{PlayMode, Side, pitch};
use crate::team::Playbook;

/// The probability that a decision is sampled among the leading actions.
const EXPLORATION_RATE: f64 = 0.06;
/// The same probability in a branch, which exists to try alternatives.
const BRANCH_EXPLORATION_RATE: f64 = 0.15;
/// The distance from the goal within which a possession is an attack, in metres.
const ATTACK_DISTANCE: f64 = 24.0;
/// The distance from the goal at which a branch ends, in metres.
const BRANCH_END_DISTANCE: f64 = 36.0;
/// The cycles of an attack between two branches.
const BRANCH_PERIOD: u32 = 8;
/// The maximum length of a branch, in cycles.
const MAX_BRANCH_CYCLES: u32 = 35;
/// The small-sided episodes that accompany each match, and their maximum length in cycles.
const DRILL_COUNT: u32 = 15;
const MAX_DRILL_CYCLES: u32 = 80;

/// Plays `game` to its end, and returns the samples of the Kickchain players on `sides`.
///
/// Play near a goal is rare and decides the match, so every attack is also continued in branches:
/// copies of the match with other random numbers.
pub(super) fn play_for_experience(game: Match, sides: &[Side], seed: u64) -> Experience {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut main_line = RecordedMatch::new(game, sides, EXPLORATION_RATE);
    let (mut branches, mut next_branch_time) = (Experience::default(), 0);
    while !main_line.game.is_over() {
        main_line.step_cycle(&mut rng);
        let RecordedMatch { game, frame, .. } = &main_line;
        let attacker = find_ball_holders(frame, game.stadium.rules()).find(|holder| {
            sides.contains(&holder.side) && get_goal_distance(frame, holder.side) < ATTACK_DISTANCE
        });
        if let Some(attacker) = attacker.filter(|_| frame.time >= next_branch_time) {
            next_branch_time = frame.time + BRANCH_PERIOD;
            branches.append_episodes(play_branch(game.clone(), sides, attacker.side, &mut rng));
        }
    }
    let mut experience = main_line.recorder.into_experience();
    experience.append_episodes(branches);
    experience
}

/// Plays episodes of `scenario` with `team` on both sides, and returns their samples. Full matches
/// never contain the empty pitch of a penalty shoot-out or of a user's drill.
pub(super) fn play_drills(scenario: &Scenario, team: &Arc<Playbook>, seed: u64) -> Experience {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let (mut experience, teams) = (Experience::default(), [team.clone(), team.clone()]);
    for _ in 0..DRILL_COUNT {
        let game = scenario.start_episode(&teams, rng.random()).game;
        let drill = RecordedMatch::new(game, &[Side::Left], BRANCH_EXPLORATION_RATE);
        let is_cleared = |frame: &Frame| frame.ball.position.x < 0.0;
        experience.append_episodes(drill.play_episode(MAX_DRILL_CYCLES, is_cleared, &mut rng));
    }
    experience
}

fn play_branch(
    mut game: Match,
    sides: &[Side],
    attacker: Side,
    rng: &mut impl RngExt,
) -> Experience {
    game.stadium.reseed(rng.random());
    let is_cleared = |frame: &Frame| get_goal_distance(frame, attacker) > BRANCH_END_DISTANCE;
    RecordedMatch::new(game, sides, BRANCH_EXPLORATION_RATE).play_episode(
        MAX_BRANCH_CYCLES,
        is_cleared,
        rng,
    )
}

fn get_goal_distance(frame: &Frame, attacker: Side) -> f64 {
    attacker.orient_vector(frame.ball.position).distance(pitch::THEIR_GOAL)
}

struct RecordedMatch<'a> {
    /// The sides that explore, and whose actions are recorded.
    sides: &'a [Side],
    game: Match,
    /// The current state of `game`.
    frame: Frame,
    recorder: Recorder,
    exploration_rate: f64,
}

impl<'a> RecordedMatch<'a> {
    fn new(game: Match, sides: &'a [Side], exploration_rate: f64) -> Self {
        Self {
            frame: game.stadium.frame(),
            game,
            sides,
            recorder: Recorder::default(),
            exploration_rate,
        }
    }

    /// Plays until play stops, `is_finished` is true, or `max_cycles` have passed.
    fn play_episode(
        mut self,
        max_cycles: u32,
        is_finished: impl Fn(&Frame) -> bool,
        rng: &mut impl RngExt,
    ) -> Experience {
        for _ in 0..max_cycles {
            self.step_cycle(rng);
            if self.frame.mode != PlayMode::PlayOn || is_finished(&self.frame) {
                break;
            }
        }
        self.recorder.into_experience()
    }

    fn step_cycle(&mut self, rng: &mut impl RngExt) {
        let sample = rng.random_bool(self.exploration_rate).then(|| rng.random());
        self.game
            .players_mut()
            .filter(|(id, _)| self.sides.contains(&id.side))
            .for_each(|(_, player)| player.record_next_action(sample));
        self.game.step_cycle();
        let players = self.game.players_mut();
        let actions: Vec<_> =
            players.filter_map(|(id, player)| Some((id, player.take_action()?))).collect();
        let previous = std::mem::replace(&mut self.frame, self.game.stadium.frame());
        self.recorder.record_cycle(&previous, &self.frame, &actions, self.game.stadium.rules());
    }
}
