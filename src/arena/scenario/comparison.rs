//! Plays the same episodes with several teams, on all threads.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::episode::Episode;
use super::format::Scenario;
use super::report::{Accumulator, ComparisonReport, Metrics, measure_episode};
use crate::analysis::MatchStatistics;
use crate::arena::embedded::TEAM_NAMES;
use crate::arena::series::derive_match_seed;
use crate::files::{self, FileError};
use crate::protocol::log::RcgWriter;
use crate::rules::Side;
use crate::team::Playbook;

/// Seeds whose results are held in memory at once.
const BATCH_SIZE: usize = 1024;

/// Episodes that each team plays with the same start states, opponents and seeds.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    /// The scenarios.
    pub scenarios: &'a [Scenario],
    /// The teams to compare.
    pub teams: &'a [Arc<Playbook>],
    /// The opponents, which are used in rotation.
    pub opponents: &'a [Arc<Playbook>],
    /// The side that `teams` play.
    pub side: Side,
    /// The number of episodes for each team in each scenario.
    pub episode_count: u32,
    /// The seed from which [`derive_match_seed`] derives those of the episodes.
    pub seed: u64,
    /// An existing directory for the rcg log of each episode.
    pub log_directory: Option<&'a Path>,
}

impl Comparison<'_> {
    /// Plays all episodes, and calls `on_episode` after each. The report does not depend on the
    /// number of threads.
    ///
    /// # Panics
    /// If there is no opponent.
    pub fn play_episodes(
        &self,
        on_episode: impl Fn() + Sync,
    ) -> Result<ComparisonReport, FileError> {
        assert!(!self.opponents.is_empty(), "a comparison requires at least one opponent");
        let mut mean = Accumulator::new(self.teams.len());
        let mut accumulators = vec![mean.clone(); self.scenarios.len()];
        for first_index in (0..self.episode_count).step_by(BATCH_SIZE) {
            let indices = (first_index..self.episode_count).into_par_iter().take(BATCH_SIZE);
            let batch: Result<Vec<_>, _> =
                indices.with_max_len(1).map(|index| self.play_seed(index, &on_episode)).collect();
            for scenario_metrics in batch? {
                for (accumulator, metrics) in accumulators.iter_mut().zip(&scenario_metrics) {
                    accumulator.add_episodes(metrics);
                }
                // Scenarios share a seed, so only the means of different seeds are independent.
                mean.add_episodes(&self.average_scenarios(&scenario_metrics));
            }
        }
        let scenarios = accumulators.iter().map(Accumulator::build_report).collect();
        Ok(ComparisonReport { scenarios, mean: mean.build_report() })
    }

    /// Returns the metrics of episode `index`, by scenario and then by team.
    fn play_seed(&self, index: u32, on_episode: impl Fn()) -> Result<Vec<Vec<Metrics>>, FileError> {
        let play_team = |scenario_index, team_index| {
            self.play_episode(scenario_index, team_index, index).inspect(|_| on_episode())
        };
        (0..self.scenarios.len())
            .map(|scenario| (0..self.teams.len()).map(|team| play_team(scenario, team)).collect())
            .collect()
    }

    fn average_scenarios(&self, scenario_metrics: &[Vec<Metrics>]) -> Vec<Metrics> {
        let compute_mean = |team: usize, metric: usize| {
            let values = scenario_metrics.iter().map(|metrics| metrics[team][metric]);
            values.sum::<f64>() / scenario_metrics.len() as f64
        };
        (0..self.teams.len())
            .map(|team| std::array::from_fn(|metric| compute_mean(team, metric)))
            .collect()
    }

    fn play_episode(
        &self,
        scenario_index: usize,
        team_index: usize,
        index: u32,
    ) -> Result<Metrics, FileError> {
        let opponent = &self.opponents[index as usize % self.opponents.len()];
        let mut teams = [self.teams[team_index].clone(), opponent.clone()];
        teams.rotate_left(self.side.index());
        // Each start state meets every opponent before the next is used.
        let start_index = u64::from(index) / self.opponents.len() as u64;
        let seed = derive_match_seed(self.seed, index);
        let mut episode =
            self.scenarios[scenario_index].start_custom_episode(&teams, seed, start_index, |_| {});
        let mut statistics = MatchStatistics::default();
        if let Some(directory) = self.log_directory {
            let (scenario, team) = (scenario_index + 1, team_index + 1);
            let path = directory.join(format!("scenario-{scenario}-{index:06}-team-{team}.rcg.gz"));
            files::write_atomically(&path, |out| {
                play_to_end(&mut episode, &mut statistics, Some(out))
            })
            .map_err(FileError::with_path(&path))?;
        } else {
            play_to_end(&mut episode, &mut statistics, None).expect("only a log can fail");
        }
        Ok(measure_episode(&episode, &statistics.teams, self.side))
    }
}

/// Plays `episode`, and adds every frame from the start state on to `statistics` and to `log`.
fn play_to_end(
    episode: &mut Episode,
    statistics: &mut MatchStatistics,
    log: Option<&mut dyn Write>,
) -> io::Result<()> {
    let rules = episode.game.stadium.rules().clone();
    let mut log = log.map(|out| RcgWriter::new(out, &rules, TEAM_NAMES)).transpose()?;
    loop {
        let frame = episode.game.stadium.frame();
        statistics.add_frame(&frame, &rules.server);
        log.iter_mut().try_for_each(|log| log.write_frame(&frame))?;
        if episode.get_outcome().is_some() {
            return Ok(());
        }
        episode.step_cycle();
    }
}
