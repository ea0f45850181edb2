//! `kickchain scenario extract`: start states from logs.

use std::path::PathBuf;

use crate::arena::scenario::{EndConditions, Extraction, LAST_THIRD_X, Selection};
use crate::files::{self, FileKind};

#[derive(clap::Args)]
pub struct Options {
    /// rcg logs, or directories of them
    #[arg(required = true)]
    logs: Vec<PathBuf>,
    /// The scenario file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take this cycle of each log; repeatable [default: every entry into the last third]
    #[arg(long = "cycle", value_name = "N")]
    cycles: Vec<u32>,
    /// Take every entry beyond this x, in the attackers' frame
    #[arg(long, value_name = "METRES", default_value_t = LAST_THIRD_X, conflicts_with = "cycles", allow_negative_numbers = true)]
    entry_x: f64,
    /// The team in the logs that becomes the left side [default: the team with the ball]
    #[arg(long, value_name = "NAME")]
    team: Option<String>,
    /// The maximum number of start states; a larger number is subsampled evenly
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..=Extraction::MAX_START_COUNT as i64))]
    max_starts: u16,
    /// The scenario's description
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    description: String,
}

pub fn run_command(options: Options) -> anyhow::Result<()> {
    let logs = files::expand_directories(&options.logs, FileKind::GameLog)?;
    files::check_output(&options.output, FileKind::MatchScenario, &logs)?;
    let extraction = Extraction {
        selection: if options.cycles.is_empty() {
            Selection::Entries(options.entry_x)
        } else {
            Selection::Cycles(options.cycles)
        },
        team_name: options.team,
        max_start_count: options.max_starts.into(),
        end: EndConditions::default(),
        description: options.description,
    };
    let scenario = extraction.extract_scenario(&logs)?;
    scenario.save(&options.output)?;
    tracing::info!("{}: start states: {}", options.output.display(), scenario.get_starts().len());
    Ok(())
}
