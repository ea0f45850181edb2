//! Trains and evaluates routines on the episodes of a scenario.

use std::sync::Arc;

use rayon::prelude::*;

use super::episode::{SetPlayResult, play_set_play};
use super::parameters::{add_trainable_entries, create_untrained_kicker, list_parameters};
use crate::arena::scenario::{Scenario, StartState};
use crate::arena::series::derive_match_seed;
use crate::geometry::Vector;
use crate::learn::TerminalValue;
use crate::learn::free_kick::SuccessRates;
use crate::learn::parameter_gradient::{Objective, Schedule, ascend_gradient};
use crate::rules::{Side, UniformNumber, pitch};
use crate::sim::Stadium;
use crate::tactics::{Restart, RestartKind, Routine};
use crate::team::Playbook;

/// A routine's gradients are larger than those of open play, and so allow a higher rate.
const LEARNING_RATE: f64 = 0.1;
/// The distance of a player's position from the ball within which its part is trained, in metres.
const MAX_TRAINED_DISTANCE: f64 = 45.0;
/// Metres beyond the scenario's ball positions to which an untrained routine also applies.
const BALL_X_MARGIN: f64 = 3.0;

/// A scenario on which no routine can be trained.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RoutineTrainingError {
    /// The start state with this index is not a restart of its attacker.
    #[error(
        "starts[{0}].mode: expected a set play of the attacker, such as corner_kick_l; `kickchain reinforce` trains on open play"
    )]
    NoRestart(usize),
    /// The start state with this index is another kind of restart than the first.
    #[error(
        "starts[{0}].mode: expected the same kind of set play as in starts[0], since a routine is for one kind"
    )]
    MixedRestarts(usize),
}

/// A scenario of one kind of restart, with the team that learns and its opponents.
pub struct RoutineTraining {
    scenario: Scenario,
    team: Arc<Playbook>,
    opponents: Vec<Arc<Playbook>>,
    restart: Restart,
    seed: u64,
}

impl RoutineTraining {
    /// `team` takes the set play if `is_ours`, and otherwise defends it. It plays `opponents` in
    /// rotation, or without any a copy of itself.
    pub fn new(
        scenario: Scenario,
        team: Arc<Playbook>,
        mut opponents: Vec<Arc<Playbook>>,
        is_ours: bool,
        seed: u64,
    ) -> Result<Self, RoutineTrainingError> {
        let find_kind = |(index, start): (usize, &StartState)| {
            RestartKind::from_play_mode(start.mode, start.is_caught, false)
                .filter(|(_, taker)| start.attacker.is_none_or(|attacker| attacker == *taker))
                .map(|(kind, _)| kind)
                .ok_or(RoutineTrainingError::NoRestart(index))
        };
        let kinds = scenario
            .get_starts()
            .iter()
            .enumerate()
            .map(find_kind)
            .collect::<Result<Vec<_>, _>>()?;
        if let Some(index) = kinds.iter().position(|kind| *kind != kinds[0]) {
            return Err(RoutineTrainingError::MixedRestarts(index));
        }
        if opponents.is_empty() {
            opponents.push(team.clone());
        }
        Ok(Self { scenario, team, opponents, restart: Restart { kind: kinds[0], is_ours }, seed })
    }

    /// The restart whose routine is trained.
    pub fn get_restart(&self) -> Restart {
        self.restart
    }

    /// The learning team's own routine, if it has one.
    pub fn get_team_routine(&self) -> Option<&Routine> {
        self.team.set_plays[self.restart].routine.as_deref()
    }

    /// The routine before training: no shifts and no runs, and a kicker that selects at random.
    /// Since it learns only from the scenario, it applies only near the scenario's ball positions.
    pub fn create_untrained_routine(&self) -> Routine {
        let limits = self
            .iter_ball_areas()
            .map(|(centre, spread)| [centre.x - spread.x, centre.x + spread.x]);
        let [min, max] = limits
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[min, max], [low, high]| {
                [min.min(low - BALL_X_MARGIN), max.max(high + BALL_X_MARGIN)]
            });
        let mut routine = Routine::default();
        routine.ball_x = Some([min, max].map(|x| x.clamp(-pitch::HALF_LENGTH, pitch::HALF_LENGTH)));
        routine.kicker = self.restart.is_ours.then(create_untrained_kicker);
        routine
    }

    /// Trains `routine` on `episode_count` episodes, and calls `on_rewards` with the takers' rewards
    /// in each batch. The trained kicker always selects its best target.
    pub fn train_routine(
        &self,
        routine: &Routine,
        episode_count: u32,
        mut on_rewards: impl FnMut(&[f64]),
    ) -> Routine {
        let (mut routine, is_ours) = (routine.clone(), self.restart.is_ours);
        let players = self.list_trained_players(&routine);
        add_trainable_entries(&mut routine, &players, is_ours);
        let sign = if is_ours { 1.0 } else { -1.0 };
        let (mut values, scales): (Vec<_>, _) = (list_parameters(&mut routine, is_ours).iter())
            .map(|parameter| (*parameter.value, sign * parameter.scale))
            .unzip();
        let objective = RoutineObjective { training: self, routine, scales };
        let schedule = Schedule {
            pair_count: episode_count / 2,
            learning_rate: LEARNING_RATE,
            seed: self.seed,
        };
        ascend_gradient(&mut values, &objective, schedule, &mut on_rewards);
        let mut trained = objective.build_routine(&values);
        trained.kicker.iter_mut().for_each(|kicker| kicker.temperature = 0.0);
        trained
    }

    /// The takers' rates with `routine`, or with `None` without one, in `episode_count` episodes that
    /// training does not use.
    pub fn evaluate_routine(&self, routine: Option<&Routine>, episode_count: u32) -> SuccessRates {
        let team = self.build_team(routine.cloned());
        let indicators = (0..episode_count).into_par_iter().map(|index| {
            let result = self.play_episode(&team, !self.seed, index, |_| {});
            [result.is_pass_completed, result.is_goal, result.is_direct_shot]
        });
        SuccessRates::from_indicators(indicators, episode_count)
    }

    /// Plays the evaluation episode with `index`, and calls `on_cycle` after each cycle.
    pub fn replay_episode(&self, routine: &Routine, index: u32, on_cycle: impl FnMut(&Stadium)) {
        self.play_episode(&self.build_team(Some(routine.clone())), !self.seed, index, on_cycle);
    }

    /// Whether the learning team plays on the left in the episode with `index`.
    pub(super) fn is_team_left(&self, index: u32) -> bool {
        let taker = self.scenario.get_start(self.get_start_index(index)).mode.get_set_play_taker();
        (taker == Some(Side::Left)) == self.restart.is_ours
    }

    /// Each start state meets every opponent before the next is used.
    fn get_start_index(&self, episode_index: u32) -> u64 {
        u64::from(episode_index) / self.opponents.len() as u64
    }

    /// The centre and the spread of the ball in each start state, in the learning team's frame.
    fn iter_ball_areas(&self) -> impl Iterator<Item = (Vector, Vector)> {
        self.scenario.get_starts().iter().filter_map(|start| {
            let taker = start.mode.get_set_play_taker()?;
            let side = if self.restart.is_ours { taker } else { taker.get_opponent() };
            let (centre, spread) = start.get_ball_area();
            Some((side.orient_vector(centre), spread))
        })
    }

    /// The field players, but for the taker, whose formation puts them near a ball of the scenario.
    fn list_trained_players(&self, routine: &Routine) -> Vec<UniformNumber> {
        let tactics = &self.team.tactics;
        let open_play = if self.restart.is_ours { &tactics.attack } else { &tactics.defence };
        let formation = self.team.set_plays[self.restart].formation.as_ref().unwrap_or(open_play);
        let is_near = |number: &UniformNumber| {
            self.iter_ball_areas().any(|(centre, _)| {
                let ball = Vector::new(centre.x, centre.y.abs());
                formation.get_home_positions(ball)[number.index()].distance(ball)
                    < MAX_TRAINED_DISTANCE
            })
        };
        let field_players = UniformNumber::all().skip(1);
        field_players.filter(|number| Some(*number) != routine.taker).filter(is_near).collect()
    }

    fn build_team(&self, routine: Option<Routine>) -> Arc<Playbook> {
        let mut team = self.team.as_ref().clone();
        team.set_plays[self.restart].routine = routine.map(Arc::new);
        Arc::new(team)
    }

    fn play_episode(
        &self,
        team: &Arc<Playbook>,
        seed: u64,
        index: u32,
        on_cycle: impl FnMut(&Stadium),
    ) -> SetPlayResult {
        let mut teams =
            [team.clone(), self.opponents[index as usize % self.opponents.len()].clone()];
        teams.rotate_left(usize::from(!self.is_team_left(index)));
        let (seed, start_index) = (derive_match_seed(seed, index), self.get_start_index(index));
        let episode = self.scenario.start_custom_episode(&teams, seed, start_index, |_| {});
        play_set_play(episode, &TerminalValue::Network(team.planner.predictors.clone()), on_cycle)
    }
}

/// The takers' reward as a function of a routine's trainable numbers.
struct RoutineObjective<'a> {
    training: &'a RoutineTraining,
    routine: Routine,
    scales: Vec<f64>,
}

impl RoutineObjective<'_> {
    fn build_routine(&self, values: &[f64]) -> Routine {
        let mut routine = self.routine.clone();
        let parameters = list_parameters(&mut routine, self.training.restart.is_ours);
        parameters
            .into_iter()
            .zip(values)
            .for_each(|(parameter, &value)| parameter.set_value(value));
        routine
    }
}

impl Objective for RoutineObjective<'_> {
    fn get_scales(&self, _: u32) -> Vec<f64> {
        self.scales.clone()
    }

    fn play_episode(&self, parameters: &[f64], pair_index: u32) -> f64 {
        let team = self.training.build_team(Some(self.build_routine(parameters)));
        self.training.play_episode(&team, self.training.seed, pair_index, |_| {}).reward
    }
}
