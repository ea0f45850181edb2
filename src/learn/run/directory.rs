//! The directory of a run.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::error::RunError;
use super::team::StoredTeam;
use crate::files::{self, FileError, FileLock, NO_INPUTS};
use crate::team::Extensions;

/// The subdirectory with a copy of the team that the run started from.
const START_DIRECTORY: &str = "start";

/// A run's directory, locked for the lifetime of this value.
///
/// The state file is the first file that a new run writes. So a directory with any of a run's files
/// is recognised as that run's, wherever a full disk or a signal stopped it.
pub struct RunDirectory {
    path: PathBuf,
    state_path: PathBuf,
    extensions: Extensions,
    _lock: FileLock,
}

impl RunDirectory {
    /// Creates or opens `path` and locks it. Refuses a non-empty directory without `state_file`.
    pub(crate) fn open(
        path: &Path,
        state_file: &str,
        extensions: &Extensions,
    ) -> Result<Self, FileError> {
        files::check_output_directory(path, &[], NO_INPUTS)?;
        fs::create_dir_all(path).map_err(FileError::with_path(path))?;
        let lock = FileLock::try_acquire(path)?;
        let state_path = path.join(state_file);
        if !state_path.exists() {
            files::check_empty_directory(path)?;
        }
        Ok(Self { path: path.to_owned(), state_path, extensions: extensions.clone(), _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get_start_path(&self) -> PathBuf {
        self.path.join(START_DIRECTORY)
    }

    /// Loads the team at the top of the directory.
    pub(crate) fn load_team(&self) -> Result<StoredTeam, RunError> {
        StoredTeam::load_directory(&self.path, &self.extensions)
    }

    pub(crate) fn load_start_team(&self) -> Result<StoredTeam, RunError> {
        StoredTeam::load_directory(&self.get_start_path(), &self.extensions)
    }

    /// Parses the state file. Returns `None` for a new run.
    pub(crate) fn load_state<T, E: std::fmt::Display>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, FileError> {
        self.state_path
            .exists()
            .then(|| files::parse_small_file(&self.state_path, parse))
            .transpose()
    }

    pub(crate) fn save_state(&self, state: &impl Serialize) -> Result<(), FileError> {
        files::write_json(&self.state_path, state).map_err(FileError::with_path(&self.state_path))
    }

    /// Deletes the file or subdirectory `name`, if it exists.
    pub(crate) fn remove_entry(&self, name: &str) -> Result<(), FileError> {
        let path = self.path.join(name);
        match if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) } {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.map_err(FileError::with_path(&path)),
        }
    }

    /// Whether the TEAM argument `team` names this directory. As `--from`, that means "resume".
    pub(crate) fn is_named_by(&self, team: &str) -> bool {
        crate::team::loader::is_team_directory(team)
            && files::is_same_file(Path::new(team), &self.path)
    }

    /// Checks that `requested`, loaded from the TEAM argument `name`, equals the saved start team.
    pub(crate) fn check_start_team(
        &self,
        name: &str,
        requested: &StoredTeam,
    ) -> Result<(), RunError> {
        let start_team = self.load_start_team()?;
        self.reject_start_differences(name, start_team.find_differences(requested))
    }

    /// Fails with [`RunError::StartTeamMismatch`] unless `files` is empty.
    pub(crate) fn reject_start_differences(
        &self,
        name: &str,
        files: Vec<&'static str>,
    ) -> Result<(), RunError> {
        if files.is_empty() {
            return Ok(());
        }
        let (directory, team) = (self.path.clone(), name.to_owned());
        Err(RunError::StartTeamMismatch { directory, team, files })
    }
}
