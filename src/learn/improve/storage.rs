//! The files of an improvement run.
//!
//! The run writes the tactics and the free-kick policy once, and plays whatever those files contain
//! when it resumes. It rewrites `model.json`, and refuses to if the user has edited that file. It also
//! rewrites `predictors.json`, after saving the networks that it replaces.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use super::history::{CollectionKey, History, Round};
use crate::files::{self, FileError, FileKind, NO_INPUTS};
use crate::learn::run::{DEFAULT_TEAM, RunDirectory, RunError, StoredTeam};
use crate::planner::Predictors;
use crate::rank::Model;
use crate::team::Extensions;
use crate::team::loader::{MODEL_FILE, PREDICTORS_FILE};

const HISTORY_FILE: &str = "rounds.json";
const START_MODEL_FILE: &str = "start.json";
const CURVE_FILE: &str = "curve.svg";

pub(super) struct Storage {
    directory: RunDirectory,
    history: History,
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
        let directory = RunDirectory::open(path, HISTORY_FILE, extensions)?;
        let history = directory.load_state(History::parse)?;
        let history = history.unwrap_or_else(|| History::new(DEFAULT_TEAM));
        let mut storage = Self { directory, history };
        files::check_output(&storage.get_curve_path(), FileKind::Svg, NO_INPUTS)?;
        if let Some(pending) = storage.history.pending_start_team.clone() {
            let team = requested.map_or_else(|| StoredTeam::load(&pending, extensions), Ok)?;
            storage.initialize_directory(start_team.unwrap_or(&pending), &team)?;
            return Ok(storage);
        }
        storage.restore_best_model()?;
        match start_team.zip(requested) {
            Some((name, _)) if storage.directory.is_named_by(name) => {}
            Some((name, team)) if storage.history.has_start_team => {
                storage.directory.check_start_team(name, &team)?;
            }
            Some((name, team)) => storage.adopt_start_team(name, &team)?,
            None => {}
        }
        Ok(storage)
    }

    fn initialize_directory(&mut self, name: &str, team: &StoredTeam) -> Result<(), RunError> {
        self.history = History::new(name);
        self.directory.save_state(&self.history)?;
        team.model.save(&self.get_model_path(0))?;
        team.save(self.directory.path())?;
        self.save_start_team(team)
    }

    fn save_start_team(&mut self, team: &StoredTeam) -> Result<(), RunError> {
        team.save(&self.directory.get_start_path())?;
        (self.history.pending_start_team, self.history.has_start_team) = (None, true);
        Ok(self.directory.save_state(&self.history)?)
    }

    /// Completes a directory that stores only the start model, as earlier releases wrote it, with
    /// the tactics and free-kick policy of `team`. Files that the user added take precedence over
    /// built-in ones, and must agree with any others.
    fn adopt_start_team(&mut self, name: &str, team: &StoredTeam) -> Result<(), RunError> {
        if self.load_model(0)?.get_features() != team.model.get_features() {
            return self.directory.reject_start_differences(name, vec![MODEL_FILE]);
        }
        let (current, built_in) =
            (self.load_team()?, StoredTeam::load(DEFAULT_TEAM, &Extensions::default())?);
        if team.find_differences(&built_in).iter().any(|file| *file != MODEL_FILE) {
            let edited_files = current.find_differences(&built_in);
            let mut conflicts = current.find_differences(team);
            conflicts.retain(|file| *file != MODEL_FILE && edited_files.contains(file));
            self.directory.reject_start_differences(name, conflicts)?;
            StoredTeam { model: current.model, ..team.clone() }.save(self.directory.path())?;
        }
        self.save_start_team(team)
    }

    /// Rewrites `model.json` if it is missing, or is from a round that was not recorded.
    fn restore_best_model(&self) -> Result<(), RunError> {
        let (path, best) = (self.get_best_model_path(), self.load_best_model()?);
        if path.exists() {
            let current = Model::load(&path)?;
            if current == best {
                return Ok(());
            }
            if !self.load_model(self.get_next_round()).is_ok_and(|pending| pending == current) {
                let directory = self.directory.path().to_owned();
                return Err(RunError::EditedFile { directory, file: MODEL_FILE });
            }
        }
        Ok(best.save(&path)?)
    }

    pub fn rounds(&self) -> &[Round] {
        &self.history.rounds
    }

    /// Returns the number, from 1, of the round that is not yet recorded.
    pub fn get_next_round(&self) -> usize {
        self.rounds().len() + 1
    }

    pub fn get_best_model_path(&self) -> PathBuf {
        self.directory.path().join(MODEL_FILE)
    }

    pub fn get_curve_path(&self) -> PathBuf {
        self.directory.path().join(CURVE_FILE)
    }

    pub fn get_data_path(&self, round: usize) -> PathBuf {
        self.directory.path().join(format_data_name(round))
    }

    /// Round 0 is the start model.
    pub fn get_model_path(&self, round: usize) -> PathBuf {
        match round {
            0 => self.directory.path().join(START_MODEL_FILE),
            _ => self.directory.path().join(format!("round-{round}.json")),
        }
    }

    pub fn load_team(&self) -> Result<StoredTeam, RunError> {
        self.directory.load_team()
    }

    pub fn load_model(&self, round: usize) -> Result<Model, RunError> {
        Ok(Model::load(&self.get_model_path(round))?)
    }

    pub fn load_best_model(&self) -> Result<Model, RunError> {
        let kept_index = self.rounds().iter().rposition(|round| round.is_kept);
        self.load_model(kept_index.map_or(0, |index| index + 1))
    }

    /// Reads the `# features:` header of the rows of `round`.
    pub fn read_feature_names(&self, round: usize) -> Result<Vec<String>, FileError> {
        let path = self.get_data_path(round);
        let read_names = || -> io::Result<_> {
            for line in files::open_text(&path)?.lines() {
                if let Some(names) = line?.strip_prefix("# features:") {
                    return Ok(names.split_whitespace().map(str::to_owned).collect());
                }
            }
            Ok(Vec::new())
        };
        read_names().map_err(FileError::with_path(&path))
    }

    /// Whether the incomplete round has saved rows with these options and features. Rows whose
    /// options were not recorded need only the features and at least one row.
    pub fn has_reusable_data(&self, key: &CollectionKey, feature_names: &[String]) -> bool {
        let round = self.get_next_round();
        let is_row = |line: String| !line.starts_with('#');
        self.history.pending_collection.as_ref().is_none_or(|pending| pending == key)
            && self.read_feature_names(round).is_ok_and(|names| names == feature_names)
            && files::open_text(&self.get_data_path(round))
                .is_ok_and(|text| text.lines().map_while(Result::ok).any(is_row))
    }

    /// Deletes the rows of the incomplete round, and records the options of their replacement.
    pub fn begin_collection(&mut self, key: CollectionKey) -> Result<(), FileError> {
        self.directory.remove_entry(&format_data_name(self.get_next_round()))?;
        self.history.pending_collection = Some(key);
        self.directory.save_state(&self.history)
    }

    /// Records the next round. If it is kept, `model` and `predictors` become the team's.
    pub fn commit_round(
        &mut self,
        round: Round,
        model: &Model,
        predictors: &Predictors,
    ) -> Result<(), RunError> {
        // The user may have edited the file during the round.
        self.restore_best_model()?;
        if round.is_kept {
            let (directory, number) = (self.directory.path(), self.get_next_round());
            let replaced = self.load_team()?.playbook.planner.predictors;
            replaced.save(&directory.join(format!("round-{number}-replaced-{PREDICTORS_FILE}")))?;
            predictors.save(&directory.join(PREDICTORS_FILE))?;
            model.save(&self.get_best_model_path())?;
        }
        let mut history = self.history.clone();
        history.pending_collection = None;
        history.rounds.push(round);
        self.directory.save_state(&history)?;
        self.history = history;
        let path = self.get_curve_path();
        Ok(self.history.plot_learning_curve().save(&path).map_err(FileError::with_path(&path))?)
    }
}

fn format_data_name(round: usize) -> String {
    format!("round-{round}.txt.gz")
}
