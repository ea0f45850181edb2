//! `kickchain scenario play`: the same episodes for several teams.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Map, Value, json};

use crate::arena::scenario::{Comparison, ComparisonReport, Estimate, Scenario, ScenarioReport};
use crate::arena::series::MAX_GAME_COUNT;
use crate::cli::output::{ProgressCounter, print_result};
use crate::cli::threads::with_threads;
use crate::files::{self, FileError, FileKind};
use crate::rules::Side;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// Scenario files, or directories of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A team to measure; repeat it to compare the first team with each later one
    #[arg(long = "team", value_name = "TEAM", default_value = "default")]
    teams: Vec<String>,
    /// The opponent; repeat it to use several in rotation
    #[arg(long = "against", value_name = "TEAM", default_value = "default")]
    opponents: Vec<String>,
    /// The side that the measured teams play
    #[arg(long, default_value = "left", value_parser = build_side_parser())]
    side: Side,
    /// Episodes for each team in each scenario
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAME_COUNT)))]
    episodes: u32,
    /// The same seed gives the same episodes
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Save each episode's rcg log in this new or empty directory
    #[arg(long, value_name = "DIRECTORY")]
    logs: Option<PathBuf>,
    /// Threads to use; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

fn build_side_parser() -> impl TypedValueParser<Value = Side> {
    PossibleValuesParser::new(Side::BOTH.map(Side::get_name))
        .map(|name| if name == Side::Left.get_name() { Side::Left } else { Side::Right })
}

pub fn run_command(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let paths = files::expand_directories(&options.files, FileKind::MatchScenario)?;
    let scenarios = paths.iter().map(|path| Scenario::load(path)).collect::<Result<Vec<_>, _>>()?;
    let load_teams = |names: &[String]| {
        names.iter().map(|name| extensions.load_playbook(name)).collect::<Result<Vec<_>, _>>()
    };
    let (teams, opponents) = (load_teams(&options.teams)?, load_teams(&options.opponents)?);
    if let Some(directory) = &options.logs {
        files::check_empty_directory(directory)?;
        std::fs::create_dir_all(directory).map_err(FileError::with_path(directory))?;
    }
    let comparison = Comparison {
        scenarios: &scenarios,
        teams: &teams,
        opponents: &opponents,
        side: options.side,
        episode_count: options.episodes,
        seed: options.seed,
        log_directory: options.logs.as_deref(),
    };
    let report = with_threads(options.jobs, || {
        let total = u64::from(options.episodes) * (scenarios.len() * teams.len()) as u64;
        let progress = ProgressCounter::new("playing", total, "episodes");
        Ok(comparison.play_episodes(|| progress.increment())?)
    })?;
    print_result(|out| {
        if options.json {
            writeln!(out, "{}", build_json(&options, &paths, &report))
        } else {
            write_tables(out, &options, &paths, &report)
        }
    })
}

fn build_json(options: &Options, paths: &[PathBuf], report: &ComparisonReport) -> Value {
    let convert_metrics = |report: &ScenarioReport| -> Map<_, _> {
        let entries = report.metrics.iter().map(|metric| {
            (metric.name.into(), json!({"teams": metric.teams, "differences": metric.differences}))
        });
        entries.collect()
    };
    let scenarios = paths.iter().zip(&report.scenarios).map(|(path, report)| {
        json!({"file": path.display().to_string(), "metrics": convert_metrics(report)})
    });
    json!({
        "teams": options.teams,
        "against": options.opponents,
        "side": options.side,
        "episodes": options.episodes,
        "seed": options.seed,
        "scenarios": scenarios.collect::<Vec<_>>(),
        "mean": convert_metrics(&report.mean),
    })
}

fn write_tables(
    out: &mut dyn Write,
    options: &Options,
    paths: &[PathBuf],
    report: &ComparisonReport,
) -> io::Result<()> {
    let (side, opponents) = (options.side.get_name(), options.opponents.join(", "));
    writeln!(out, "Means of {} episodes on the {side}, against {opponents}", options.episodes)?;
    for (number, name) in (1..).zip(&options.teams) {
        writeln!(out, "team {number}: {name}")?;
    }
    for (path, report) in paths.iter().zip(&report.scenarios) {
        writeln!(out, "\n{}", path.display())?;
        write_table(out, options.teams.len(), report)?;
    }
    if paths.len() > 1 {
        writeln!(out, "\nmean of {} scenarios", paths.len())?;
        write_table(out, options.teams.len(), &report.mean)?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, team_count: usize, report: &ScenarioReport) -> io::Result<()> {
    let format_interval = |estimate: &Estimate| {
        estimate.interval.map_or(String::new(), |[low, high]| format!("[{low:+.3}, {high:+.3}]"))
    };
    write!(out, "{:16}", "")?;
    (1..=team_count).try_for_each(|number| write!(out, "{:>9}", format!("team {number}")))?;
    (2..=team_count).try_for_each(|number| {
        write!(out, "{:>9}{:>20}", format!("1 - {number}"), "95% interval")
    })?;
    if team_count == 1 {
        write!(out, "{:>20}", "95% interval")?;
    }
    for metric in &report.metrics {
        write!(out, "\n{:16}", metric.name)?;
        metric.teams.iter().try_for_each(|team| write!(out, "{:9.3}", team.mean))?;
        for difference in &metric.differences {
            write!(out, "{:+9.3}{:>20}", difference.mean, format_interval(difference))?;
        }
        if let [team] = &metric.teams[..] {
            write!(out, "{:>20}", format_interval(team))?;
        }
    }
    writeln!(out)
}
