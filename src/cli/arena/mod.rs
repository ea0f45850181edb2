//! `kickchain arena`: a series between two teams.

mod report;
pub mod stored;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use anyhow::ensure;

use super::runner_options::{self, stop_on_interruption};
use crate::arena::recorded::RecordedSeries;
use crate::arena::series::{MAX_GAME_COUNT, Series, Shard};
use crate::arena::summary::SequentialTest;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// default, crafted, baseline, a model file, a team directory, or cmd: and a shell command that
    /// starts a team. The command is given $HOST, $PORT, $COACH_PORT and $TEAM_NAME
    #[arg(value_name = "TEAM")]
    first: String,
    /// Its opponent
    #[arg(value_name = "TEAM")]
    second: String,
    /// Rules of play to change, such as server::half_time=100
    #[arg(value_name = "OPTION")]
    rule_overrides: Vec<String>,
    /// Matches to play, at most. The teams change sides after each
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAME_COUNT)))]
    games: u32,
    /// The same seed gives the same embedded series
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Matches at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop once it is clear whether the first team is better by this many goals a match
    #[arg(long, value_name = "GOALS", conflicts_with = "shard")]
    sequential: Option<f64>,
    /// Append each match to this file of JSON lines, and skip those that it already contains
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// Play only shard I, from 0, of N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep each match's logs in this directory. Existing logs are never replaced
    #[arg(long, value_name = "DIRECTORY")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    runner: runner_options::Options,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let series = options.create_series()?;
    let teams = [options.first.as_str(), &options.second];
    let runner = options.runner.create_runner(teams, &options.rule_overrides, extensions)?;
    let series = RecordedSeries {
        series,
        runner: &runner,
        results_path: options.results.as_deref(),
        log_directory: options.logs.as_deref(),
    };
    let stop = stop_on_interruption()?;
    let mut display = report::ProgressDisplay::new();
    let progress = series.play_missing(&stop, |fixture, outcome, progress| {
        display.show_match(fixture, outcome, progress);
    })?;
    drop(display);
    report::print_summary(&progress.summary, progress.verdict, teams, options.json)?;
    ensure!(
        progress.is_final(),
        "stopped after {} of {} matches",
        progress.completed_count,
        progress.planned_count
    );
    ensure!(
        progress.planned_count == 0 || progress.summary.count_valid_games() > 0,
        "no match was valid"
    );
    Ok(())
}

impl Options {
    fn create_series(&self) -> anyhow::Result<Series> {
        let is_valid = |margin: f64| margin > 0.0 && margin.is_finite();
        ensure!(self.sequential.is_none_or(is_valid), "--sequential needs a number above 0");
        Ok(Series {
            game_count: self.games,
            seed: self.seed,
            job_count: self.jobs.map_or_else(thread::available_parallelism, Ok)?.get(),
            shard: self.shard.unwrap_or(Shard::WHOLE),
            test: self.sequential.map(|margin| SequentialTest { margin }),
        })
    }
}
