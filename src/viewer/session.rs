//! The state that the page reads and changes: the replay, the models and the labels.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::error::ViewerError;
use super::inspection::{Inspection, LabelSummary};
use super::models::ActiveModels;
use super::options::ReplayOptions;
use super::picture::Picture;
use super::replay::{DecisionPoint, Replay};
use super::survey::Survey;
use crate::files::{self, FileKind};
use crate::learn::labels::{
    ChangeHistory, Label, LabelStore, ModelOutput, ModelPlanner, count_top1_matches, retrain_model,
};
use crate::planner::built_in_model;
use crate::rank::Model;

const DEFAULT_MODEL_OUTPUT: &str = "viewer-model.json";
const MAX_COMMENT_CHARS: usize = 500;
/// The number of chains in a picture that is saved from the page.
const PICTURE_CHAIN_COUNT: usize = 5;
const PICTURE_TRAIL_FRAMES: usize = 20;

/// What a [`Session`] displays, and where it saves.
pub struct SessionOptions {
    /// The match and the model.
    pub replay: ReplayOptions,
    /// The cycles to keep in memory.
    pub cycles: RangeInclusive<u32>,
    /// A team whose model is compared with the first.
    pub comparison_team: Option<String>,
    /// The label file. It is read if it exists.
    pub label_path: PathBuf,
    /// The file for retrained models, which replace a model that it holds now. With `None`, they go
    /// to `viewer-model.json`, or to a numbered name if that exists.
    pub model_path: Option<PathBuf>,
}

/// The user's picks among the candidates of an [`Inspection`].
#[derive(Deserialize)]
pub(super) struct LabelRequest {
    decision: usize,
    generation: u64,
    /// Indices of candidates, best first.
    order: Vec<usize>,
    #[serde(default)]
    comment: String,
    /// The revision of the saved label that the tab displays for this decision.
    replaces: Option<String>,
}

/// A built-in model's name or, with `json`, a file that the browser has read. Without a name, the
/// comparison ends.
#[derive(Deserialize)]
pub(super) struct ComparisonRequest {
    name: Option<String>,
    json: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Status {
    generation: u64,
    model: String,
    comparison_model: Option<String>,
    reference_model: Option<String>,
    file: String,
    labels: Vec<LabelSummary>,
    can_undo: bool,
    can_redo: bool,
}

#[derive(Serialize)]
pub(super) struct RetrainReport {
    path: String,
    label_count: usize,
    /// How many labels the initial model's first choice agrees with.
    matches_before: usize,
    matches_after: usize,
}

struct LabelState {
    store: LabelStore,
    /// By tab identifier.
    histories: FxHashMap<String, ChangeHistory>,
}

/// A replay with its models and labels.
pub struct Session {
    /// Random, so that a page that was loaded from an earlier process is rejected.
    pub(super) id: String,
    pub(super) replay: Replay,
    decisions_by_cycle: FxHashMap<u32, Vec<usize>>,
    models: Mutex<Arc<ActiveModels>>,
    labels: Mutex<LabelState>,
    /// Locked for a whole retraining, before the other two mutexes.
    model_output: Mutex<ModelOutput>,
}

/// Ignores poisoning: state changes only after the work that can panic.
fn lock_state<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SessionOptions {
    /// Fails before the match is loaded if an output cannot be saved or would destroy a file.
    fn check_outputs(&self) -> Result<(), ViewerError> {
        let outputs = [
            (Some(&self.label_path), FileKind::ViewerLabels),
            (self.model_path.as_ref(), FileKind::Model),
        ];
        for (path, kind) in outputs.into_iter().filter_map(|(path, kind)| Some((path?, kind))) {
            if files::is_standard_stream(path) || (path.exists() && !path.is_file()) {
                let cause = "--labels and --output must be regular files";
                return Err(ViewerError::InvalidArgument(format!("{}: {cause}", path.display())));
            }
            let comparison_team = self.comparison_team.as_deref().map(Path::new);
            files::check_output(path, kind, self.replay.iter_inputs().chain(comparison_team))?;
        }
        let model_path = self.model_path.as_deref().unwrap_or(Path::new(DEFAULT_MODEL_OUTPUT));
        Ok(files::check_distinct_outputs([&self.label_path, model_path])?)
    }
}

impl Session {
    /// Checks the outputs, reads the labels, and loads or plays the match.
    pub fn open(options: &SessionOptions) -> Result<Self, ViewerError> {
        options.check_outputs()?;
        let model_output = match &options.model_path {
            Some(path) => ModelOutput::replace_existing(path),
            None => ModelOutput::new(Path::new(DEFAULT_MODEL_OUTPUT)),
        };
        let store = LabelStore::open(&options.label_path, &options.replay.load_registry()?)?;
        let load_comparison = |name: &str| {
            let (_, model) = options.replay.load_team(name)?;
            Ok::<_, ViewerError>((name.to_owned(), model))
        };
        let comparison = options.comparison_team.as_deref().map(load_comparison).transpose()?;
        let (replay, current) = options.replay.load_replay(options.cycles.clone())?;
        let comparison =
            comparison.map(|(name, model)| replace_model(&current, &name, model)).transpose()?;
        let mut decisions_by_cycle = FxHashMap::<u32, Vec<usize>>::default();
        for (index, decision) in replay.decisions.iter().enumerate() {
            decisions_by_cycle.entry(decision.cycle).or_default().push(index);
        }
        Ok(Self {
            id: format!("{:016x}", rand::random::<u64>()),
            replay,
            decisions_by_cycle,
            models: Mutex::new(ActiveModels::new(current, comparison).into()),
            labels: Mutex::new(LabelState { store, histories: FxHashMap::default() }),
            model_output: Mutex::new(model_output),
        })
    }

    /// The match.
    pub fn get_replay(&self) -> &Replay {
        &self.replay
    }

    /// The number of labels in the label file, of all matches.
    pub fn count_labels(&self) -> usize {
        lock_state(&self.labels).store.get_labels().len()
    }

    fn get_models(&self) -> Arc<ActiveModels> {
        lock_state(&self.models).clone()
    }

    fn get_decision(&self, index: usize) -> Result<&DecisionPoint, ViewerError> {
        let decision = self.replay.decisions.get(index);
        decision
            .ok_or_else(|| ViewerError::InvalidArgument(format!("there is no decision {index}")))
    }

    /// Locks the labels, with the changes of other processes applied.
    fn lock_current_labels(&self) -> Result<MutexGuard<'_, LabelState>, ViewerError> {
        let mut labels = lock_state(&self.labels);
        labels.store.refresh_labels()?;
        Ok(labels)
    }

    fn find_labelled_decision(&self, label: &Label) -> Option<usize> {
        let indices = self.decisions_by_cycle.get(&label.cycle)?;
        indices.iter().copied().find(|&index| is_label_of(label, &self.replay.decisions[index]))
    }

    pub(super) fn get_status(&self, tab: &str) -> Result<Status, ViewerError> {
        let models = self.get_models();
        let LabelState { store, histories } = &*self.lock_current_labels()?;
        let summarize = |label| LabelSummary::new(label, self.find_labelled_decision(label));
        Ok(Status {
            generation: models.generation,
            model: models.current.name.clone(),
            comparison_model: models.comparison.as_ref().map(|model| model.name.clone()),
            reference_model: models.get_reference().map(|model| model.name.clone()),
            file: store.get_path().display().to_string(),
            labels: store.get_labels().iter().map(summarize).collect(),
            can_undo: histories.get(tab).is_some_and(ChangeHistory::can_undo),
            can_redo: histories.get(tab).is_some_and(ChangeHistory::can_redo),
        })
    }

    pub(super) fn inspect_decision(&self, index: usize) -> Result<Inspection, ViewerError> {
        self.inspect_with_models(index, &self.get_models())
    }

    fn inspect_with_models(
        &self,
        index: usize,
        models: &ActiveModels,
    ) -> Result<Inspection, ViewerError> {
        let decision = self.get_decision(index)?;
        let labels = self.lock_current_labels()?;
        let label = labels.store.get_labels().iter().rfind(|label| is_label_of(label, decision));
        Ok(Inspection::new(index, decision, &self.replay.rules, models, label))
    }

    pub(super) fn get_survey(&self) -> Survey {
        self.get_models().get_survey(&self.replay).clone()
    }

    pub(super) fn save_label(&self, tab: &str, request: LabelRequest) -> Result<(), ViewerError> {
        if request.comment.chars().count() > MAX_COMMENT_CHARS {
            let message = format!("the comment exceeds {MAX_COMMENT_CHARS} characters");
            return Err(ViewerError::InvalidArgument(message));
        }
        let (models, decision) = (self.get_models(), self.get_decision(request.decision)?);
        if request.generation != models.generation {
            return Err(ViewerError::ModelChanged);
        }
        let inspection = self.inspect_with_models(request.decision, &models)?;
        let label = Label {
            qid: 0,
            nonce: None,
            source: self.replay.source.clone(),
            cycle: decision.cycle,
            player: decision.player,
            comment: request.comment,
            state: decision.state.clone(),
            chains: inspection.grade_chains(&request.order)?,
            rules: self.replay.rules.clone(),
        };
        self.change_labels(tab, |store, history| {
            history.record_change(&store.save_label(label, request.replaces.as_deref())?);
            Ok(())
        })
    }

    pub(super) fn remove_label(&self, tab: &str, revision: &str) -> Result<(), ViewerError> {
        self.change_labels(tab, |store, history| {
            history.record_change(&store.remove_label(revision)?);
            Ok(())
        })
    }

    /// Returns the cycle of the decision whose label changed.
    pub(super) fn undo_change(&self, tab: &str) -> Result<u32, ViewerError> {
        self.change_labels(tab, |store, history| Ok(history.undo_change(store)?))
    }

    /// Returns the cycle of the decision whose label changed.
    pub(super) fn redo_change(&self, tab: &str) -> Result<u32, ViewerError> {
        self.change_labels(tab, |store, history| Ok(history.redo_change(store)?))
    }

    fn change_labels<T>(
        &self,
        tab: &str,
        change: impl FnOnce(&mut LabelStore, &mut ChangeHistory) -> Result<T, ViewerError>,
    ) -> Result<T, ViewerError> {
        let LabelState { store, histories } = &mut *lock_state(&self.labels);
        change(store, histories.entry(tab.to_owned()).or_default())
    }

    /// Always starts from the initial model, so that an undone label has no effect.
    pub(super) fn retrain_model(&self) -> Result<RetrainReport, ViewerError> {
        let mut output = lock_state(&self.model_output);
        let labels = self.lock_current_labels()?.store.get_labels().to_vec();
        let models = self.get_models();
        let initial = models.get_initial();
        let states = self.replay.decisions.iter().map(|decision| &decision.state);
        let model = retrain_model(initial, &labels, states, &self.replay.rules)?;
        let path = output.save_model(&model)?.display().to_string();
        let retrained = replace_model(initial, &path, model)?;
        let [matches_before, matches_after] =
            [initial, &retrained].map(|model| count_top1_matches(model, &labels));
        let mut models = lock_state(&self.models);
        *models = models.with_retrained(retrained).into();
        Ok(RetrainReport { path, label_count: labels.len(), matches_before, matches_after })
    }

    pub(super) fn set_comparison(&self, request: ComparisonRequest) -> Result<(), ViewerError> {
        let mut models = lock_state(&self.models);
        let load_model = |name: &str| {
            let model = match &request.json {
                Some(json) => Model::from_json(json).map_err(|e| ViewerError::from_model(name, e)),
                None => built_in_model(name)
                    .ok_or_else(|| ViewerError::from_model(name, "not a built-in model")),
            };
            replace_model(&models.current, name, model?)
        };
        let comparison = request.name.as_deref().map(load_model).transpose()?;
        *models = models.with_comparison(comparison).into();
        Ok(())
    }

    pub(super) fn render_picture(
        &self,
        frame_index: usize,
        decision_index: Option<usize>,
    ) -> Result<String, ViewerError> {
        if frame_index >= self.replay.frames.len() {
            return Err(ViewerError::InvalidArgument(format!("there is no frame {frame_index}")));
        }
        let picture = Picture {
            replay: &self.replay,
            frames: frame_index.saturating_sub(PICTURE_TRAIL_FRAMES)..=frame_index,
            decision: decision_index.map(|index| self.get_decision(index)).transpose()?,
            model: &self.get_models().current,
            chain_count: PICTURE_CHAIN_COUNT,
        };
        Ok(picture.render_svg())
    }
}

fn is_label_of(label: &Label, decision: &DecisionPoint) -> bool {
    label.is_for_decision(decision.player, decision.cycle, &decision.state)
}

fn replace_model(
    base: &ModelPlanner,
    name: &str,
    model: Model,
) -> Result<ModelPlanner, ViewerError> {
    base.with_model(name, model).map_err(|cause| ViewerError::from_model(name, cause))
}
