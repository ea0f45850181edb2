//! The models that a session uses.

use std::sync::OnceLock;

use super::replay::Replay;
use super::survey::Survey;
use crate::learn::labels::ModelPlanner;

/// Immutable and replaced as a whole, so that a long survey blocks no other request.
pub(super) struct ActiveModels {
    /// Incremented with each change of models.
    pub generation: u64,
    /// Ranks the chains.
    pub current: ModelPlanner,
    /// After retraining, the model that the session started with.
    pub initial: Option<ModelPlanner>,
    /// A second model that the user selected.
    pub comparison: Option<ModelPlanner>,
    survey: OnceLock<Survey>,
}

impl ActiveModels {
    pub fn new(current: ModelPlanner, comparison: Option<ModelPlanner>) -> Self {
        Self { generation: 0, current, initial: None, comparison, survey: OnceLock::new() }
    }

    pub fn with_retrained(&self, retrained: ModelPlanner) -> Self {
        let initial = Some(self.get_initial().clone());
        Self { current: retrained, initial, ..self.with_comparison(self.comparison.clone()) }
    }

    pub fn with_comparison(&self, comparison: Option<ModelPlanner>) -> Self {
        let (generation, initial) = (self.generation + 1, self.initial.clone());
        Self { generation, initial, ..Self::new(self.current.clone(), comparison) }
    }

    pub fn get_initial(&self) -> &ModelPlanner {
        self.initial.as_ref().unwrap_or(&self.current)
    }

    /// The model that disagreements are counted against.
    pub fn get_reference(&self) -> Option<&ModelPlanner> {
        self.comparison.as_ref().or(self.initial.as_ref())
    }

    /// Computed on first use.
    pub fn get_survey(&self, replay: &Replay) -> &Survey {
        self.survey.get_or_init(|| Survey::new(replay, &self.current, self.get_reference()))
    }
}
