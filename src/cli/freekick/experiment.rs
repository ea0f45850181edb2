//! `kickchain freekick` on the paper's experiments and the match policy.

use std::io::{self, Write};

use serde_json::json;

use super::options::{BuiltInScenario, Options, write_rates};
use crate::behavior::policy::SetPlayPolicy;
use crate::cli::output::{ProgressCounter, print_result};
use crate::files;
use crate::learn::free_kick::{
    self, Defence, Experiment, JobKind, JobReport, OutputDirectory, Scenario,
};
use crate::team::Extensions;

impl Options {
    pub(super) fn load_job(
        &self,
        kind: JobKind,
        extensions: &Extensions,
    ) -> anyhow::Result<free_kick::Job> {
        anyhow::ensure!(
            !self.defends,
            "--defend requires a scenario file of the format kickchain-scenario"
        );
        let team = extensions.load_playbook(&self.team)?;
        let mut scenario = match (&self.scenario, self.experiment) {
            (Some(path), _) => files::parse_small_file(path, Scenario::parse_json)?,
            (None, None | Some(BuiltInScenario::First)) => Scenario::first_experiment(),
            (None, Some(BuiltInScenario::Second)) => Scenario::second_experiment(),
            (None, Some(BuiltInScenario::Match)) => Scenario::full_match(),
        };
        let policy = match self.get_policy_path() {
            Some(path) => Some(files::parse_small_file(path, SetPlayPolicy::parse)?),
            None => self.policy.is_some().then(|| team.free_kick_policy.clone()),
        };
        scenario.defence = self.defence.map_or(scenario.defence, Defence::from);
        scenario.episode_count = self.episode_count.unwrap_or(scenario.episode_count);
        scenario.method = policy.as_ref().map_or(scenario.method, |policy| policy.method);
        Ok(free_kick::Job {
            kind,
            experiment: Experiment::new(scenario, &team, self.seed)?
                .with_defenders(self.load_opponents(extensions)?),
            policy,
            compares_with_planner: self.against_planner,
            trial_count: self.trial_count,
        })
    }
}

pub(super) fn run_job(job: &free_kick::Job, options: &Options) -> anyhow::Result<()> {
    let inputs =
        [options.scenario.as_deref(), options.get_policy_path(), Some(options.team.as_ref())];
    let inputs: Vec<_> = inputs.into_iter().flatten().collect();
    let output_directory = options
        .output_directory
        .as_ref()
        .map(|path| OutputDirectory::prepare_for_job(path, job, &inputs))
        .transpose()?;
    let episode_count = job.experiment.get_scenario().episode_count.into();
    let progress = job
        .includes_training()
        .then(|| ProgressCounter::new("training", episode_count, "episodes"));
    let report = job.compute_report(|| progress.iter().for_each(ProgressCounter::increment));
    drop(progress);
    if let Some(directory) = output_directory {
        directory.save_report(job, &report, options.episode_index)?;
    }
    print_result(
        |out| if options.json { write_json(out, &report) } else { write_table(out, &report) },
    )
}

fn write_json(out: &mut dyn Write, report: &JobReport) -> io::Result<()> {
    let JobReport { before, after, policy, .. } = report;
    let cosine = policy.compute_cosine_similarity();
    let object = json!({"before": before, "after": after, "routine": policy, "cosine": cosine});
    writeln!(out, "{object}")
}

fn write_table(out: &mut dyn Write, report: &JobReport) -> io::Result<()> {
    let JobReport { before, after, policy, .. } = report;
    write_rates(out, before, after)?;
    for (index, name) in policy.method.get_feature_names().into_iter().enumerate() {
        let weights: String = policy
            .iter_policies()
            .map(|policy| format!(" {:7.2}", policy.weights[index]))
            .collect();
        writeln!(out, "{name:20}{weights}")?;
    }
    if let Some(cosine) = policy.compute_cosine_similarity() {
        writeln!(out, "cosine between kicker and receiver: {cosine:.3}")?;
    }
    Ok(())
}
