//! `kickchain improve`: rounds of collecting, training and testing, within a time budget.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::output::print_result;
use super::run_options::{parse_minutes, with_stage_progress};
use super::threads::with_threads;
use crate::learn::improve::{ImprovementOptions, ImprovementRun, Round};
use crate::learn::{Collector, Opponents, ValueFunction};
use crate::planner::FeatureSet;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty directory for the data, models and team, or that of a run to resume
    #[arg(default_value = "improved")]
    directory: PathBuf,
    /// The team to start from, with its tactics [default: the run's start team, or default]
    #[arg(long = "from", alias = "model", value_name = "TEAM")]
    start_team: Option<String>,
    /// An embedded team to collect and test against; repeat it to use several in rotation [default: self-play]
    #[arg(long = "against", value_name = "TEAM")]
    opponents: Vec<String>,
    /// Start no round that would end after this time; the first always runs
    #[arg(long = "minutes", value_name = "M", default_value = "20", value_parser = parse_minutes)]
    time_budget: Duration,
    /// Matches to collect from in each round
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    games: u32,
    /// The fraction of midfield decisions that is sampled; it is higher near the goal
    #[arg(long, value_name = "FRACTION", default_value_t = Collector::DEFAULT_SAMPLING_RATE, value_parser = super::collect::parse_fraction)]
    sampling: f64,
    /// The maximum number of matches in which a new model must pass the sequential test
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    test_games: u32,
    /// The gain in goals per match that the sequential test detects
    #[arg(long, value_name = "GOALS", default_value_t = 0.3, value_parser = parse_margin)]
    margin: f64,
    /// The features of the rows [default: those of the run's earlier rounds, or full]
    #[arg(long, value_name = "SET", value_enum)]
    features: Option<FeatureSet>,
    /// The value function that ends rollouts, from `kickchain prospect` [default: the team's network]
    #[arg(long = "prospect", value_name = "FILE")]
    value_function: Option<PathBuf>,
    /// The same seed gives the same rounds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

fn parse_margin(text: &str) -> Result<f64, &'static str> {
    let margin = text.parse::<f64>().ok().filter(|margin| margin.is_finite() && *margin > 0.0);
    margin.ok_or("expected a number of goals above 0")
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let value_function = options.value_function.as_deref().map(ValueFunction::load).transpose()?;
    let run_options = ImprovementOptions {
        start_team: options.start_team,
        opponents: Opponents::load(&options.opponents, extensions)?,
        test_margin: options.margin,
        feature_set: options.features,
        value_function,
        collection_game_count: options.games,
        test_game_count: options.test_games,
        sampling_rate: options.sampling,
        seed: options.seed,
        extensions: extensions.clone(),
    };
    let mut run = ImprovementRun::open(&options.directory, run_options)?;
    if !run.rounds().is_empty() {
        tracing::info!("resuming after round {}", run.rounds().len());
    }
    with_threads(options.jobs, || {
        Ok(with_stage_progress(|observer| run.play_rounds(options.time_budget, observer))?)
    })?;
    print_result(|out| {
        write_rounds(out, run.rounds())?;
        writeln!(out, "\nbest model: {}", run.get_best_model_path().display())?;
        writeln!(out, "learning curve: {}", run.get_curve_path().display())
    })
}

fn write_rounds(out: &mut dyn Write, rounds: &[Round]) -> io::Result<()> {
    writeln!(out, "round  decisions  against the incumbent")?;
    for (number, round) in (1..).zip(rounds) {
        let Round { decision_count, goal_difference, .. } = round;
        let interval =
            round.interval.map_or(String::new(), |[low, high]| format!(" [{low:+.2}, {high:+.2}]"));
        let verdict = round.describe_decision();
        writeln!(
            out,
            "{number:5}  {decision_count:9}  {goal_difference:+.2}{interval}  {verdict}"
        )?;
    }
    Ok(())
}
