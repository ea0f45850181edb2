//! A team as a run stores and compares it.

use std::fs;
use std::path::Path;

use super::error::RunError;
use crate::files::FileError;
use crate::geometry::Vector;
use crate::rank::Model;
use crate::tactics::{Formation, FormationSample, MatchPlan, Restart};
use crate::team::Extensions;
use crate::team::{Playbook, loader};

/// The start team of a new run without `--from`.
pub(crate) const DEFAULT_TEAM: &str = "default";

/// The files that every saved team has.
const TEAM_FILES: [&str; 10] = [
    "settings.json",
    "attack.json",
    "defence.json",
    "kick-off.json",
    "siege.json",
    loader::FREE_KICK_FILE,
    loader::PREDICTORS_FILE,
    loader::POSITIONING_FILE,
    loader::MODEL_FILE,
    MatchPlan::FILE_NAME,
];

/// In metres. Saving a formation rounds each coordinate to a centimetre, which moves a point by up
/// to 0.0071 m.
const POSITION_TOLERANCE: f64 = 0.008;

/// The names of all files that a saved team can have.
pub(crate) fn iter_team_files() -> impl Iterator<Item = &'static str> {
    let set_play_files = Restart::iter_all()
        .flat_map(|restart| [restart.get_formation_file(), restart.get_routine_file()]);
    TEAM_FILES.into_iter().chain(set_play_files)
}

/// A playbook, with the model that its evaluator was built from.
#[derive(Clone)]
pub struct StoredTeam {
    pub playbook: Playbook,
    pub model: Model,
}

impl StoredTeam {
    /// Loads a TEAM argument.
    pub(crate) fn load(team: &str, extensions: &Extensions) -> Result<Self, RunError> {
        let (playbook, model) = extensions.load_team(team).map_err(RunError::from_team_error)?;
        Ok(Self { playbook, model })
    }

    /// Loads a team directory, even one with the name of a built-in team.
    pub(crate) fn load_directory(
        directory: &Path,
        extensions: &Extensions,
    ) -> Result<Self, RunError> {
        Self::load(&directory.join("").to_string_lossy(), extensions)
    }

    /// Writes the team's files to `directory`, which is created if necessary.
    pub(crate) fn save(&self, directory: &Path) -> Result<(), RunError> {
        fs::create_dir_all(directory).map_err(FileError::with_path(directory))?;
        loader::save_team(directory, &self.playbook, &self.model).map_err(RunError::from_team_error)
    }

    /// Returns those of [`iter_team_files`] in which the two teams play differently.
    pub(crate) fn find_differences(&self, other: &Self) -> Vec<&'static str> {
        let (first, second) = (&self.playbook.tactics, &other.playbook.tactics);
        let is_equal: [bool; TEAM_FILES.len()] = [
            first.settings == second.settings,
            is_same_formation(&first.attack, &second.attack),
            is_same_formation(&first.defence, &second.defence),
            is_same_formation(&first.kick_off, &second.kick_off),
            is_same_formation(&first.siege, &second.siege),
            self.playbook.free_kick_policy == other.playbook.free_kick_policy,
            self.playbook.planner.predictors == other.playbook.planner.predictors,
            self.playbook.positioning_policy == other.playbook.positioning_policy,
            self.model.get_features() == other.model.get_features(),
            self.playbook.match_plan.to_json() == other.playbook.match_plan.to_json(),
        ];
        let is_set_play_equal = Restart::iter_all().flat_map(|restart| {
            let [first, second] = [self, other].map(|team| &team.playbook.set_plays[restart]);
            let is_formation_equal = match (&first.formation, &second.formation) {
                (Some(first), Some(second)) => is_same_formation(first, second),
                (first, second) => first.is_none() && second.is_none(),
            };
            [is_formation_equal, first.routine == second.routine]
        });
        let files = iter_team_files().zip(is_equal.into_iter().chain(is_set_play_equal));
        files.filter_map(|(file, is_equal)| (!is_equal).then_some(file)).collect()
    }
}

fn is_same_formation(first: &Formation, second: &Formation) -> bool {
    let is_close =
        |(first, second): (&Vector, &Vector)| first.distance(*second) < POSITION_TOLERANCE;
    let is_same_sample = |(first, second): (&FormationSample, &FormationSample)| {
        is_close((&first.ball, &second.ball))
            && first.players.iter().zip(&second.players).all(is_close)
    };
    let (first, second) = (first.get_samples(), second.get_samples());
    first.len() == second.len() && first.iter().zip(second).all(is_same_sample)
}
