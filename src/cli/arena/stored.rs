//! `kickchain report`: summarises a results file, even if its teams have changed since.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::report::print_summary;
use crate::arena::results::StoredResults;
use crate::arena::summary::Summary;

#[derive(clap::Args)]
pub struct Options {
    /// A file that `arena --results` wrote
    #[arg(value_name = "FILE")]
    results: PathBuf,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options) -> anyhow::Result<()> {
    let stored = StoredResults::read_file(&options.results)?;
    let summary = Summary::from(&stored);
    let identity = stored
        .identity
        .with_context(|| format!("{}: the file holds no match", options.results.display()))?;
    print_summary(&summary, None, identity.teams.each_ref().map(String::as_str), options.json)?;
    ensure!(summary.count_valid_games() > 0, "no match was valid");
    Ok(())
}
