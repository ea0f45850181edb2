//! `kickchain export`: writes a model, or merged and normalised data, for SVMlight and SVMrank.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::predict::{load_model, read_data};
use crate::files::{self, FileKind};
use crate::planner::FeatureSet;
use crate::rank::{self, Model, Purpose, SVMLIGHT_VERSION};
use crate::team::Extensions;
use crate::team::loader::MODEL_FILE;

#[derive(clap::Args)]
pub struct Options {
    /// One model (a file, a team directory, default, crafted or baseline), or any number of data
    /// files and directories; `-` is data on standard input
    #[arg(required = true, value_name = "MODEL|DATA")]
    inputs: Vec<PathBuf>,
    /// Where to write; `-` is standard output, and a name ending in .gz is compressed
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The version in a model's first line, which must be the reading tool's own: V6.20 for
    /// SVMrank 1.00, V6.02 for SVMlight 6.02
    #[arg(long, value_name = "VERSION", default_value = SVMLIGHT_VERSION)]
    svmlight_version: String,
    /// Add 1 to every feature index, for files that count from 0
    #[arg(long)]
    shift_indices: bool,
    /// Name the features after this set [default: as the input names them]
    #[arg(long, value_name = "SET")]
    features: Option<FeatureSet>,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let shift = u32::from(options.shift_indices);
    for input in &options.inputs {
        let Some(mut model) = load_if_model(input, extensions)? else { continue };
        ensure!(options.inputs.len() == 1, "{} is a model; export it alone", input.display());
        files::check_output(&options.output, FileKind::SvmlightModel, [input])?;
        if let Some(set) = options.features {
            model = model.with_names(&extensions.get_registry().get_names(set))?;
        }
        return Ok(model.save_svmlight(&options.output, &options.svmlight_version, shift)?);
    }
    let paths = files::expand_directories(&options.inputs, FileKind::RankingData)?;
    files::check_output(&options.output, FileKind::ExportedRows, &paths)?;
    let data = read_data(&paths, options.features, Purpose::Export, extensions)?;
    Ok(rank::save_data(&data, &options.output, shift)?)
}

/// The model that `input` names, or `None` if it names data.
fn load_if_model(input: &Path, extensions: &Extensions) -> anyhow::Result<Option<Model>> {
    if input.is_file() {
        return Ok(Model::load_if_model(input)?);
    }
    let is_model = if input.is_dir() {
        let has_data = files::expand_directories([input], FileKind::RankingData).is_ok();
        let model_path = input.join(MODEL_FILE);
        ensure!(
            !(has_data && model_path.exists()),
            "{} contains both a model and data; name {} or the data files",
            input.display(),
            model_path.display()
        );
        !has_data
    } else {
        // A pipe cannot be read twice, so it is always data.
        !input.exists() && !files::is_standard_stream(input)
    };
    is_model.then(|| load_model(input, extensions)).transpose()
}
