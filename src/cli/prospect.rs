//! `kickchain prospect`: fits the value function.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::output::ProgressCounter;
use super::threads::with_threads;
use crate::arena::series::MAX_GAME_COUNT;
use crate::files::{FileKind, check_output};
use crate::learn::fit_value_function;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// Where to save the value function
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The team that plays, against randomised opponents
    #[arg(long = "model", value_name = "TEAM", default_value = "default")]
    team: String,
    /// Matches to play
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAME_COUNT)))]
    games: u32,
    /// The same seed gives the same value function
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    check_output(&options.output, FileKind::ValueFunction, [&options.team])?;
    let playbook = extensions.load_playbook(&options.team)?;
    let value_function = with_threads(options.jobs, || {
        let progress = ProgressCounter::new("playing", options.games.into(), "matches");
        Ok(fit_value_function(&playbook, options.games, options.seed, || progress.increment())?)
    })?;
    Ok(value_function.save(&options.output)?)
}
