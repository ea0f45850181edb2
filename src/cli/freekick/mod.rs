//! `kickchain freekick`: trains and evaluates set plays.

mod experiment;
mod options;
mod routine;

use super::threads::with_threads;
use crate::files::FileKind;
use crate::learn::free_kick::JobKind;
use crate::team::Extensions;
use options::Options;

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Train a policy, and evaluate it before and after
    Train(Options),
    /// Compare a saved policy with the untrained one; without --routine, train one first
    Eval(Options),
}

pub fn run(subcommand: Subcommand, extensions: &Extensions) -> anyhow::Result<()> {
    let (kind, options) = match subcommand {
        Subcommand::Train(options) => (JobKind::Train, options),
        Subcommand::Eval(options) => (JobKind::Evaluate, options),
    };
    with_threads(options.jobs, || match &options.scenario {
        Some(path)
            if FileKind::detect_file(path)
                .is_ok_and(|kind| kind == Some(FileKind::MatchScenario)) =>
        {
            routine::run_job(kind, path, &options, extensions)
        }
        _ => experiment::run_job(&options.load_job(kind, extensions)?, &options),
    })
}
