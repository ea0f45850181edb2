//! `kickchain recompute`: the viewer's labels, with rows of the current features.

use std::path::PathBuf;

use crate::learn::labels::recompute_rows;
use crate::planner::FeatureSet;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// A label file that `view` saved
    labels: PathBuf,
    /// Where to save it; `-` is standard output [default: in place]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The features of the rows
    #[arg(long, value_name = "SET", default_value = "full")]
    features: FeatureSet,
}

pub fn run(
    Options { labels, output, features }: Options,
    extensions: &Extensions,
) -> anyhow::Result<()> {
    let output = output.as_ref().unwrap_or(&labels);
    let label_count = recompute_rows(&labels, output, extensions.get_registry(), features)?;
    tracing::info!("recomputed {label_count} labels with the {features} features");
    Ok(())
}
