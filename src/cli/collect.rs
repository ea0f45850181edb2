//! `kickchain collect`: labelled SVMlight rows, from embedded matches or from logs.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::json;

use super::output::{ProgressCounter, print_result};
use super::team_options::TeamOptions;
use crate::arena::series::{MAX_GAME_COUNT, Shard, derive_match_seed};
use crate::files::{self, FileKind};
use crate::learn::{
    Agreement, Collector, Imitator, Labeller, Opponents, RowWriter, TerminalValue, ValueFunction,
    map_in_parallel,
};
use crate::planner::FeatureSet;
use crate::team::Extensions;
use crate::team::loader;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Labels {
    /// The return of a rollout from each candidate, in goals
    Rollout,
    /// The score of --teacher
    Model,
    /// All 0, for labelling elsewhere
    None,
}

#[derive(clap::Args)]
pub struct Options {
    /// rcg logs, or directories of them, whose players to imitate; without any, matches are played
    #[arg(conflicts_with = "opponents")]
    logs: Vec<PathBuf>,
    /// Where to save the rows, gzipped if the name ends in .gz
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    teams: TeamOptions,
    /// [default: rollout, or model with --teacher]
    #[arg(long, value_enum, conflicts_with = "logs")]
    labels: Option<Labels>,
    /// The model whose scores are the labels [default: baseline]
    #[arg(long, value_name = "MODEL", conflicts_with = "logs")]
    teacher: Option<String>,
    /// Imitate only the team of this name in the logs
    #[arg(long, value_name = "NAME", requires = "logs")]
    team: Option<String>,
    /// The columns of the rows: paper or full
    #[arg(long, value_name = "SET", default_value = "full")]
    features: FeatureSet,
    /// Matches to play [default: 16 for rollouts, about a minute on two cores; otherwise 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAME_COUNT)))]
    games: Option<u32>,
    /// The maximum number of rows for a decision [default: 5, and 30 from logs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    candidates: Option<u16>,
    /// The fraction of midfield decisions that is sampled; it is higher near the goal
    #[arg(long, value_name = "FRACTION", default_value_t = Collector::DEFAULT_SAMPLING_RATE, value_parser = parse_fraction)]
    sampling: f64,
    /// Rollouts for each candidate
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The value function on which rollouts end, from `kickchain prospect` [default: the team's network]
    #[arg(long = "prospect", value_name = "FILE")]
    value_function: Option<PathBuf>,
    /// Keep each match's rcg log in this directory, to view a row's decision
    #[arg(long, value_name = "DIRECTORY", conflicts_with = "logs")]
    keep_logs: Option<PathBuf>,
    /// Seeds the matches and the sampling
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Play only shard I, from 0, of N
    #[arg(long, value_name = "I/N", conflicts_with = "logs")]
    shard: Option<Shard>,
    /// Threads to use; the rows do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

/// Matches that take about a minute to label by rollouts on two cores.
const DEFAULT_ROLLOUT_GAME_COUNT: u32 = 16;
/// Other labels have no noise, and need fewer decisions.
const DEFAULT_GAME_COUNT: u32 = 20;
/// A log's labels cost nothing, so each decision can have many rows.
const DEFAULT_LOG_CANDIDATE_COUNT: u16 = 30;

pub fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fraction| *fraction > 0.0 && *fraction <= 1.0)
        .ok_or("expected a number above 0 and at most 1")
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let logs = files::expand_directories(&options.logs, FileKind::GameLog)?;
    let teams = [&options.teams.model]
        .into_iter()
        .chain(&options.teacher)
        .chain(&options.teams.opponents)
        .map(PathBuf::from);
    let inputs = logs.iter().cloned().chain(teams).chain(options.value_function.clone());
    files::check_output(&options.output, FileKind::CollectedRows, inputs)?;
    let (text, report) = if logs.is_empty() {
        let decision_count =
            super::with_threads(options.jobs, || collect_from_play(&options, extensions))?;
        (format!("{decision_count} decisions"), json!({"decisions": decision_count}))
    } else {
        super::with_threads(options.jobs, || collect_from_logs(&options, &logs, extensions))?
    };
    let line = if options.json { report.to_string() } else { text };
    if files::is_standard_output(&options.output) {
        tracing::info!("{line}");
        return Ok(());
    }
    print_result(|out| writeln!(out, "{line}"))
}

fn build_collector(options: &Options, extensions: &Extensions) -> anyhow::Result<Collector> {
    let default_labels = if options.teacher.is_some() { Labels::Model } else { Labels::Rollout };
    let labels = options.labels.unwrap_or(default_labels);
    ensure!(
        labels == Labels::Model || options.teacher.is_none(),
        "--teacher requires --labels model"
    );
    let team = extensions.load_playbook(&options.teams.model)?;
    let labeller = match labels {
        Labels::Rollout => {
            let value_function =
                options.value_function.as_deref().map(ValueFunction::load).transpose()?;
            Labeller::Rollouts {
                terminal_value: TerminalValue::select_function(
                    value_function.as_ref(),
                    &team.planner.predictors,
                ),
                repeat_count: options.repeats,
            }
        }
        Labels::Model => {
            let name = options.teacher.as_deref().unwrap_or("baseline");
            let planner = team.planner.with_model(&loader::load_model(name)?);
            Labeller::Model(planner.with_context(|| name.to_owned())?.into())
        }
        Labels::None => Labeller::Unlabelled,
    };
    let candidate_count =
        options.candidates.map_or(Collector::DEFAULT_CANDIDATE_COUNT, usize::from);
    let opponents = Opponents::load(&options.teams.opponents, extensions)?;
    Ok(Collector { team, opponents, labeller, candidate_count, sampling_rate: options.sampling })
}

fn collect_from_play(options: &Options, extensions: &Extensions) -> anyhow::Result<usize> {
    let collector = build_collector(options, extensions)?;
    let game_count = options.games.unwrap_or(match collector.labeller {
        Labeller::Rollouts { .. } => DEFAULT_ROLLOUT_GAME_COUNT,
        _ => DEFAULT_GAME_COUNT,
    });
    let shard = options.shard.unwrap_or(Shard::WHOLE);
    let numbers: Vec<_> =
        (0..game_count).filter(|game| game % shard.count == shard.index).collect();
    if let Some(directory) = &options.keep_logs {
        std::fs::create_dir_all(directory).with_context(|| directory.display().to_string())?;
        for &number in &numbers {
            let log =
                directory.join(Collector::format_log_name(derive_match_seed(options.seed, number)));
            // The same seed gives another match with another model, and earlier rows refer to the log.
            ensure!(
                !log.exists() && log != options.output,
                "{}: the log exists; use another --keep-logs directory or another --seed",
                log.display()
            );
        }
    }
    let progress = ProgressCounter::new("collecting", numbers.len() as u64, "matches");
    let games = map_in_parallel(&numbers, |number| {
        let queries = collector
            .collect_match(derive_match_seed(options.seed, number), options.keep_logs.as_deref())?;
        progress.increment();
        Ok::<_, io::Error>((number, queries))
    });
    let (registry, label_source) = (extensions.get_registry(), collector.labeller.source_name());
    RowWriter {
        registry,
        feature_set: options.features,
        label_source,
        opponent_names: &options.teams.opponents,
    }
    .save_queries(&options.output, games)
    .with_context(|| options.output.display().to_string())
}

fn collect_from_logs(
    options: &Options,
    logs: &[PathBuf],
    extensions: &Extensions,
) -> anyhow::Result<(String, serde_json::Value)> {
    let team = extensions.load_playbook(&options.teams.model)?;
    let mut imitator = Imitator {
        planner: &team.planner,
        candidates: options.candidates.unwrap_or(DEFAULT_LOG_CANDIDATE_COUNT).into(),
        team_name: options.team.as_deref(),
        agreement: Agreement::default(),
    };
    let writer = RowWriter {
        registry: extensions.get_registry(),
        feature_set: options.features,
        label_source: "log",
        opponent_names: &[],
    };
    let decision_count = writer
        .save_queries(&options.output, imitator.read_logs(logs))
        .with_context(|| format!("cannot write {}", options.output.display()))?;
    let agreement = imitator.agreement;
    let to_percent = |count: u32| 100.0 * f64::from(count) / f64::from(agreement.actions);
    let text = format!(
        "{decision_count} decisions from {} actions: {:.1}% have a candidate, and {} picks {:.1}%",
        agreement.actions,
        to_percent(agreement.covered),
        options.teams.model,
        to_percent(agreement.top1_match_count)
    );
    Ok((text, json!({"decisions": decision_count, "agreement": agreement})))
}
