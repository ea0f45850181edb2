//! `kickchain play`: one match on the embedded simulator.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;

use super::output::print_result;
use crate::analysis::{MatchStatistics, TeamStatistics};
use crate::arena::embedded::{Match, TEAM_NAMES, normal_time};
use crate::files::{self, FileKind};
use crate::net::server::Settings;
use crate::rules::ServerParams;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// Rules of play to change, such as server::half_time=100
    #[arg(value_name = "OPTION")]
    rule_overrides: Vec<String>,
    /// default, crafted, baseline, a model file or a team directory
    #[arg(long, value_name = "TEAM", default_value = "default")]
    left: String,
    /// The other team
    #[arg(long, value_name = "TEAM", default_value = "default")]
    right: String,
    /// The same seed gives the same match
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write an rcg log, gzipped if the name ends in .gz
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Decide a draw by extra time and a shoot-out
    #[arg(long)]
    extra_time: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let log = options.log.as_deref();
    if let Some(path) = log {
        files::check_output(path, FileKind::GameLog, [&options.left, &options.right])?;
    }
    let teams =
        [extensions.load_playbook(&options.left)?, extensions.load_playbook(&options.right)?];
    let defaults = if options.extra_time { ServerParams::default() } else { normal_time() };
    let server = Settings::parse_match_options(defaults, &options.rule_overrides)?;
    let mut game = Match::new(teams, server, options.seed);
    let rules = game.stadium.rules().clone();
    let mut statistics = MatchStatistics::default();
    game.play_recorded(log.map(|path| (path, TEAM_NAMES)), |_, frame| {
        statistics.add_frame(frame, &rules.server);
        Ok(())
    })
    .with_context(|| log.unwrap_or(Path::new("")).display().to_string())?;

    let final_frame = game.stadium.frame();
    let penalties = final_frame.has_penalties().then_some(final_frame.penalties_scored);
    let write_result = |out: &mut dyn Write| {
        if options.json {
            let report = json!({"score": final_frame.score, "cycles": final_frame.time, "penalties": penalties, "seed": options.seed, "statistics": statistics.teams});
            return writeln!(out, "{report}");
        }
        writeln!(
            out,
            "{} {} - {} {}",
            options.left, final_frame.score[0], final_frame.score[1], options.right
        )?;
        if let Some([left, right]) = penalties {
            writeln!(out, "{left} - {right} on penalties")?;
        }
        write_summary(out, &statistics)
    };
    // Standard output then carries the log, which the result would corrupt.
    if log.is_some_and(files::is_standard_output) {
        return Ok(write_result(&mut io::stderr())?);
    }
    print_result(write_result)
}

/// Writes the two teams' statistics in two columns.
fn write_summary(out: &mut dyn Write, statistics: &MatchStatistics) -> io::Result<()> {
    let left_percent = (100.0 * statistics.get_left_possession()).round();
    writeln!(out, "\n{:12}{:>6}{:>7}", "", "left", "right")?;
    writeln!(out, "{:12}{left_percent:>5}%{:>6}%", "possession", 100.0 - left_percent)?;
    let mut write_row = |name: &str, get_count: fn(&TeamStatistics) -> u32| {
        let [left, right] = statistics.teams.each_ref().map(get_count);
        writeln!(out, "{name:12}{left:>6}{right:>7}")
    };
    write_row("passes", |team| team.passes)?;
    write_row("shots", |team| team.shots)?;
    write_row("balls lost", |team| team.losses.iter().sum())?;
    write_row("corners", |team| team.corners)?;
    write_row("offsides", |team| team.offsides)?;
    write_row("fouls", |team| team.fouls)
}
