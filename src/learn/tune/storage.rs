//! The files of a tuning run.
//!
//! The team files at the top of the directory are derived from `start/` and `tuning.json`, and each
//! round rewrites them. A file is safe to rewrite if it has the checksum that the run recorded, or
//! equals what the run derives now. So a save that stopped between two files is not taken for an
//! edit, and neither is an edit of `start/` or `tuning.json`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::parameters::{Offsets, apply_offsets};
use super::state::{PairResult, TuningState};
use crate::files::{self, FileError};
use crate::learn::run::{DEFAULT_TEAM, RunDirectory, RunError, StoredTeam, iter_team_files};
use crate::team::Extensions;

const STATE_FILE: &str = "tuning.json";
/// The CRC-32 of each team file as the run wrote it.
const CHECKSUM_FILE: &str = ".checksums";
/// The teams of the matches in progress on a server.
const TRIAL_DIRECTORY: &str = ".trials";

type Checksums = BTreeMap<String, u32>;

pub struct Storage {
    directory: RunDirectory,
    start_team: StoredTeam,
    state: TuningState,
}

impl Storage {
    /// Resumes the run in `path`, or starts one there from the TEAM argument `start_team`.
    pub fn open(
        path: &Path,
        start_team: Option<&str>,
        extensions: &Extensions,
    ) -> Result<Self, RunError> {
        // An invalid team is reported before the directory is created.
        let requested = start_team.map(|team| StoredTeam::load(team, extensions)).transpose()?;
        let directory = RunDirectory::open(path, STATE_FILE, extensions)?;
        let state = directory.load_state(TuningState::parse)?;
        let mut state = state.unwrap_or_else(|| TuningState::new(DEFAULT_TEAM));
        if let Some(pending) = state.pending_start_team.take() {
            let team = requested.map_or_else(|| StoredTeam::load(&pending, extensions), Ok)?;
            directory.save_state(&TuningState::new(start_team.unwrap_or(&pending)))?;
            team.save(&directory.get_start_path())?;
            directory.save_state(&state)?;
        } else if let Some((name, team)) = start_team.zip(requested)
            && !directory.is_named_by(name)
        {
            directory.check_start_team(name, &team)?;
        }
        let start_team = directory.load_start_team()?;
        let storage = Self { directory, start_team, state };
        storage.save_tuned_team()?;
        // A killed process may have left trial teams.
        storage.remove_trial_directory()?;
        Ok(storage)
    }

    pub fn state(&self) -> &TuningState {
        &self.state
    }

    /// Returns the directory for the team of the match with this index.
    pub fn get_trial_path(&self, game_index: u32) -> PathBuf {
        self.directory.path().join(TRIAL_DIRECTORY).join(game_index.to_string())
    }

    pub fn remove_trial_directory(&self) -> Result<(), FileError> {
        self.directory.remove_entry(TRIAL_DIRECTORY)
    }

    /// Returns the start team with `offsets` applied.
    pub fn build_team(&self, offsets: &Offsets) -> StoredTeam {
        let mut team = self.start_team.clone();
        team.playbook.tactics = apply_offsets(&team.playbook.tactics, offsets);
        team
    }

    /// Updates the offsets from a round's `pairs`, then saves the state and the tuned team.
    pub fn commit_round(&mut self, pairs: &[PairResult]) -> Result<(), RunError> {
        let mut state = self.state.clone();
        state.update_offsets(pairs);
        self.directory.save_state(&state)?;
        self.state = state;
        self.save_tuned_team()
    }

    fn save_tuned_team(&self) -> Result<(), RunError> {
        let (team, directory) = (self.build_team(&self.state.get_offsets()), self.directory.path());
        let checksum_path = directory.join(CHECKSUM_FILE);
        // Without recorded checksums, every file is compared with `team`.
        let recorded: Checksums =
            files::parse_small_file(&checksum_path, |text| serde_json::from_str(text))
                .unwrap_or_default();
        let current = self.compute_checksums()?;
        let is_changed = |file: &&str| {
            current.get(*file).is_some_and(|checksum| recorded.get(*file) != Some(checksum))
        };
        if iter_team_files().any(|file| is_changed(&file)) {
            let differences = self.directory.load_team()?.find_differences(&team);
            if let Some(file) = differences.into_iter().find(is_changed) {
                return Err(RunError::EditedFile { directory: directory.to_owned(), file });
            }
        }
        team.save(directory)?;
        files::write_json(&checksum_path, &self.compute_checksums()?)
            .map_err(FileError::with_path(&checksum_path))?;
        Ok(())
    }

    /// Computes the checksums of those team files that exist.
    fn compute_checksums(&self) -> Result<Checksums, FileError> {
        let mut checksums = Checksums::new();
        for file in iter_team_files() {
            let path = self.directory.path().join(file);
            if path.exists() {
                let mut crc = flate2::Crc::new();
                crc.update(&fs::read(&path).map_err(FileError::with_path(&path))?);
                checksums.insert(file.to_owned(), crc.sum());
            }
        }
        Ok(checksums)
    }
}
