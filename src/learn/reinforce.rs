//! Trains a team's positioning policy on the episodes of scenarios.

use std::sync::Arc;

use super::opponents::Opponents;
use super::parameter_gradient::{Objective, Schedule, ascend_gradient};
use crate::arena::scenario::Scenario;
use crate::arena::series::derive_match_seed;
use crate::behavior::PositioningPolicy;
use crate::team::Playbook;

/// With a higher rate, the noise of some ten thousand episodes outweighs their gradient.
const LEARNING_RATE: f64 = 0.03;

/// One training run of a positioning policy.
pub struct Reinforcement<'a> {
    /// The scenarios, in rotation; at least one.
    pub scenarios: &'a [Scenario],
    /// The team whose policy is trained further.
    pub team: &'a Playbook,
    /// Without any, the team plays itself, and each episode trains both its attack and its
    /// defence. Otherwise it attacks and defends in turn.
    pub opponents: &'a Opponents,
    /// The number of episodes, rounded down to an even one.
    pub episode_count: u32,
    /// Selects the episodes and the perturbations.
    pub seed: u64,
}

impl Reinforcement<'_> {
    /// Returns the trained policy. Calls `on_batch` with the number of episodes of each batch.
    pub fn train_policy(&self, mut on_batch: impl FnMut(usize)) -> PositioningPolicy {
        let mut parameters = self.team.positioning_policy.to_parameters();
        let schedule = Schedule {
            pair_count: self.episode_count / 2,
            learning_rate: LEARNING_RATE,
            seed: self.seed,
        };
        ascend_gradient(&mut parameters, self, schedule, |rewards| on_batch(rewards.len()));
        PositioningPolicy::from_parameters(&parameters)
    }

    /// The opponent of the pair `pair_index`, if any, and whether it attacks.
    fn select_opponent(&self, pair_index: u32) -> Option<(&Arc<Playbook>, bool)> {
        let opponents = self.opponents.get_playbooks();
        let round = pair_index as usize / self.scenarios.len();
        let opponent = &opponents[(round / 2).checked_rem(opponents.len())?];
        Some((opponent, round.is_multiple_of(2)))
    }
}

/// The reward is the attackers' goal difference.
impl Objective for Reinforcement<'_> {
    fn get_scales(&self, pair_index: u32) -> Vec<f64> {
        let is_opponent_attacking = self.select_opponent(pair_index).map(|(_, attacks)| attacks);
        let scales = PositioningPolicy::iter_parameters().map(|(duty, _)| match duty.is_attack() {
            is_attack if Some(is_attack) == is_opponent_attacking => 0.0,
            true => duty.get_offset_scale(),
            false => -duty.get_offset_scale(),
        });
        scales.collect()
    }

    fn play_episode(&self, parameters: &[f64], pair_index: u32) -> f64 {
        let positioning_policy = PositioningPolicy::from_parameters(parameters);
        let team = Arc::new(Playbook { positioning_policy, ..self.team.clone() });
        let scenario = &self.scenarios[pair_index as usize % self.scenarios.len()];
        let seed = derive_match_seed(self.seed, pair_index);
        // Each start state meets every opponent in both roles before the next is used.
        let period = self.scenarios.len() * (2 * self.opponents.get_playbooks().len()).max(1);
        let start_index = u64::from(pair_index) / period as u64;
        let attacker = scenario.find_attacker(seed, start_index);
        let mut teams = [team.clone(), team];
        if let Some((opponent, attacks)) = self.select_opponent(pair_index) {
            let side = if attacks { attacker } else { attacker.get_opponent() };
            teams[side.index()] = opponent.clone();
        }
        let mut episode = scenario.start_custom_episode(&teams, seed, start_index, |_| {});
        while episode.step_cycle().is_none() {}
        let [left_goals, right_goals] = episode.game.stadium.score().map(f64::from);
        attacker.get_sign() * (left_goals - right_goals)
    }
}
