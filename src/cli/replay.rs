//! The arguments that select a match and a model, for `view` and `picture`.

use std::path::PathBuf;

use crate::team::Extensions;
use crate::viewer::ReplayOptions;

#[derive(clap::Args)]
pub(super) struct ReplayArguments {
    /// An rcg log, text or JSON, gzipped or not [default: play an embedded match]
    log: Option<PathBuf>,
    /// The decisions that `team --record` saved in this log's match; may be repeated
    #[arg(long, value_name = "FILE", requires = "log")]
    record: Vec<PathBuf>,
    /// Ranks the chains, and plays on the left in an embedded match: default, crafted, baseline, a
    /// model file or a team directory [default: the recorded model, or default]
    #[arg(long, visible_alias = "left")]
    model: Option<String>,
    /// The right team of an embedded match
    #[arg(long, value_name = "TEAM", default_value = "default", conflicts_with = "log")]
    right: String,
    /// Gives the same embedded match as `play --seed`
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "log")]
    seed: u64,
}

impl ReplayArguments {
    pub(super) fn into_options(self, extensions: &Extensions) -> ReplayOptions {
        let Self { log, record, model, right, seed } = self;
        ReplayOptions {
            log,
            records: record,
            team: model,
            right_team: right,
            seed,
            extensions: extensions.clone(),
        }
    }
}
