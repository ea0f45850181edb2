//! `kickchain analyse`: statistics and events of rcg logs.

use std::io::{self, Write};
use std::path::PathBuf;

use super::output::print_result;
use crate::analysis::{Event, MatchReport, SummaryTable, analyse_logs, summarize_matches};
use crate::files::{self, FileKind};

#[derive(clap::Args)]
pub struct Options {
    /// rcg logs (text or JSON, plain or gzipped), or directories of them. Teams are grouped by name
    #[arg(required = true)]
    logs: Vec<PathBuf>,
    /// Also list every goal and lost ball, with its cycle and position
    #[arg(long)]
    events: bool,
    /// Print each match's statistics and events as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options) -> anyhow::Result<()> {
    let reports = analyse_logs(&files::expand_directories(&options.logs, FileKind::GameLog)?)?;
    print_result(|out| {
        if options.json {
            serde_json::to_writer(&mut *out, &serde_json::json!({"matches": reports}))?;
            return writeln!(out);
        }
        write_table(out, &summarize_matches(&reports))?;
        reports.iter().filter(|_| options.events).try_for_each(|report| write_events(out, report))
    })
}

fn write_table(out: &mut dyn Write, table: &SummaryTable) -> io::Result<()> {
    write!(out, "{:24}", "per match")?;
    for name in &table.team_names {
        write!(out, "{:>17}", name.escape_debug().to_string())?;
    }
    for (label, values) in &table.rows {
        write!(out, "\n{label:24}")?;
        values.iter().try_for_each(|value| write!(out, "{value:17.2}"))?;
    }
    writeln!(out)
}

fn write_events(out: &mut dyn Write, report: &MatchReport) -> io::Result<()> {
    writeln!(out, "\n{} (each team attacks +x)", report.log)?;
    let names = report.teams.each_ref().map(|name| name.escape_debug().to_string());
    report.events.iter().try_for_each(|event| match *event {
        Event::Goal { time, side, from, origin } => writeln!(
            out,
            "{time:5}  {} scores from {:.0},{:.0} by {origin}",
            names[side.index()],
            from.x,
            from.y
        ),
        Event::Loss { time, player, from, position } => writeln!(
            out,
            "{time:5}  {} {} plays from {:.0},{:.0} and loses it at {:.0},{:.0}",
            names[player.side.index()],
            player.uniform_number,
            from.x,
            from.y,
            position.x,
            position.y
        ),
    })
}
