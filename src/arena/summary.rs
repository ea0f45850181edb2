//! The aggregate result of a series, from the first team's perspective.

use std::collections::BTreeMap;

use super::results::{Outcome, StoredResults};
pub use super::sample::Sample;
pub use super::sequential::{SequentialTest, Verdict};
use crate::analysis::COUNTERS;

/// The totals of a series.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Matches that the first team won.
    pub wins: u32,
    /// Drawn matches.
    pub draws: u32,
    /// Matches that the first team lost.
    pub losses: u32,
    /// The first team's goals minus the second's, for each valid match.
    pub goal_differences: Sample,
    /// The number of invalid matches, by cause.
    pub invalid: BTreeMap<String, u32>,
    /// For each team: the sums of [`COUNTERS`], and of its cycles in possession.
    totals: [[f64; COUNTERS.len()]; 2],
    possession: [f64; 2],
}

impl Summary {
    /// Adds one match.
    pub(crate) fn add_outcome(&mut self, outcome: &Outcome) {
        let statistics = match outcome {
            Outcome::Statistics(statistics) => statistics,
            Outcome::Invalid(cause) => return *self.invalid.entry(cause.clone()).or_default() += 1,
        };
        let difference = f64::from(statistics[0].goals) - f64::from(statistics[1].goals);
        self.wins += u32::from(difference > 0.0);
        self.draws += u32::from(difference == 0.0);
        self.losses += u32::from(difference < 0.0);
        self.goal_differences.add_value(difference);
        for (team, team_statistics) in statistics.iter().enumerate() {
            self.possession[team] += f64::from(team_statistics.possession);
            for (total, (_, counter)) in self.totals[team].iter_mut().zip(COUNTERS) {
                *total += f64::from(counter(team_statistics));
            }
        }
    }

    /// The number of valid matches.
    pub fn count_valid_games(&self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// The number of invalid matches.
    pub fn count_invalid_games(&self) -> u32 {
        self.invalid.values().sum()
    }

    /// Each team's fraction of possession, from 0 to 1, and then its mean of each of [`COUNTERS`].
    pub fn iter_statistics(&self) -> impl Iterator<Item = (&'static str, [f64; 2])> {
        let cycles = self.possession.iter().sum::<f64>().max(1.0);
        let games = f64::from(self.count_valid_games().max(1));
        let means = COUNTERS.iter().enumerate().map(move |(index, &(name, _))| {
            (name, self.totals.each_ref().map(|totals| totals[index] / games))
        });
        std::iter::once(("possession", self.possession.map(|team_cycles| team_cycles / cycles)))
            .chain(means)
    }
}

impl From<&StoredResults> for Summary {
    fn from(stored: &StoredResults) -> Self {
        let mut summary = Self::default();
        summary.goal_differences.is_sequential = stored.is_sequential;
        stored.outcomes.values().for_each(|outcome| summary.add_outcome(outcome));
        summary
    }
}
