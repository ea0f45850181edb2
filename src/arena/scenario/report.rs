//! The metrics of an episode, and their means and paired differences over many episodes.

use serde::Serialize;

use super::episode::{Episode, Outcome};
use crate::analysis::TeamStatistics;
use crate::arena::sample::Sample;
use crate::rules::Side;

/// The names of the metrics, in the order of [`measure_episode`].
const METRIC_NAMES: [&str; 12] = [
    "goals_for",
    "goals_against",
    "goal_difference",
    "shots_for",
    "shots_against",
    "passes",
    "goal",
    "possession_lost",
    "ball_out",
    "stoppage",
    "cycle_limit",
    "cycles",
];

/// One team's value of each metric in one episode.
pub(super) type Metrics = [f64; METRIC_NAMES.len()];

/// The metrics of the team on `side`, in an episode that has ended.
pub(super) fn measure_episode(
    episode: &Episode,
    statistics: &[TeamStatistics; 2],
    side: Side,
) -> Metrics {
    let (own, other) = (side.index(), side.get_opponent().index());
    let goals = episode.game.stadium.score().map(f64::from);
    let indicate = |outcome| f64::from(episode.get_outcome() == Some(outcome));
    [
        goals[own],
        goals[other],
        goals[own] - goals[other],
        statistics[own].shots.into(),
        statistics[other].shots.into(),
        statistics[own].passes.into(),
        indicate(Outcome::Goal),
        indicate(Outcome::PossessionLost),
        indicate(Outcome::BallOut),
        indicate(Outcome::Stoppage),
        indicate(Outcome::CycleLimit),
        episode.get_cycle_count().into(),
    ]
}

/// A mean over episodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its 95% confidence interval; `None` for one episode.
    pub interval: Option<[f64; 2]>,
}

impl From<&Sample> for Estimate {
    fn from(sample: &Sample) -> Self {
        Self { mean: sample.compute_mean(), interval: sample.compute_interval() }
    }
}

/// One metric of all teams, per episode.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricReport {
    /// The name, such as `goals_for`, or that of an outcome, whose mean is its rate.
    pub name: &'static str,
    /// Each team's mean.
    pub teams: Vec<Estimate>,
    /// The first team's value minus that of each later team, paired by seed.
    pub differences: Vec<Estimate>,
}

/// The results of one scenario, or of the mean over scenarios.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenarioReport {
    /// Goals, shots, passes, the rate of each outcome, and the duration in cycles.
    pub metrics: Vec<MetricReport>,
}

/// The results of a [`Comparison`](super::Comparison).
#[derive(Clone, Debug, PartialEq)]
pub struct ComparisonReport {
    /// The results of each scenario, in order.
    pub scenarios: Vec<ScenarioReport>,
    /// The mean over the scenarios, with equal weights.
    pub mean: ScenarioReport,
}

/// The running sums of a [`ScenarioReport`].
#[derive(Clone)]
pub(super) struct Accumulator {
    /// By team, then by metric: the team's values, and the first team's values minus them.
    samples: Vec<[(Sample, Sample); METRIC_NAMES.len()]>,
}

impl Accumulator {
    pub fn new(team_count: usize) -> Self {
        Self { samples: vec![Default::default(); team_count] }
    }

    /// Adds the metrics of every team for one seed.
    pub fn add_episodes(&mut self, team_metrics: &[Metrics]) {
        for (samples, metrics) in self.samples.iter_mut().zip(team_metrics) {
            for (index, (values, differences)) in samples.iter_mut().enumerate() {
                values.add_value(metrics[index]);
                differences.add_value(team_metrics[0][index] - metrics[index]);
            }
        }
    }

    pub fn build_report(&self) -> ScenarioReport {
        let metrics = METRIC_NAMES.into_iter().enumerate().map(|(index, name)| {
            let samples = self.samples.iter().map(|samples| &samples[index]);
            MetricReport {
                name,
                teams: samples.clone().map(|(values, _)| values.into()).collect(),
                differences: samples.skip(1).map(|(_, differences)| differences.into()).collect(),
            }
        });
        ScenarioReport { metrics: metrics.collect() }
    }
}
