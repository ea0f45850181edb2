//! `kickchain fit`: fits the transition, success and value networks.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::output::{ProgressCounter, print_result};
use super::team_options::TeamOptions;
use super::threads::with_threads;
use crate::arena::series::MAX_GAME_COUNT;
use crate::files::{self, FileKind};
use crate::learn::fit::{Fitter, create_untrained_predictors};
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// rcg logs, or directories of them; without any, matches are played
    #[arg(conflicts_with = "opponents")]
    logs: Vec<PathBuf>,
    /// Where to save the networks. A team directory uses its predictors.json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    teams: TeamOptions,
    /// Use only the actions against the team of this name in the logs
    #[arg(long, value_name = "NAME", requires = "logs")]
    team: Option<String>,
    /// Matches to play in each round
    #[arg(long, value_name = "N", default_value_t = 100, conflicts_with = "logs", value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_GAME_COUNT)))]
    games: u32,
    /// Rounds, each of which plays with the networks of the one before
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "logs", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAME_COUNT)))]
    rounds: u32,
    /// Train from random weights. The first round still plays with the team's networks
    #[arg(long)]
    untrained: bool,
    /// Seeds the matches and the training
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Threads to use; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each round's report as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let Options { games, rounds, seed, .. } = options;
    anyhow::ensure!(
        games.checked_mul(rounds).is_some_and(|total| total <= MAX_GAME_COUNT),
        "--games times --rounds must be at most {MAX_GAME_COUNT}"
    );
    let logs = files::expand_directories(&options.logs, FileKind::GameLog)?;
    files::check_output(&options.output, FileKind::Predictors, &logs)?;
    let (mut team, opponents) = options.teams.load_teams(extensions)?;
    let mut predictors = match options.untrained {
        true => create_untrained_predictors(seed),
        false => team.planner.predictors.as_ref().clone(),
    };
    with_threads(options.jobs, || {
        let mut fitter = Fitter::default();
        fitter.read_logs(&logs, options.team.as_deref())?;
        for round in 0..rounds {
            if logs.is_empty() {
                let label = format!("round {} of {rounds}", round + 1);
                let progress = ProgressCounter::new(label, games.into(), "matches");
                let game_indices = round * games..(round + 1) * games;
                fitter.play_matches(&team, &opponents, seed, game_indices, || progress.increment());
            }
            let report = fitter.fit_predictors(&mut predictors, seed.wrapping_add(round.into()))?;
            predictors.save(&options.output)?;
            Arc::make_mut(&mut team).planner.predictors = Arc::new(predictors.clone());
            let text =
                if options.json { serde_json::to_string(&report)? } else { report.to_string() };
            print_result(|out| writeln!(out, "{text}"))?;
        }
        Ok(())
    })
}
