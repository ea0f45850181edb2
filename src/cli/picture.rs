//! `kickchain picture`: an SVG of one cycle, with trails.

use std::path::PathBuf;

use super::replay::ReplayArguments;
use crate::team::Extensions;
use crate::viewer::{PictureOptions, save_picture};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    replay: ReplayArguments,
    /// The cycle to draw
    #[arg(long, visible_alias = "to", value_name = "N")]
    cycle: u32,
    /// Draw trails from this cycle on
    #[arg(long, value_name = "N")]
    from: Option<u32>,
    /// How many diverse chains to draw, if a player has the ball
    #[arg(long, value_name = "N", default_value_t = 5)]
    chains: usize,
    /// The SVG file; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let picture = PictureOptions {
        replay: options.replay.into_options(extensions),
        cycles: options.from.unwrap_or(options.cycle)..=options.cycle,
        chain_count: options.chains,
    };
    Ok(save_picture(&picture, &options.output)?)
}
