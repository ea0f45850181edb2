//! The options and the table of rates that all forms of `kickchain freekick` share.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::learn::Opponents;
use crate::learn::free_kick::{Defence, SuccessRates};
use crate::team::{Extensions, Playbook};

/// The `--routine` value that stands for the attacking team's own policy.
const TEAM_POLICY_NAME: &str = "default";
const MAX_TRIAL_COUNT: i64 = 10_000_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum BuiltInScenario {
    /// The kicker learns, and announces its target
    #[value(name = "1")]
    First,
    /// Kicker and receiver learn separately, without communication
    #[value(name = "2")]
    Second,
    /// Full teams, with the policy that matches use
    Match,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DefenceName {
    /// All players run to the ball, and the goalie stands far out
    Chasers,
    /// Players intercept and block but do not mark, and the goalie stays on its line
    Middling,
    /// The team's own defence
    Best,
    /// Sixteen in rotation, from the team's own to a high line that does not mark
    Varied,
}

impl From<DefenceName> for Defence {
    fn from(name: DefenceName) -> Self {
        match name {
            DefenceName::Chasers => Self::Chasers,
            DefenceName::Middling => Self::Middling,
            DefenceName::Best => Self::Best,
            DefenceName::Varied => Self::Varied,
        }
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// A scenario file of any restart, such as scenarios/corner.json, or an experiment's scenario.json
    #[arg(conflicts_with = "experiment")]
    pub scenario: Option<PathBuf>,
    /// A built-in scenario [default: 1]
    #[arg(long, value_enum)]
    pub experiment: Option<BuiltInScenario>,
    /// Play against this defence instead of the scenario's
    #[arg(long, value_enum)]
    pub defence: Option<DefenceName>,
    /// An embedded team to play against; repeat it to use several in rotation
    #[arg(long = "against", value_name = "TEAM", conflicts_with = "defence")]
    pub opponents: Vec<String>,
    /// Learn to defend the set play of a scenario file. The rates are still those of its takers
    #[arg(long = "defend", requires = "scenario", conflicts_with = "defence")]
    pub defends: bool,
    /// The policy to evaluate or to continue training: a file, or `default` for the team's own
    #[arg(long = "routine", value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// As "before", evaluate the team without a policy or routine
    #[arg(long)]
    pub against_planner: bool,
    /// The team that learns, and from which the defences are derived
    #[arg(long = "model", value_name = "TEAM", default_value = "default")]
    pub team: String,
    /// Training episodes [default: the experiment's, or 12000]
    #[arg(long = "episodes", value_name = "N")]
    pub episode_count: Option<u32>,
    /// Evaluation episodes
    #[arg(long = "trials", value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_TRIAL_COUNT))]
    pub trial_count: u32,
    /// Write the policy, the scenario, plots, a map of the policy and an episode's log here
    #[arg(short = 'o', long = "output", value_name = "DIRECTORY")]
    pub output_directory: Option<PathBuf>,
    /// The evaluation episode that the map and the log show
    #[arg(long = "show", value_name = "K", default_value_t = 0)]
    pub episode_index: u32,
    /// The seed of the initial weights and of the episodes
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u32,
    /// Threads [default: all cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    /// The policy file, unless the policy is absent or the team's own.
    pub fn get_policy_path(&self) -> Option<&Path> {
        self.policy.as_deref().filter(|path| *path != TEAM_POLICY_NAME)
    }

    pub fn load_opponents(&self, extensions: &Extensions) -> anyhow::Result<Vec<Arc<Playbook>>> {
        Ok(Opponents::load(&self.opponents, extensions)?.get_playbooks().to_vec())
    }
}

pub fn write_rates(
    out: &mut dyn Write,
    before: &SuccessRates,
    after: &SuccessRates,
) -> io::Result<()> {
    let count = before.episode_count;
    writeln!(out, "over {count} fresh episodes   passes   goals (95% interval)   direct shots")?;
    for (name, rates) in [("before", before), ("after", after)] {
        let [low, high] = rates.goal_interval;
        let [passes, goals, low, high, shots] =
            [rates.pass_rate, rates.goal_rate, low, high, rates.direct_shot_rate]
                .map(|rate| 100.0 * rate);
        writeln!(out, "{name:26}{passes:6.1}%{goals:7.1}% ({low:4.1} to {high:4.1}){shots:14.1}%")?;
    }
    writeln!(out)
}
