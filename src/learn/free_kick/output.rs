//! The output directory of a job.

use std::fs;
use std::path::{Path, PathBuf};

use super::job::{Job, JobKind, JobReport};
use super::plots::{self, PLOT_FILES};
use super::scenario::Scenario;
use crate::files::{self, FileError, FileKind, FileLock};
use crate::protocol::log::RcgWriter;
use crate::rules::Side;
use crate::team::loader::FREE_KICK_FILE;

const SCENARIO_FILE: &str = "scenario.json";
const EPISODE_FILE: &str = "episode.rcg";
const POLICY_MAP_FILE: &str = "policy.svg";
/// The team names in the episode's log.
const TEAM_NAMES: [&str; 2] = ["Attack", "Defence"];

/// A refused or failed output of a job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// A file is an input, holds other data, or cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// An evaluation would replace a policy, or the scenario on which it was trained.
    #[error(
        "{0}: eval would replace this result of an earlier training; choose another output \
         directory, or evaluate that policy with its scenario file and --routine"
    )]
    ReplacesTraining(PathBuf),
}

/// A checked and locked directory for the results of one job.
#[derive(Debug)]
pub struct OutputDirectory {
    path: PathBuf,
    /// False if the directory holds the job's scenario already.
    writes_scenario: bool,
    _lock: FileLock,
}

impl OutputDirectory {
    /// Checks that no output of `job` replaces one of `inputs` or another kind of data, and then
    /// creates and locks the directory. Call it before the job runs.
    pub fn prepare_for_job(path: &Path, job: &Job, inputs: &[&Path]) -> Result<Self, OutputError> {
        let stored_scenario = Some(path.join(SCENARIO_FILE))
            .filter(|path| path.is_file())
            .and_then(|path| files::parse_small_file(&path, Scenario::parse_json).ok());
        let writes_scenario = stored_scenario.as_ref() != Some(job.experiment.get_scenario());
        let mut outputs = vec![(EPISODE_FILE, FileKind::GameLog), (POLICY_MAP_FILE, FileKind::Svg)];
        if writes_scenario {
            outputs.push((SCENARIO_FILE, FileKind::Scenario));
        }
        if job.includes_training() {
            outputs.push((FREE_KICK_FILE, FileKind::SetPlayPolicy));
            outputs.extend(PLOT_FILES.map(|name| (name, FileKind::Svg)));
        }
        files::check_output_directory(path, &outputs, inputs)?;
        if job.kind == JobKind::Evaluate && path.join(FREE_KICK_FILE).exists() {
            if job.includes_training() {
                return Err(OutputError::ReplacesTraining(path.join(FREE_KICK_FILE)));
            }
            if writes_scenario && stored_scenario.is_some() {
                return Err(OutputError::ReplacesTraining(path.join(SCENARIO_FILE)));
            }
        }
        fs::create_dir_all(path).map_err(FileError::with_path(path))?;
        Ok(Self { path: path.to_owned(), writes_scenario, _lock: FileLock::try_acquire(path)? })
    }

    /// Writes the results. The log and the policy map show the evaluation episode `episode_index`.
    pub fn save_report(
        &self,
        job: &Job,
        report: &JobReport,
        episode_index: u32,
    ) -> Result<(), OutputError> {
        let (experiment, policy) = (&job.experiment, &report.policy);
        if let Some(records) = &report.records {
            self.save_file(FREE_KICK_FILE, |path| files::write_json(path, policy))?;
            for (name, plot) in PLOT_FILES.into_iter().zip(plots::make_plots(policy, records)) {
                self.save_file(name, |path| plot.save(path))?;
            }
        }
        if self.writes_scenario {
            self.save_file(SCENARIO_FILE, |path| {
                files::write_json(path, experiment.get_scenario())
            })?;
        }
        let (mut rules, mut frames) = (None, Vec::new());
        let episode = experiment.replay_episode(policy, episode_index, |episode_rules, frame| {
            rules.get_or_insert_with(|| episode_rules.clone());
            frames.push(frame.clone());
        });
        self.save_file(EPISODE_FILE, |path| {
            files::write_atomically(path, |out| {
                let mut log = RcgWriter::new(out, &rules.unwrap_or_default(), TEAM_NAMES)?;
                frames.iter().try_for_each(|frame| log.write_frame(frame))
            })
        })?;
        let kick_frame = frames.iter().rfind(|frame| {
            frame.mode.get_set_play_taker() == Some(Side::Left)
                && frame.ball.velocity.length() == 0.0
        });
        if episode.kicker_choice.is_none() {
            tracing::warn!(
                "{POLICY_MAP_FILE} shows no targets: the kicker made no choice in episode \
                 {episode_index}"
            );
        }
        let map =
            plots::draw_policy_map(&policy.kicker, episode.kicker_choice.as_ref(), kick_frame);
        self.save_file(POLICY_MAP_FILE, |path| {
            files::write_atomically(path, |out| out.write_all(map.as_bytes()))
        })
    }

    fn save_file(
        &self,
        name: &str,
        write: impl FnOnce(&Path) -> std::io::Result<()>,
    ) -> Result<(), OutputError> {
        let path = self.path.join(name);
        Ok(write(&path).map_err(FileError::with_path(&path))?)
    }
}
