//! The trait that every behaviour implements.

use dyn_clone::DynClone;

use super::context::BehaviorContext;
use super::output::BehaviorOutput;

/// One part of a player's play, with the state that it keeps between cycles.
///
/// An implementation must be `Clone`.
/// Every player owns a clone of the behaviour, and cloning a match clones these. Keep state in
/// plain fields: state behind an `Arc<Mutex<_>>` would be shared by players and by rollouts.
pub trait Behavior: DynClone + Send + Sync + 'static {
    /// Updates the behaviour's state. Called in every cycle before any [`Self::act`], also outside
    /// the behaviour's scope.
    fn observe(&mut self, _context: &mut BehaviorContext) {}

    /// Returns this cycle's output, or `None` to fall through to the next behaviour.
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput>;

    /// Modifies the output of whichever behaviour acted, for example to change only the look
    /// target. Called in every cycle within the behaviour's scope.
    fn adjust_output(&mut self, _context: &BehaviorContext, _output: &mut BehaviorOutput) {}
}

dyn_clone::clone_trait_object!(Behavior);
