//! `verify`: replays a server's logs on the embedded simulator.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::output::print_result;
use crate::protocol::log::{RcgReader, RclReader};
use crate::verify::{AgreementCount, Report, replay_match};

/// Disagreements that are printed without `--json`.
const MAX_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// A match's game log and its command log, gzipped or not. Further pairs are pooled
    #[arg(required = true, value_name = "RCG RCL")]
    logs: Vec<PathBuf>,
    /// Also check what the clients of one match received, given as lines in the layout of an rcl
    #[arg(long, value_name = "FILE")]
    percepts: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options) -> anyhow::Result<()> {
    let (pairs, []) = options.logs.as_chunks::<2>() else {
        bail!("give two logs for each match: its rcg, then its rcl");
    };
    ensure!(options.percepts.is_none() || pairs.len() == 1, "--percepts goes with a single match");
    let mut report = Report::default();
    for [rcg, rcl] in pairs {
        tracing::info!("replaying {}", rcg.display());
        let transcript = options.percepts.as_deref().map(RclReader::open).transpose()?;
        let steps_before = report.steps;
        replay_match(RcgReader::open(rcg)?, RclReader::open(rcl)?, transcript, &mut report)?;
        ensure!(
            report.steps > steps_before,
            "{} and {} share no step to check",
            rcg.display(),
            rcl.display()
        );
    }
    if let Some(path) = options.percepts.filter(|_| report.message_parts.checked == 0) {
        bail!("{}: no message belongs to a logged cycle of these teams", path.display());
    }
    let failed_checks = report.list_failed_checks();
    if options.json {
        let mut json = serde_json::to_value(&report)?;
        json["noise"] = serde_json::to_value(report.compare_noise())?;
        json["shortfalls"] = serde_json::to_value(&failed_checks)?;
        print_result(|out| writeln!(out, "{json}"))?;
    } else {
        print_result(|out| write_summary(&report, out))?;
    }
    ensure!(failed_checks.is_empty(), "{}", failed_checks.join("; "));
    Ok(())
}

fn write_summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let format_count = |count: AgreementCount| {
        format!("{} of {} agree ({:.4}%)", count.agreed, count.checked, 100.0 * count.get_ratio())
    };
    writeln!(out, "steps          {} checked, {} unchecked", report.steps, report.unchecked_steps)?;
    writeln!(out, "object steps   {}", format_count(report.object_steps))?;
    writeln!(out, "largest error  {:.5} m", report.largest_position_error)?;
    if report.message_parts.checked > 0 {
        writeln!(out, "message parts  {}", format_count(report.message_parts))?;
    }
    writeln!(out, "calls          {}", format_count(report.calls))?;
    for (call_kind, count) in &report.calls_by_kind {
        writeln!(out, "  {call_kind:<24}{:>6} of {}", count.agreed, count.checked)?;
    }
    writeln!(out, "\n{:<36}{:>9}{:>9}{:>9}", "noise", "samples", "gap", "p")?;
    for (name, test) in report.compare_noise() {
        writeln!(out, "  {name:<34}{:>9}{:>9.4}{:>9.4}", test.samples[0], test.gap, test.p_value)?;
    }
    writeln!(out, "\n{:<27}{:>9}{:>9}{:>9}{:>9}", "chance", "attempts", "logged", "expected", "p")?;
    for (name, test) in &report.chances {
        let (attempts, logged) = (test.attempts, test.successes);
        writeln!(
            out,
            "  {name:<25}{attempts:>9}{logged:>9}{:>9.1}{:>9.4}",
            test.expected, test.p_value
        )?;
    }
    if !report.disagreements.is_empty() {
        writeln!(out, "\nfirst disagreements (--json lists more)")?;
    }
    for it in report.disagreements.iter().take(MAX_LISTED) {
        writeln!(
            out,
            "  match {} at {},{}: {}",
            it.match_number, it.time, it.stoppage, it.description
        )?;
    }
    Ok(())
}
