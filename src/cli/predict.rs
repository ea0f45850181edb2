//! `kickchain predict`: one score for each row. Also the MODEL and DATA arguments that the other
//! ranker commands share.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::output::{print_result, with_progress};
use crate::files::{self, FileKind};
use crate::planner::FeatureSet;
use crate::rank::{self, Data, Model, Purpose};
use crate::team::Extensions;
use crate::team::loader;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// default, crafted, baseline, a team directory, or a model file of Kickchain, SVMlight,
    /// SVMrank, LIBLINEAR or RankLib
    model: PathBuf,
    /// SVMlight files, plain or gzip, or directories of them; `-` is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Name the data's features after this set [default: as its `# features:` lines say]
    #[arg(long, value_name = "SET")]
    features: Option<FeatureSet>,
}

impl Options {
    /// Reads the data and scores its rows.
    pub fn score_data(
        &self,
        purpose: Purpose,
        extensions: &Extensions,
    ) -> anyhow::Result<(Data, Vec<f64>)> {
        let model = load_model(&self.model, extensions)?;
        let paths = files::expand_directories(&self.data, FileKind::RankingData)?;
        let data = read_data(&paths, self.features, purpose, extensions)?;
        let scores = (model.score_rows(&data.records)).with_context(|| {
            format!("{} cannot score {}", self.model.display(), data.targets.get_origin())
        })?;
        Ok((data, scores))
    }
}

/// Loads a MODEL argument: an existing file, a built-in name or a team directory.
pub fn load_model(argument: &Path, extensions: &Extensions) -> anyhow::Result<Model> {
    let is_file = argument.is_file() || files::is_standard_stream(argument);
    Ok(match argument.to_str().filter(|_| !is_file) {
        Some(team) if loader::is_team_directory(team) => extensions.load_team(team)?.1,
        Some(name) => loader::load_model(name)?,
        None => Model::load(argument)?,
    })
}

/// Reads data files and shows progress.
pub fn read_data(
    paths: &[PathBuf],
    features: Option<FeatureSet>,
    purpose: Purpose,
    extensions: &Extensions,
) -> rank::Result<Data> {
    let names = features.map(|set| extensions.get_registry().get_names(set));
    with_progress(|observer| rank::read(paths, names.as_deref(), purpose, observer))
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let (_, scores) = options.score_data(Purpose::Score, extensions)?;
    print_result(|out| {
        files::write_each(out, &scores, |text, _, score| writeln!(text, "{score:?}"))
    })
}
