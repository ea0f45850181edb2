//! The interface through which the search obtains actions.

use crate::planner::{Action, Context, State};

/// A source of candidate actions.
pub trait Generator: Send + Sync {
    /// Appends to `actions` those that are available to the ball holder in `state`.
    fn generate(&self, context: &Context, state: &State, actions: &mut Vec<Action>);

    /// Whether the generator may have a scoring action directly after `root_action`. If so, it is
    /// called there regardless of the node limit, so it should propose few actions.
    fn may_finish(&self, _root_action: &Action) -> bool {
        false
    }
}
