//! Undo and redo of one client's label changes.

use super::error::LabelError;
use super::store::{LabelChange, LabelStore};

/// Each stack holds the changes to apply, the next one last.
#[derive(Default)]
pub(crate) struct ChangeHistory {
    undo_stack: Vec<LabelChange>,
    /// A new change does not clear it, so that an undone label stays recoverable.
    redo_stack: Vec<LabelChange>,
}

impl ChangeHistory {
    /// Records a change that has been applied.
    pub fn record_change(&mut self, change: &LabelChange) {
        self.undo_stack.push(change.to_inverse());
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    /// Returns the cycle of the decision whose label changed.
    pub fn undo_change(&mut self, store: &mut LabelStore) -> Result<u32, LabelError> {
        let change = self.undo_stack.pop().ok_or(LabelError::EmptyHistory("undo"))?;
        apply_and_invert(change, store, &mut self.undo_stack, &mut self.redo_stack)
    }

    /// Returns the cycle of the decision whose label changed.
    pub fn redo_change(&mut self, store: &mut LabelStore) -> Result<u32, LabelError> {
        let change = self.redo_stack.pop().ok_or(LabelError::EmptyHistory("redo"))?;
        apply_and_invert(change, store, &mut self.redo_stack, &mut self.undo_stack)
    }
}

/// Applies `change`, which was popped from `source`, and pushes its inverse onto `destination`.
///
/// A conflicting change is dropped, so that it does not block older ones. After any other error,
/// such as a full disk, it returns to `source` to be retried.
fn apply_and_invert(
    change: LabelChange,
    store: &mut LabelStore,
    source: &mut Vec<LabelChange>,
    destination: &mut Vec<LabelChange>,
) -> Result<u32, LabelError> {
    let (cycle, result) = (change.get_cycle(), store.apply_change(&change));
    match result {
        Ok(()) => destination.push(change.to_inverse()),
        Err(LabelError::Conflict { .. }) => {}
        Err(_) => source.push(change),
    }
    result.map(|()| cycle)
}
