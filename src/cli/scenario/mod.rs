//! `kickchain scenario`: plays scenario files, and creates them from logs.

mod extract;
mod play;

use crate::team::Extensions;

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Play the same episodes with each team, and report the paired differences
    Play(play::Options),
    /// Write a scenario whose start states are cycles of rcg logs
    Extract(extract::Options),
}

pub fn run_command(command: Subcommand, extensions: &Extensions) -> anyhow::Result<()> {
    match command {
        Subcommand::Play(options) => play::run_command(options, extensions),
        Subcommand::Extract(options) => extract::run_command(options),
    }
}
