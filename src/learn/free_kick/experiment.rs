//! Trains and evaluates policies in a scenario.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::episode::{Episode, WARM_UP_CYCLES, play_episode};
use super::gradient::compute_ascent_direction;
use super::scenario::{PlayerSetup, Scenario};
use crate::behavior::policy::{PLANNER_RANK_FEATURE, PolicyChoice, SetPlayPolicy, SoftmaxPolicy};
use crate::files::ValueError;
use crate::protocol::Frame;
use crate::rules::Rules;
use crate::tactics::{Role, SetPlays};
use crate::team::Playbook;

/// The index of the first evaluation episode. Training episodes have lower ones.
const FIRST_EVALUATION_INDEX: u64 = 1 << 31;
/// The confidence level of [`SuccessRates::goal_interval`].
const CONFIDENCE_LEVEL: f64 = 0.95;

/// A valid scenario, with its teams and its seed.
pub struct Experiment {
    scenario: Scenario,
    attackers: Playbook,
    defenders: Vec<Arc<Playbook>>,
    /// An episode's seed is this plus its index.
    base_seed: u64,
}

/// The results of a policy in evaluation episodes. Rates are from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SuccessRates {
    /// The number of episodes.
    #[serde(rename = "episodes")]
    pub episode_count: u32,
    /// The rate of completed passes.
    pub pass_rate: f64,
    /// The rate of goals.
    pub goal_rate: f64,
    /// Wilson's 95% interval of `goal_rate`.
    pub goal_interval: [f64; 2],
    /// The rate of kicks whose target is in the goal.
    pub direct_shot_rate: f64,
}

impl SuccessRates {
    /// The rates of `episode_count` episodes, from whether each had a pass, a goal and a direct shot.
    pub(in crate::learn) fn from_indicators(
        indicators: impl ParallelIterator<Item = [bool; 3]>,
        episode_count: u32,
    ) -> Self {
        let totals = indicators
            .map(|flags| flags.map(u32::from))
            .reduce(Default::default, |a, b| std::array::from_fn(|index| a[index] + b[index]));
        let sample_size = f64::from(episode_count.max(1));
        let [pass_rate, goal_rate, direct_shot_rate] =
            totals.map(|total| f64::from(total) / sample_size);
        let goal_interval = compute_wilson_interval(goal_rate, sample_size);
        Self { episode_count, pass_rate, goal_rate, goal_interval, direct_shot_rate }
    }
}

/// The outcome of one training episode.
#[derive(Clone, Debug)]
pub struct EpisodeRecord {
    /// Whether the pass was completed.
    pub is_pass_completed: bool,
    /// Whether the attackers scored.
    pub is_goal: bool,
    /// The scenario's reward for that outcome.
    pub reward: f64,
    /// The weights after the episode's batch: the kicker's, then the receiver's if it has any.
    pub weights: Arc<[f64]>,
}

impl Experiment {
    /// `team` attacks, and the defences are derived from it, all without its set plays.
    /// Fails if `scenario` is invalid.
    pub fn new(scenario: Scenario, team: &Playbook, seed: u32) -> Result<Self, ValueError> {
        scenario.check_values()?;
        // A routine would replace the positions and the policy that the experiment studies.
        let team = &Playbook { set_plays: SetPlays::default(), ..team.clone() };
        let mut attackers = team.clone();
        let settings = &mut attackers.tactics.settings;
        settings.free_kick_range = f64::INFINITY;
        if scenario.player_setup != PlayerSetup::FullTeams {
            settings.restart_wait = WARM_UP_CYCLES.into();
            let [_goalie, field_roles @ ..] = &mut settings.roles;
            field_roles.fill(Role::Forward);
        }
        let defenders = scenario.defence.make_playbooks(team);
        Ok(Self { scenario, attackers, defenders, base_seed: u64::from(seed) << u32::BITS })
    }

    /// Replaces the scenario's defence by `defenders`, which play in rotation, unless it is empty.
    #[must_use]
    pub fn with_defenders(self, defenders: Vec<Arc<Playbook>>) -> Self {
        if defenders.is_empty() { self } else { Self { defenders, ..self } }
    }

    /// The experiment's scenario.
    pub fn get_scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The policy before training.
    pub fn make_initial_policy(&self) -> SetPlayPolicy {
        /// Added to the weight of the planner's ranking, so that the match policy starts near the
        /// planner's own selection.
        const PLANNER_RANK_PRIOR: f64 = 5.0;
        let Scenario { method, temperature, initial_weight_range: [low, high], .. } = self.scenario;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.base_seed);
        let mut sample_weight = |name: &str| {
            let prior = if name == PLANNER_RANK_FEATURE { PLANNER_RANK_PRIOR } else { 0.0 };
            prior + low + (high - low) * rng.random::<f64>()
        };
        SetPlayPolicy::new(method, || SoftmaxPolicy {
            weights: method.get_feature_names().into_iter().map(&mut sample_weight).collect(),
            temperature,
        })
    }

    /// Trains `policy` at the scenario's temperature, and calls `on_episode` after each episode.
    pub fn train_policy(
        &self,
        policy: &mut SetPlayPolicy,
        on_episode: impl Fn() + Sync,
    ) -> Vec<EpisodeRecord> {
        let Scenario { episode_count, batch_size, temperature, .. } = self.scenario;
        policy.iter_policies_mut().for_each(|policy| policy.temperature = temperature);
        let mut records = Vec::new();
        for start in (0..episode_count).step_by(batch_size as usize) {
            let attackers = self.make_attackers(Some(policy));
            let batch: Vec<_> = (start..episode_count.min(start + batch_size))
                .into_par_iter()
                .map(|index| self.play_indexed_episode(&attackers, index.into(), |_, _| {}))
                .inspect(|_| on_episode())
                .collect();
            self.update_weights(&mut policy.kicker, &batch, |episode| &episode.kicker_choice);
            if let Some(receiver) = &mut policy.receiver {
                self.update_weights(receiver, &batch, |episode| &episode.receiver_choice);
            }
            let weights: Arc<[f64]> =
                policy.iter_policies().flat_map(|policy| &policy.weights).copied().collect();
            records.extend(batch.iter().map(|episode| EpisodeRecord {
                is_pass_completed: episode.is_pass_completed,
                is_goal: episode.is_goal,
                reward: self.get_reward(episode),
                weights: weights.clone(),
            }));
        }
        records
    }

    /// Evaluates `policy`, or with `None` the planner alone. The episodes depend only on the seed.
    pub fn evaluate_policy(
        &self,
        policy: Option<&SetPlayPolicy>,
        episode_count: u32,
    ) -> SuccessRates {
        let attackers = self.make_attackers(policy);
        let indicators = (0..episode_count).into_par_iter().map(|index| {
            let index = FIRST_EVALUATION_INDEX + u64::from(index);
            let episode = self.play_indexed_episode(&attackers, index, |_, _| {});
            let is_shot = episode.kicker_choice.as_ref().is_some_and(PolicyChoice::is_shot);
            [episode.is_pass_completed, episode.is_goal, is_shot]
        });
        SuccessRates::from_indicators(indicators, episode_count)
    }

    /// Plays the evaluation episode with `index`, and calls `on_frame` after each cycle.
    pub fn replay_episode(
        &self,
        policy: &SetPlayPolicy,
        index: u32,
        on_frame: impl FnMut(&Rules, &Frame),
    ) -> Episode {
        let index = FIRST_EVALUATION_INDEX + u64::from(index);
        self.play_indexed_episode(&self.make_attackers(Some(policy)), index, on_frame)
    }

    /// The attacking team with `policy`, or with `None` the planner alone.
    fn make_attackers(&self, policy: Option<&SetPlayPolicy>) -> Arc<Playbook> {
        let mut attackers = self.attackers.clone();
        match policy {
            Some(policy) => attackers.free_kick_policy = policy.clone(),
            None => attackers.tactics.settings.free_kick_range = 0.0,
        }
        Arc::new(attackers)
    }

    fn play_indexed_episode(
        &self,
        attackers: &Arc<Playbook>,
        index: u64,
        on_frame: impl FnMut(&Rules, &Frame),
    ) -> Episode {
        let defenders = &self.defenders[(index % self.defenders.len() as u64) as usize];
        let teams = [attackers.clone(), defenders.clone()];
        play_episode(&self.scenario, &teams, self.base_seed.wrapping_add(index), on_frame)
    }

    fn get_reward(&self, episode: &Episode) -> f64 {
        self.scenario.rewards[usize::from(episode.is_pass_completed) + usize::from(episode.is_goal)]
    }

    /// Applies one gradient step to `policy`, whose choice in an episode `get_choice` returns.
    fn update_weights(
        &self,
        policy: &mut SoftmaxPolicy,
        batch: &[Episode],
        get_choice: fn(&Episode) -> &Option<PolicyChoice>,
    ) {
        let baseline = if self.scenario.batch_size > 1 {
            batch.iter().map(|episode| self.get_reward(episode)).sum::<f64>() / batch.len() as f64
        } else {
            0.0
        };
        let samples: Vec<_> = batch
            .iter()
            .filter_map(|episode| {
                Some((get_choice(episode).as_ref()?, self.get_reward(episode) - baseline))
            })
            .collect();
        let direction = compute_ascent_direction(policy, &samples, self.scenario.natural_gradient);
        for (weight, step) in policy.weights.iter_mut().zip(direction) {
            *weight += self.scenario.learning_rate * step;
        }
    }
}

/// Wilson's score interval for a proportion `rate` of `sample_size` trials.
fn compute_wilson_interval(rate: f64, sample_size: f64) -> [f64; 2] {
    let z = Normal::standard().inverse_cdf((1.0 + CONFIDENCE_LEVEL) / 2.0);
    let correction = z * z / sample_size;
    let radius = z * ((rate * (1.0 - rate) + correction / 4.0) / sample_size).sqrt();
    [-radius, radius]
        .map(|offset| ((rate + correction / 2.0 + offset) / (1.0 + correction)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_interval_for_half_of_100_trials() {
        let [low, high] = compute_wilson_interval(0.5, 100.0);
        assert!((low - 0.40383).abs() < 1e-5 && (high - 0.59617).abs() < 1e-5, "{low} {high}");
    }
}
