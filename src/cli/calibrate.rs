//! `kickchain calibrate`: fits the constants of the planner's calibrated probabilities again.

use std::num::NonZeroUsize;

use super::output::{self, ProgressCounter};
use super::threads::with_threads;
use crate::learn::calibration::{HOLDOUT_PERIOD, collect_trials, fit_constants};
use crate::team::Extensions;

/// The maximum number of matches. The trials of one match occupy about 250 kB.
const MAX_GAMES: i64 = 2000;

#[derive(clap::Args)]
pub struct Options {
    /// The team that plays, against randomised opponents
    #[arg(long, value_name = "TEAM", default_value = "default")]
    model: String,
    /// The number of matches; every fourth is held out
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(HOLDOUT_PERIOD as i64..=MAX_GAMES))]
    games: u32,
    /// The seed of the matches and of the sampling
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run_command(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let team = extensions.load_playbook(&options.model)?;
    let trials = with_threads(options.jobs, || {
        let progress = ProgressCounter::new("playing", options.games.into(), "matches");
        Ok(collect_trials(&team, options.games, options.seed, || progress.increment()))
    })?;
    let report = fit_constants(&trials)?;
    let text = if options.json {
        serde_json::to_string_pretty(&report)? + "\n"
    } else {
        report.to_string()
    };
    output::print_result(|out| out.write_all(text.as_bytes()))
}
