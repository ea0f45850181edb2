//! Selecting a match and the model that ranks its chains.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::ViewerError;
use super::record::Record;
use super::replay::Replay;
use super::replay_builder::{load_log, play_match};
use crate::learn::labels::ModelPlanner;
use crate::planner::FeatureRegistry;
use crate::rank::Model;
use crate::team::Extensions;
use crate::team::Playbook;

const DEFAULT_TEAM: &str = "default";
const RECORDED_MODEL_NAME: &str = "the recorded model";

/// A match and a model. A team is a built-in model's name, a model file or a team directory.
#[derive(Clone)]
pub struct ReplayOptions {
    /// An rcg log. With `None`, an embedded match is played.
    pub log: Option<PathBuf>,
    /// Records of the log's match, as [`super::Recorder`] writes them.
    pub records: Vec<PathBuf>,
    /// The team that ranks the chains, and plays on the left in an embedded match. With `None`, the
    /// first record's model or the default team.
    pub team: Option<String>,
    /// The right team of an embedded match.
    pub right_team: String,
    /// The seed of an embedded match.
    pub seed: u64,
    /// Applied to every team that is loaded.
    pub extensions: Extensions,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        let right_team = DEFAULT_TEAM.to_owned();
        Self {
            log: None,
            records: Vec::new(),
            team: None,
            right_team,
            seed: 1,
            extensions: Extensions::default(),
        }
    }
}

impl ReplayOptions {
    /// Loads or plays the match, and keeps the frames and decisions of `cycles`.
    pub fn load_replay(
        &self,
        cycles: RangeInclusive<u32>,
    ) -> Result<(Replay, ModelPlanner), ViewerError> {
        if cycles.is_empty() {
            let (first, last) = cycles.into_inner();
            let message = format!("--from {first} is after the last selected cycle, {last}");
            return Err(ViewerError::InvalidArgument(message));
        }
        let name = self.team.as_deref().unwrap_or(DEFAULT_TEAM);
        let (playbook, model) = self.load_team(name)?;
        let planner = playbook.planner.clone().into();
        let mut model = ModelPlanner { name: name.to_owned(), model, planner };
        let Some(log) = &self.log else {
            let playbooks = [playbook, self.load_team(&self.right_team)?.0].map(Arc::new);
            tracing::info!("playing {name} against {} with seed {}", self.right_team, self.seed);
            let names = [name.to_owned(), self.right_team.clone()];
            return Ok((play_match(names, playbooks, self.seed, cycles)?, model));
        };
        let records = self.records.iter().map(|path| Record::load(path, &cycles));
        let records = records.collect::<Result<Vec<_>, _>>()?;
        if let Some(record) = records.first().filter(|_| self.team.is_none()) {
            model = model
                .with_model(RECORDED_MODEL_NAME, record.model.clone())
                .map_err(|cause| ViewerError::from_model(RECORDED_MODEL_NAME, cause))?;
            Arc::make_mut(&mut model.planner).limits = record.limits;
        }
        let replay = load_log(log, records, cycles)?;
        replay.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok((replay, model))
    }

    pub(super) fn load_team(&self, name: &str) -> Result<(Playbook, Model), ViewerError> {
        self.extensions.load_team(name).map_err(|cause| ViewerError::Team(cause.into()))
    }

    /// The features of the team that ranks the chains.
    pub(super) fn load_registry(&self) -> Result<FeatureRegistry, ViewerError> {
        let (playbook, _) = self.load_team(self.team.as_deref().unwrap_or(DEFAULT_TEAM))?;
        Ok(playbook.planner.get_registry().clone())
    }

    /// The files and teams that `load_replay` reads, which no output may replace.
    pub(super) fn iter_inputs(&self) -> impl Iterator<Item = &Path> {
        let teams = self.team.iter().chain([&self.right_team]).map(Path::new);
        self.log.iter().chain(&self.records).map(PathBuf::as_path).chain(teams)
    }
}
