//! The output directory of a routine's training or evaluation.

use std::fs;
use std::path::{Path, PathBuf};

use super::training::RoutineTraining;
use crate::files::{self, FileError, FileKind, FileLock};
use crate::learn::plot::{Curve, Plot};
use crate::protocol::log::RcgWriter;
use crate::tactics::{Restart, Routine};

const EPISODE_FILE: &str = "episode.rcg";
const REWARD_FILE: &str = "reward.svg";
/// The names in the episode's log of the learning team and of its opponent.
const TEAM_NAMES: [&str; 2] = ["Learner", "Opponent"];
/// The number of points on the reward curve.
const POINT_COUNT: usize = 12;

/// A checked and locked directory for the results.
#[derive(Debug)]
pub struct RoutineDirectory {
    path: PathBuf,
    restart: Restart,
    _lock: FileLock,
}

impl RoutineDirectory {
    /// Checks that no output replaces one of `inputs` or another kind of data, and then creates and
    /// locks the directory. Only with `includes_training` is there a routine among the outputs.
    pub fn prepare_directory(
        path: &Path,
        restart: Restart,
        includes_training: bool,
        inputs: &[PathBuf],
    ) -> Result<Self, FileError> {
        let mut outputs = vec![(EPISODE_FILE, FileKind::GameLog)];
        if includes_training {
            outputs.extend([
                (restart.get_routine_file(), FileKind::Routine),
                (REWARD_FILE, FileKind::Svg),
            ]);
        }
        files::check_output_directory(path, &outputs, inputs)?;
        fs::create_dir_all(path).map_err(FileError::with_path(path))?;
        Ok(Self { path: path.to_owned(), restart, _lock: FileLock::try_acquire(path)? })
    }

    /// Writes the trained `routine`, and a plot of the `rewards` of its training episodes.
    pub fn save_training(&self, routine: &Routine, rewards: &[f64]) -> Result<(), FileError> {
        routine.save(&self.path.join(self.restart.get_routine_file()))?;
        let window = rewards.len().div_ceil(POINT_COUNT).max(1);
        let points = rewards.chunks(window).enumerate().map(|(index, chunk)| {
            ((index * window + chunk.len()) as f64, chunk.iter().sum::<f64>() / chunk.len() as f64)
        });
        let plot = Plot {
            title: format!("The takers' mean reward over the last {window} episodes"),
            x_label: "episode".into(),
            y_label: "goals".into(),
            curves: vec![Curve { name: "reward".into(), points: points.collect() }],
        };
        let path = self.path.join(REWARD_FILE);
        plot.save(&path).map_err(FileError::with_path(&path))
    }

    /// Writes the log of the evaluation episode with `index`.
    pub fn save_episode(
        &self,
        training: &RoutineTraining,
        routine: &Routine,
        index: u32,
    ) -> Result<(), FileError> {
        let (mut rules, mut frames) = (None, Vec::new());
        training.replay_episode(routine, index, |stadium| {
            rules.get_or_insert_with(|| stadium.rules().clone());
            frames.push(stadium.frame());
        });
        let mut names = TEAM_NAMES;
        names.rotate_left(usize::from(!training.is_team_left(index)));
        let path = self.path.join(EPISODE_FILE);
        files::write_atomically(&path, |out| {
            let mut log = RcgWriter::new(out, &rules.unwrap_or_default(), names)?;
            frames.iter().try_for_each(|frame| log.write_frame(frame))
        })
        .map_err(FileError::with_path(&path))
    }
}
