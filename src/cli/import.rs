//! `kickchain import`: converts another ranker's linear model to Kickchain's format.

use std::path::PathBuf;

use anyhow::Context;

use crate::files::{self, FileKind};
use crate::planner::FeatureSet;
use crate::rank::Model;
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// A linear model of SVMlight, SVMrank, LIBLINEAR or RankLib
    file: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Name the features after this set
    #[arg(long, value_name = "SET")]
    features: Option<FeatureSet>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    files::check_output(&options.output, FileKind::Model, [&options.file])?;
    let mut model = Model::load(&options.file)?;
    if let Some(set) = options.features {
        model =
            (model.with_names(&extensions.get_registry().get_names(set))).with_context(|| {
                format!("{} does not fit `{}`", options.file.display(), set.as_str())
            })?;
    }
    Ok(model.save(&options.output)?)
}
