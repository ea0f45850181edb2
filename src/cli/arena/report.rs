//! Prints the progress and the result of a series.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::arena::results::{Fixture, Outcome};
use crate::arena::series::SeriesProgress;
use crate::arena::summary::{Summary, Verdict};
use crate::cli::output::print_result;

/// The minimum time between two progress lines when standard error is not a terminal.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub struct ProgressDisplay {
    bar: ProgressBar,
    last_line_time: Instant,
}

impl ProgressDisplay {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:20} {pos}/{len}, {eta} left: {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self { bar, last_line_time: Instant::now() }
    }

    pub fn show_match(&mut self, fixture: Fixture, outcome: &Outcome, progress: &SeriesProgress) {
        if let Outcome::Invalid(cause) = outcome {
            self.bar.suspend(|| tracing::warn!("match {} is invalid: {cause}", fixture.game));
        }
        let record = format_record(&progress.summary);
        if self.bar.is_hidden() && self.last_line_time.elapsed() > LINE_INTERVAL {
            self.last_line_time = Instant::now();
            tracing::info!("{}/{}: {record}", progress.completed_count, progress.planned_count);
        }
        self.bar.set_length(progress.planned_count as u64);
        self.bar.set_position(progress.completed_count as u64);
        self.bar.set_message(record);
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn format_record(summary: &Summary) -> String {
    let Summary { wins, draws, losses, goal_differences, .. } = summary;
    let mean = goal_differences.compute_mean();
    let interval = goal_differences
        .compute_interval()
        .map(|[low, high]| format!(" (95%: {low:+.2} to {high:+.2})"));
    let interval = interval.unwrap_or_default();
    format!("{wins} won, {draws} drawn, {losses} lost; goal difference {mean:+.2}{interval}")
}

pub fn print_summary(
    summary: &Summary,
    verdict: Option<Verdict>,
    teams: [&str; 2],
    as_json: bool,
) -> anyhow::Result<()> {
    print_result(|out| {
        if as_json {
            let report = json!({
                "games": summary.count_valid_games(),
                "wins": summary.wins,
                "draws": summary.draws,
                "losses": summary.losses,
                "goal_difference": summary.goal_differences.compute_mean(),
                "interval": summary.goal_differences.compute_interval(),
                "invalid": summary.count_invalid_games(),
                "invalid_causes": summary.invalid,
                "verdict": verdict,
                "statistics": summary.iter_statistics().collect::<BTreeMap<_, _>>(),
            });
            return writeln!(out, "{report}");
        }
        writeln!(
            out,
            "{} against {}, {} matches",
            teams[0],
            teams[1],
            summary.count_valid_games()
        )?;
        writeln!(out, "{}", format_record(summary))?;
        if let Some(verdict) = verdict {
            let description = match verdict {
                Verdict::Better => "the first team is better",
                Verdict::NotBetter => "the first team is not better by the margin",
                Verdict::Undecided => "undecided",
            };
            writeln!(out, "sequential test: {description}")?;
        }
        for (cause, count) in &summary.invalid {
            writeln!(out, "{count} invalid: {cause}")?;
        }
        writeln!(out, "\n{:18}{:>8}{:>8}", "per match", "first", "second")?;
        summary.iter_statistics().try_for_each(|(name, [first, second])| {
            writeln!(out, "{:18}{first:>8.2}{second:>8.2}", name.replace('_', " "))
        })
    })
}
