//! `kickchain reinforce`: trains the positioning policy.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::output::{ProgressCounter, print_result};
use super::team_options::TeamOptions;
use super::threads::with_threads;
use crate::arena::scenario::Scenario;
use crate::arena::series::MAX_GAME_COUNT;
use crate::behavior::PositioningPolicy;
use crate::files::{self, FileKind};
use crate::learn::Reinforcement;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// Scenario files, or directories of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Where to save the policy. A team directory uses its positioning.json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    teams: TeamOptions,
    /// Training episodes
    #[arg(long, value_name = "N", default_value_t = 40_000, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_GAME_COUNT)))]
    episodes: u32,
    /// Start from a policy without offsets
    #[arg(long)]
    untrained: bool,
    /// Selects the episodes and the perturbations
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Threads to use; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let paths = files::expand_directories(&options.files, FileKind::MatchScenario)?;
    files::check_output(&options.output, FileKind::PositioningPolicy, &paths)?;
    let scenarios = paths.iter().map(|path| Scenario::load(path)).collect::<Result<Vec<_>, _>>()?;
    let (mut team, opponents) = options.teams.load_teams(extensions)?;
    anyhow::ensure!(
        team.planner.get_evaluator().uses_predictions(),
        "{} weights no learned feature, such as action_value, so it plays without a positioning policy",
        options.teams.model
    );
    if options.untrained {
        Arc::make_mut(&mut team).positioning_policy = PositioningPolicy::ZERO;
    }
    let run = Reinforcement {
        scenarios: &scenarios,
        team: &team,
        opponents: &opponents,
        episode_count: options.episodes,
        seed: options.seed,
    };
    let policy = with_threads(options.jobs, || {
        let progress = ProgressCounter::new("training", options.episodes.into(), "episodes");
        Ok(run.train_policy(|episode_count| (0..episode_count).for_each(|_| progress.increment())))
    })?;
    policy.save(&options.output)?;
    print_result(|out| writeln!(out, "saved the policy to {}", options.output.display()))
}
