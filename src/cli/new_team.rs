//! `kickchain new-team`: creates an editable team directory.

use std::path::PathBuf;

use super::output::print_result;
use crate::team::Extensions;
use crate::team::loader;

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty directory
    directory: PathBuf,
    /// The team to copy: default, crafted, baseline, a model file or a team directory
    #[arg(long, value_name = "TEAM", default_value = "default")]
    model: String,
}

pub fn run(
    Options { directory, model: source }: Options,
    extensions: &Extensions,
) -> anyhow::Result<()> {
    let (playbook, model) = extensions.load_team(&source)?;
    loader::create_empty_directory(&directory)?;
    loader::save_team(&directory, &playbook, &model)?;
    let name = directory.display();
    print_result(|out| {
        writeln!(out, "{name}: edit its files, and pass the directory as any TEAM argument")
    })
}
