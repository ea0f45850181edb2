//! `kickchain tune`: rounds of matches against a pool of opponents, within a time budget.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::output::print_result;
use super::run_options::{parse_minutes, with_stage_progress};
use super::runner_options::{self, stop_on_interruption};
use crate::arena::summary::Sample;
use crate::learn::tune::{TuningOptions, TuningRun};
use crate::team::Extensions;

const MAX_PAIR_COUNT: i64 = 100_000;

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty directory for the tuned team, or that of a run to resume
    #[arg(default_value = "tuned")]
    directory: PathBuf,
    /// The team to start from [default: the run's start team, or default]
    #[arg(long = "from", value_name = "TEAM")]
    start_team: Option<String>,
    /// An opponent, as for `arena`; repeat it for a pool
    #[arg(long = "against", value_name = "TEAM", default_values = ["default", "crafted", "baseline"])]
    opponents: Vec<String>,
    /// Start no round that would end after this time; the first always runs
    #[arg(long = "minutes", value_name = "M", default_value = "30", value_parser = parse_minutes)]
    time_budget: Duration,
    /// Pairs of matches in each round
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..=MAX_PAIR_COUNT))]
    pairs: u32,
    /// Matches for each of the tuned team and the start team in the final test
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(0..=MAX_PAIR_COUNT))]
    test_games: u32,
    /// A rule of play to change, such as server::half_time=100
    #[arg(long = "rule", value_name = "OPTION")]
    rule_overrides: Vec<String>,
    /// The same seed gives the same embedded rounds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Concurrent matches [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    runner: runner_options::Options,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let run_options = TuningOptions {
        start_team: options.start_team,
        opponents: options.opponents,
        pair_count: options.pairs,
        seed: options.seed,
        job_count: options.jobs.map_or_else(std::thread::available_parallelism, Ok)?,
        runner: options.runner.to_runner_options(&options.rule_overrides, extensions)?,
    };
    let mut run = TuningRun::open(&options.directory, run_options, stop_on_interruption()?)?;
    if run.round_count() > 0 {
        tracing::info!("resuming after round {}", run.round_count());
    }
    let gains = with_stage_progress(|observer| {
        run.play_rounds(options.time_budget, observer)?;
        run.measure_gains(options.test_games, observer)
    })?;
    let mut sample = Sample::default();
    gains.iter().for_each(|gain| sample.add_value(*gain));
    print_result(|out| {
        writeln!(out, "offsets in steps after {} matches", run.match_count())?;
        for (name, offset) in run.list_offsets() {
            writeln!(out, "{offset:+6.2}  {name}")?;
        }
        let Some([low, high]) = sample.compute_interval() else { return Ok(()) };
        let verdict = if low > 0.0 { "is better" } else { "is not shown to be better" };
        writeln!(
            out,
            "\n{} {verdict}: {:+.2} goals a match [{low:+.2}, {high:+.2}] over {} matches each",
            options.directory.display(),
            sample.compute_mean(),
            gains.len()
        )
    })
}
