//! A player who has lost track of the ball.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use crate::skills::run;
use crate::world::WorldModel;

/// Turns until the ball is in view.
#[derive(Clone)]
pub(super) struct BallSearch;

impl Behavior for BallSearch {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        context.world.ball.is_lost().then(|| scan_with_body(context.world))
    }
}

/// Turns the body by one view width. The neck stays straight while the ball is lost.
pub(super) fn scan_with_body(world: &WorldModel) -> BehaviorOutput {
    /// Degrees per cycle: the narrow view's width, less an overlap.
    const SCAN_STEP: f64 = 55.0;
    let command = run::turn_to_direction(world, world.me.kinematics.body + SCAN_STEP.into());
    BehaviorOutput::scan_around(command, world.me.get_position())
}
