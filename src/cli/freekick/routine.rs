//! `kickchain freekick` on a scenario file of any restart.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use serde_json::json;

use super::options::{Options, write_rates};
use crate::arena::scenario::Scenario;
use crate::cli::output::{ProgressCounter, print_result};
use crate::files;
use crate::learn::free_kick::{Defence, JobKind};
use crate::learn::set_play::{RoutineDirectory, RoutineTraining};
use crate::tactics::Routine;
use crate::team::{Extensions, loader};

const DEFAULT_EPISODE_COUNT: u32 = 12_000;

pub(super) fn run_job(
    kind: JobKind,
    path: &Path,
    options: &Options,
    extensions: &Extensions,
) -> anyhow::Result<()> {
    let team = extensions.load_playbook(&options.team)?;
    let opponents = match options.defence {
        Some(name) => Defence::from(name).make_playbooks(&team),
        None => options.load_opponents(extensions)?,
    };
    let (scenario, seed) = (Scenario::load(path)?, options.seed.into());
    let training = RoutineTraining::new(scenario, team.clone(), opponents, !options.defends, seed)
        .with_context(|| path.display().to_string())?;
    let restart = training.get_restart();
    let given = match options.get_policy_path() {
        Some(path) => {
            let routine =
                files::parse_small_file(path, |text| Routine::parse_json(text, restart.is_ours))?;
            loader::check_routine_features(&routine, team.planner.get_registry(), path)?;
            Some(routine)
        }
        None if options.policy.is_some() => {
            Some(training.get_team_routine().cloned().with_context(|| {
                format!("--routine default: {} has no {}", options.team, restart.get_routine_file())
            })?)
        }
        None => None,
    };
    let includes_training = kind == JobKind::Train || given.is_none();
    let mut inputs =
        vec![path.to_owned(), Path::new(&options.team).join(restart.get_routine_file())];
    inputs.extend(options.get_policy_path().map(Path::to_owned));
    if kind == JobKind::Evaluate && includes_training {
        // An evaluation never replaces the result of an earlier training.
        inputs
            .extend(options.output_directory.iter().map(|it| it.join(restart.get_routine_file())));
    }
    let directory = (options.output_directory.as_ref())
        .map(|path| RoutineDirectory::prepare_directory(path, restart, includes_training, &inputs))
        .transpose()?;

    let mut reference = training.create_untrained_routine();
    let mut routine = given.unwrap_or_else(|| reference.clone());
    if includes_training {
        let episode_count = options.episode_count.unwrap_or(DEFAULT_EPISODE_COUNT);
        let progress = ProgressCounter::new("training", episode_count.into(), "episodes");
        let mut rewards = Vec::new();
        reference = routine;
        routine = training.train_routine(&reference, episode_count, |batch| {
            rewards.extend(batch);
            batch.iter().for_each(|_| progress.increment());
        });
        directory.iter().try_for_each(|directory| directory.save_training(&routine, &rewards))?;
    }
    if let Some(directory) = &directory {
        directory.save_episode(&training, &routine, options.episode_index)?;
    }
    let [before, after] = [(!options.against_planner).then_some(&reference), Some(&routine)]
        .map(|routine| training.evaluate_routine(routine, options.trial_count));
    print_result(|out| {
        if options.json {
            let (name, routine) = (restart.get_name(), routine.to_json());
            return writeln!(
                out,
                "{}",
                json!({"before": before, "after": after, "restart": name, "routine": routine})
            );
        }
        write_rates(out, &before, &after)?;
        write_routine(out, &routine)
    })
}

fn write_routine(out: &mut dyn Write, routine: &Routine) -> io::Result<()> {
    writeln!(out, "player  shift x, y      run x, y   lead")?;
    for (number, part) in &routine.players {
        let (number, shift, run, lead) = (number.to_number(), part.shift, part.run, part.lead);
        writeln!(
            out,
            "{number:6}{:6.1}{:6.1}{:8.1}{:6.1}{lead:7.1}",
            shift.x, shift.y, run.x, run.y
        )?;
    }
    let mut weights = routine.kicker.iter().flat_map(|kicker| &kicker.weights);
    weights.try_for_each(|(name, weight)| writeln!(out, "{name:20} {weight:7.2}"))
}
