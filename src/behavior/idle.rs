//! A player who cannot move, or whose match is over.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::phase;

/// Stands still.
#[derive(Clone)]
pub(super) struct Idle;

impl Behavior for Idle {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        phase::is_inactive(context.world).then(|| BehaviorOutput::stand_still(context.world))
    }
}
