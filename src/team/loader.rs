//! Loading and saving teams.
//!
//! A team is named by a built-in model (`default`, `crafted` or `baseline`), a model file, or a team
//! directory. A model plays with the built-in tactics. A directory overrides any of the built-in
//! files: the model, the predictors, the policies, the settings, the formations,
//! the set plays and the match plan.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracing::warn;

use super::playbook::Playbook;
use crate::behavior::PositioningPolicy;
use crate::behavior::policy::SetPlayPolicy;
use crate::files::{self, FileError};
use crate::planner::{Evaluator, FeatureRegistry, Predictors, built_in_model};
use crate::rank::Model;
use crate::tactics::{MatchPlan, Restart, Routine, SetPlays, Tactics, TacticsError, TacticsFiles};

/// The name of the model in a team directory.
pub const MODEL_FILE: &str = "model.json";
/// The name of the set-play policy in a team directory.
pub const FREE_KICK_FILE: &str = "free-kick.json";
/// The name of the learned models in a team directory.
pub const PREDICTORS_FILE: &str = "predictors.json";
/// The name of the positioning policy in a team directory.
pub const POSITIONING_FILE: &str = "positioning.json";
/// The files of a team directory besides its tactics.
const MODEL_FILES: [&str; 5] =
    [MODEL_FILE, FREE_KICK_FILE, PREDICTORS_FILE, POSITIONING_FILE, MatchPlan::FILE_NAME];
/// An unused file with one of these extensions is reported.
const DATA_EXTENSIONS: [&str; 3] = ["json", "conf", "csv"];
/// The files that `tune`, `improve` and `freekick` write beside a team, besides `round-N.json`.
const RUN_STATE_FILES: [&str; 4] = ["tuning.json", "rounds.json", "start.json", "scenario.json"];

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

/// A team that cannot be loaded or saved.
#[derive(Debug, thiserror::Error)]
pub enum TeamError {
    /// The name is neither a built-in model nor an existing path.
    #[error("{0}: no such file, and not one of default, crafted and baseline")]
    NotFound(String),
    /// The directory contains no team file.
    #[error(
        "{}: the directory holds no {MODEL_FILE}, {FREE_KICK_FILE}, settings.json or formation",
        .0.display()
    )]
    NoTeamFile(PathBuf),
    /// The predictors, the positioning policy or the match plan cannot be read or written, or the
    /// directory for a new team is not empty.
    #[error(transparent)]
    Output(#[from] FileError),
    /// An I/O error at the path.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// The settings or a formation cannot be read or written.
    #[error(transparent)]
    Tactics(#[from] TacticsError),
    /// The model file cannot be read or written.
    #[error(transparent)]
    Model(BoxedError),
    /// The planner cannot evaluate the named team's model.
    #[error("{0}: {1}")]
    Evaluator(String, BoxedError),
    /// The set-play policy at the path is invalid.
    #[error("{}: {}", .0.display(), .1)]
    SetPlayPolicy(PathBuf, BoxedError),
}

/// Loads a built-in model by its name, or a model file.
pub fn load_model(name: &str) -> Result<Model, TeamError> {
    match built_in_model(name) {
        Some(model) => Ok(model),
        None if Path::new(name).exists() => load_model_file(Path::new(name)),
        None => Err(TeamError::NotFound(name.to_owned())),
    }
}

fn load_model_file(path: &Path) -> Result<Model, TeamError> {
    Model::load(path).map_err(|cause| TeamError::Model(cause.into()))
}

/// Whether `team` names a directory. A built-in name takes precedence over a directory.
pub fn is_team_directory(team: &str) -> bool {
    built_in_model(team).is_none() && Path::new(team).is_dir()
}

/// Loads the playbook of `team`, and the model from which its evaluator was built.
///
/// Files in a team directory that are misnamed or shadowed are reported as warnings.
pub fn load_team(team: &str) -> Result<(Playbook, Model), TeamError> {
    load_team_with_registry(team, &FeatureRegistry::default())
}

/// Loads a team whose model may use any feature of `registry`.
pub(super) fn load_team_with_registry(
    team: &str,
    registry: &FeatureRegistry,
) -> Result<(Playbook, Model), TeamError> {
    let TeamFiles { tactics, model, policy, predictors, positioning, match_plan, selected } =
        if is_team_directory(team) {
            load_directory(Path::new(team))?
        } else {
            TeamFiles {
                tactics: Tactics::default(),
                model: load_model(team)?,
                policy: None,
                predictors: None,
                positioning: None,
                match_plan: None,
                selected: TacticsFiles::default(),
            }
        };
    let evaluator = Evaluator::with_registry(&model, registry)
        .map_err(|cause| TeamError::Evaluator(team.to_owned(), cause.into()))?;
    let mut playbook = Playbook::new(tactics, evaluator);
    if let Some(policy) = policy {
        playbook.free_kick_policy = policy;
    }
    if let Some(predictors) = predictors {
        playbook.planner.predictors = Arc::new(predictors);
    }
    if let Some(positioning) = positioning {
        playbook.positioning_policy = positioning;
    }
    // The built-in set plays and plan were tuned with the built-in formations and the learned features.
    if playbook.planner.get_evaluator().uses_predictions() && !selected.has_open_play_formation() {
        (playbook.set_plays, playbook.match_plan) =
            (SetPlays::create_built_in(), MatchPlan::create_built_in());
    }
    if let Some(match_plan) = match_plan {
        playbook.match_plan = match_plan;
    }
    playbook.set_plays.load_files(Path::new(team), &selected)?;
    for restart in Restart::iter_all() {
        if let Some(routine) = &playbook.set_plays[restart].routine {
            let path = Path::new(team).join(restart.get_routine_file());
            check_routine_features(routine, registry, &path)?;
        }
    }
    Ok((playbook, model))
}

/// Checks that the kicker of `routine`, which is from `path`, weights only features of `registry`.
pub fn check_routine_features(
    routine: &Routine,
    registry: &FeatureRegistry,
    path: &Path,
) -> Result<(), TeamError> {
    let mut names = routine.kicker.iter().flat_map(|kicker| kicker.weights.keys());
    names.find(|name| registry.find_feature(name).is_none()).map_or(Ok(()), |name| {
        let cause = format!("kicker.weights: the planner has no feature called {name:?}");
        Err(TeamError::SetPlayPolicy(path.to_owned(), cause.into()))
    })
}

/// The contents of a team directory. `None` stands for the built-in file.
struct TeamFiles {
    tactics: Tactics,
    model: Model,
    policy: Option<SetPlayPolicy>,
    predictors: Option<Predictors>,
    positioning: Option<PositioningPolicy>,
    match_plan: Option<MatchPlan>,
    selected: TacticsFiles,
}

fn load_directory(directory: &Path) -> Result<TeamFiles, TeamError> {
    let file_names = list_file_names(directory)?;
    let mut tactics_files = TacticsFiles::from_file_names(&file_names);
    let paths = MODEL_FILES
        .map(|name| file_names.iter().any(|other| other == name).then(|| directory.join(name)));
    let [.., plan_path] = &paths;
    let match_plan = plan_path.as_ref().map(|_| MatchPlan::load(directory)).transpose()?;
    tactics_files
        .unmatched
        .retain(|name| !match_plan.as_ref().is_some_and(|plan| plan.uses_file(name)));
    warn_about_unused_files(directory, &tactics_files);
    if tactics_files.is_empty() && paths.iter().all(Option::is_none) {
        return Err(TeamError::NoTeamFile(directory.to_owned()));
    }
    let [model_path, policy_path, predictors_path, positioning_path, _] = paths;
    Ok(TeamFiles {
        tactics: Tactics::load_files(directory, &tactics_files)?,
        model: model_path.map_or_else(|| load_model("default"), |path| load_model_file(&path))?,
        policy: policy_path.map(load_policy).transpose()?,
        predictors: predictors_path.as_deref().map(Predictors::load).transpose()?,
        positioning: positioning_path.as_deref().map(PositioningPolicy::load).transpose()?,
        match_plan,
        selected: tactics_files,
    })
}

fn load_policy(path: PathBuf) -> Result<SetPlayPolicy, TeamError> {
    let text = files::read_small_file(&path).map_err(|cause| TeamError::Io(path.clone(), cause))?;
    SetPlayPolicy::parse(&text).map_err(|cause| TeamError::SetPlayPolicy(path, cause.into()))
}

/// The sorted names of the entries of `directory`, except hidden ones and subdirectories.
fn list_file_names(directory: &Path) -> Result<Vec<String>, TeamError> {
    let entries = directory.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|cause| TeamError::Io(directory.to_owned(), cause))?;
    let mut file_names: Vec<_> = (entries.iter().filter(|entry| !entry.path().is_dir()))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| !name.starts_with('.'))
        .collect();
    file_names.sort();
    Ok(file_names)
}

fn warn_about_unused_files(directory: &Path, files: &TacticsFiles) {
    let directory = directory.display();
    for (shadowed, selected) in &files.shadowed {
        warn!("{directory}: {shadowed} is ignored, because {selected} takes precedence");
    }
    let names = files.unmatched.iter().map(String::as_str);
    let misnamed: Vec<_> = names.filter(|name| is_misnamed_file(name)).collect();
    if !misnamed.is_empty() {
        warn!("{directory}: ignored, because no team file has the name: {}", misnamed.join(", "));
    }
}

/// Whether a file that is not a tactics file appears to be intended as part of the team.
fn is_misnamed_file(name: &str) -> bool {
    if MODEL_FILES.contains(&name) || RUN_STATE_FILES.contains(&name) || name.starts_with("round-")
    {
        return false;
    }
    let name = name.to_ascii_lowercase();
    let stem = name.split_once('.').map_or(name.as_str(), |(stem, _)| stem);
    TacticsFiles::is_known_stem(stem)
        || MODEL_FILES.contains(&format!("{stem}.json").as_str())
        || name.rsplit_once('.').is_some_and(|(_, extension)| DATA_EXTENSIONS.contains(&extension))
}

/// Loads the playbook of `team`, to be shared by its agents.
pub fn load_playbook(team: &str) -> Result<Arc<Playbook>, TeamError> {
    Ok(Arc::new(load_team(team)?.0))
}

/// Creates `directory` for a new team. Fails if it exists and is not empty.
pub fn create_empty_directory(directory: &Path) -> Result<(), TeamError> {
    files::check_empty_directory(directory)?;
    std::fs::create_dir_all(directory).map_err(|cause| TeamError::Io(directory.to_owned(), cause))
}

/// Writes every file of a team to the existing `directory`.
pub fn save_team(directory: &Path, playbook: &Playbook, model: &Model) -> Result<(), TeamError> {
    playbook.tactics.save_files(directory)?;
    playbook.set_plays.save_files(directory)?;
    playbook.match_plan.save(directory)?;
    let path = directory.join(FREE_KICK_FILE);
    files::write_json(&path, &playbook.free_kick_policy)
        .map_err(|cause| TeamError::Io(path, cause))?;
    playbook.planner.predictors.save(&directory.join(PREDICTORS_FILE))?;
    playbook.positioning_policy.save(&directory.join(POSITIONING_FILE))?;
    model.save(&directory.join(MODEL_FILE)).map_err(|cause| TeamError::Model(cause.into()))
}
