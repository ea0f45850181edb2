//! Argument parsing and printing. Results go to standard output, everything else to standard error.

mod analyse;
mod arena;
mod calibrate;
mod collect;
mod eval;
mod examples;
mod export;
mod feature_set;
mod fit;
mod freekick;
mod import;
mod improve;
mod logging;
mod new_team;
mod output;
mod picture;
mod play;
mod predict;
mod prospect;
mod recompute;
mod reinforce;
mod replay;
mod run_options;
mod runner_options;
mod scenario;
mod serve;
mod team;
mod team_options;
mod threads;
mod train;
mod tune;
mod verify;
mod view;
mod weights;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use threads::with_threads;

use crate::team::Extensions;

/// A RoboCup 2D soccer team that plans action chains, and the tools to teach it.
#[derive(Parser)]
#[command(name = "kickchain", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print debug messages on standard error
    #[arg(long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Play one match on the embedded simulator
    Play(play::Options),
    /// Run the team on an rcssserver
    Team(team::Options),
    /// Report on the matches in rcg logs
    Analyse(analyse::Options),
    /// Write the built-in tactics and model to a directory, for editing
    NewTeam(new_team::Options),
    /// Generate labelled SVMlight rows from play or from logs
    Collect(collect::Options),
    /// Repeat collecting, training and testing, and keep the models that win
    Improve(improve::Options),
    /// Search for better settings and formations against a pool of opponents
    Tune(tune::Options),
    /// Fit the transition, success and value networks to played matches or to logs
    Fit(fit::Options),
    /// Train the positioning of the players without the ball, by policy gradient
    Reinforce(reinforce::Options),
    /// Fit the value function that scores the last state of a rollout
    Prospect(prospect::Options),
    /// Fit the constants of the planner's success probabilities, and compare them with the shipped ones
    Calibrate(calibrate::Options),
    /// Train and evaluate free-kick policies, and the routines of all set plays
    #[command(subcommand)]
    Freekick(freekick::Subcommand),
    /// Fit the ranker to SVMlight files
    Train(train::Options),
    /// Print one score for each row, in the file's order
    Predict(predict::Options),
    /// Measure how well a model ranks labelled data
    Eval(eval::Options),
    /// List a model's weights by feature
    Weights(weights::Options),
    /// Convert an SVMlight or SVMrank model to Kickchain's
    Import(import::Options),
    /// Write a model, or merged and sorted data, for SVMlight and SVMrank
    Export(export::Options),
    /// Draw a cycle or a stretch of play as SVG, with trails and chains
    Picture(picture::Options),
    /// Play a series between two teams, with statistics
    Arena(arena::Options),
    /// Compare teams on short episodes from scenario files, and take such files from logs
    #[command(subcommand)]
    Scenario(scenario::Subcommand),
    /// Print the report of a series from its results file, without playing
    Report(arena::stored::Options),
    /// Run the simulator as a server that other teams can join
    Serve(serve::Options),
    /// Replay a server's logs on the embedded simulator and report where they differ
    Verify(verify::Options),
    /// Watch a match, inspect its decisions and label them in a browser
    View(view::Options),
    /// Compute the rows of the viewer's labels again, after the features have changed
    Recompute(recompute::Options),
    /// Print checksums of seeded matches and a training run, which change only when behaviour does
    Fingerprint,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self, extensions: &Extensions) -> anyhow::Result<()> {
        match self {
            Self::Play(options) => play::run(options, extensions),
            Self::Team(options) => team::run(options, extensions),
            Self::Analyse(options) => analyse::run(options),
            Self::NewTeam(options) => new_team::run(options, extensions),
            Self::Collect(options) => collect::run(options, extensions),
            Self::Improve(options) => improve::run(options, extensions),
            Self::Reinforce(options) => reinforce::run(options, extensions),
            Self::Tune(options) => tune::run(options, extensions),
            Self::Fit(options) => fit::run(options, extensions),
            Self::Prospect(options) => prospect::run(options, extensions),
            Self::Calibrate(options) => calibrate::run_command(options, extensions),
            Self::Freekick(job) => freekick::run(job, extensions),
            Self::Train(options) => train::run(options, extensions),
            Self::Predict(options) => predict::run(options, extensions),
            Self::Eval(options) => eval::run(options, extensions),
            Self::Weights(options) => weights::run(options, extensions),
            Self::Import(options) => import::run(options, extensions),
            Self::Verify(options) => verify::run(options),
            Self::Export(options) => export::run(options, extensions),
            Self::Picture(options) => picture::run(options, extensions),
            Self::Arena(options) => arena::run(options, extensions),
            Self::Scenario(command) => scenario::run_command(command, extensions),
            Self::Report(options) => arena::stored::run(options),
            Self::Serve(options) => serve::run(options),
            Self::View(options) => view::run(options, extensions),
            Self::Recompute(options) => recompute::run(options, extensions),
            Self::Fingerprint => {
                let fingerprint = crate::learn::Fingerprint::compute()?;
                output::print_result(|out| writeln!(out, "{fingerprint}"))
            }
            Self::Completions { shell } => {
                // clap_complete panics on a failed write, such as to a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut build_command(), "kickchain", &mut script);
                output::print_result(|out| out.write_all(&script))
            }
        }
    }
}

fn build_command() -> clap::Command {
    examples::attach_examples(Arguments::command())
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run_with_extensions(&Extensions::default())
}

/// Runs the command that the process's arguments name, with `extensions` in every team that it loads.
pub fn run_with_extensions(extensions: &Extensions) -> ExitCode {
    // clap would reject rcssserver's forms, such as `-server::port=7000`.
    let words = crate::net::server::Settings::normalize_arguments(std::env::args_os());
    let matches = build_command().get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    logging::install_subscriber(arguments.verbose);
    match arguments.command.run(extensions) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Written directly, so that an embedding program's subscriber cannot filter it out.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let program = build_command();
        for command in program.get_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("kickchain"), "{}", command.get_name());
        }
        for example in examples::EXAMPLES {
            let words = shlex::split(&format!("kickchain {example}")).unwrap();
            if let Err(error) = program.clone().try_get_matches_from(words) {
                panic!("{example}: {error}");
            }
        }
    }
}
