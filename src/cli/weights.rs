//! `kickchain weights`: lists a model's weights.

use std::io::{self, Write};
use std::path::PathBuf;

use super::output::print_result;
use super::predict::load_model;
use crate::rank::{Feature, Model};
use crate::team::Extensions;

#[derive(clap::Args)]
pub struct Options {
    /// default, crafted, baseline, a team directory, or a model file of Kickchain, SVMlight,
    /// SVMrank, LIBLINEAR or RankLib
    model: PathBuf,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let model = load_model(&options.model, extensions)?;
    print_result(|out| write_table(out, &model, usize::MAX))
}

/// Lists up to `limit` features, by descending absolute weight.
pub fn write_table(out: &mut dyn Write, model: &Model, limit: usize) -> io::Result<()> {
    let compare_magnitudes = |one: &&Feature, other: &&Feature| {
        other.weight.abs().total_cmp(&one.weight.abs()).then(one.index.cmp(&other.index))
    };
    let mut features: Vec<_> = model.get_features().iter().collect();
    if features.len() > limit {
        features.select_nth_unstable_by(limit, compare_magnitudes);
        features.truncate(limit);
    }
    features.sort_unstable_by(compare_magnitudes);
    writeln!(out, "{:>10} {:>10} {:>11} {:>11}  name", "feature", "weight", "scale", "per unit")?;
    for feature in &features {
        let Feature { index, name, weight, scale } = feature;
        let (raw_weight, name) = (feature.raw_weight(), name.as_deref().unwrap_or("-"));
        writeln!(out, "{index:>10} {weight:>10.4} {scale:>11.3e} {raw_weight:>11.3e}  {name}")?;
    }
    match model.get_features().len() - features.len() {
        0 => Ok(()),
        omitted_count => {
            writeln!(out, "and {omitted_count} more, which `kickchain weights MODEL` lists")
        }
    }
}
