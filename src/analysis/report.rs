//! Reports on rcg logs: one per match, and per-match means by team name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use tracing::warn;

use super::event::{Event, GoalOrigin};
use super::statistics::MatchStatistics;
use super::team_statistics::{COUNTERS, TeamStatistics};
use crate::protocol::log::{LogError, RcgReader};

/// The error of [`analyse_logs`].
#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// A log cannot be read.
    #[error(transparent)]
    Log(#[from] LogError),
    /// Every log was skipped.
    #[error("no log contains a cycle of play")]
    NoPlay,
}

/// The statistics and events of one logged match.
#[derive(Clone, Debug, Serialize)]
pub struct MatchReport {
    /// The path of the log.
    pub log: String,
    /// Team names: left, then right.
    pub teams: [String; 2],
    /// Left, then right.
    pub statistics: [TeamStatistics; 2],
    /// Goals and possession losses, in chronological order.
    pub events: Vec<Event>,
}

/// Analyses `logs` in parallel. A log without a cycle of play is skipped with a warning.
///
/// # Errors
/// If a log is unreadable or malformed, or if every log is skipped.
pub fn analyse_logs(logs: &[PathBuf]) -> Result<Vec<MatchReport>, AnalysisError> {
    let results: Vec<_> = logs.par_iter().map(|path| analyse_log(path)).collect();
    let mut reports = Vec::new();
    for (path, result) in logs.iter().zip(results) {
        match result {
            Ok(Some(report)) => reports.push(report),
            Ok(None) | Err(LogError::Empty { .. }) => {
                warn!("{}: skipped: the log contains no cycle of play", path.display());
            }
            Err(error) => return Err(error.into()),
        }
    }
    if reports.is_empty() { Err(AnalysisError::NoPlay) } else { Ok(reports) }
}

fn analyse_log(path: &Path) -> Result<Option<MatchReport>, LogError> {
    let mut log = RcgReader::open(path)?;
    let (mut statistics, mut has_play) = (MatchStatistics::default(), false);
    while let Some(frame) = log.next().transpose()? {
        statistics.add_frame(&frame, &log.get_rules().server);
        has_play |= frame.time > 0;
    }
    if has_play && log.is_truncated() {
        warn!("{}: the log is truncated; counting up to its last complete frame", path.display());
    }
    Ok(has_play.then(|| MatchReport {
        log: path.display().to_string(),
        teams: log.get_team_names().clone(),
        statistics: statistics.teams,
        events: statistics.events,
    }))
}

/// Per-match means, with one column for each team name.
#[derive(Clone, Debug)]
pub struct SummaryTable {
    /// The column headings, in alphabetical order.
    pub team_names: Vec<String>,
    /// Each row's label and its value for each team.
    pub rows: Vec<(String, Vec<f64>)>,
}

/// One team's results over several matches.
#[derive(Default)]
struct TeamResults<'a> {
    matches: Vec<&'a TeamStatistics>,
    /// Cycles in which either team had possession.
    possession_cycles: f64,
    goals_by_origin: BTreeMap<GoalOrigin, u32>,
}

impl TeamResults<'_> {
    fn sum_counter(&self, counter: impl Fn(&TeamStatistics) -> u32) -> f64 {
        self.matches.iter().map(|statistics| f64::from(counter(statistics))).sum()
    }

    fn average_counter(&self, counter: impl Fn(&TeamStatistics) -> u32) -> f64 {
        self.sum_counter(counter) / self.matches.len() as f64
    }
}

fn group_by_team(reports: &[MatchReport]) -> BTreeMap<&str, TeamResults<'_>> {
    let mut teams: BTreeMap<&str, TeamResults> = BTreeMap::new();
    for report in reports {
        for (index, (name, statistics)) in report.teams.iter().zip(&report.statistics).enumerate() {
            let results = teams.entry(name).or_default();
            results.matches.push(statistics);
            results.possession_cycles +=
                report.statistics.iter().map(|team| f64::from(team.possession)).sum::<f64>();
            for event in &report.events {
                if let Event::Goal { side, origin, .. } = event
                    && side.index() == index
                {
                    *results.goals_by_origin.entry(*origin).or_default() += 1;
                }
            }
        }
    }
    teams
}

/// Averages `reports` over the matches of each team name.
pub fn summarize_matches(reports: &[MatchReport]) -> SummaryTable {
    let teams = group_by_team(reports);
    let mut rows = Vec::new();
    let mut add_row = |label: &str, get_value: &dyn Fn(&TeamResults) -> f64| {
        rows.push((label.to_owned(), teams.values().map(get_value).collect()));
    };
    add_row("matches", &|results| results.matches.len() as f64);
    add_row("possession, %", &|results| {
        100.0 * results.sum_counter(|team| team.possession) / results.possession_cycles.max(1.0)
    });
    for (name, counter) in COUNTERS {
        add_row(&name.replace('_', " "), &|results| results.average_counter(counter));
    }
    for (third, name) in ["own", "middle", "far"].into_iter().enumerate() {
        add_row(&format!("lost in the {name} third"), &|results| {
            results.average_counter(|team| team.losses[third])
        });
    }
    let origins: BTreeSet<_> =
        teams.values().flat_map(|results| results.goals_by_origin.keys()).collect();
    for origin in origins {
        add_row(&format!("goals by {origin}"), &|results| {
            let goals = results.goals_by_origin.get(origin).copied().unwrap_or(0);
            f64::from(goals) / results.matches.len() as f64
        });
    }
    SummaryTable { team_names: teams.into_keys().map(str::to_owned).collect(), rows }
}
