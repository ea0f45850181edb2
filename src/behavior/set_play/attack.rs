//! The taker's teammates at our set play.

use crate::behavior::context::BehaviorContext;
use crate::behavior::free_kick::move_to_receive;
use crate::behavior::interface::Behavior;
use crate::behavior::output::BehaviorOutput;
use crate::behavior::phase;
use crate::behavior::support::PassOrigin;
use crate::rules::offside;

/// Takes the position of the set play, and starts its run on time.
#[derive(Clone)]
pub(in crate::behavior) struct SetPlayAttack;

impl Behavior for SetPlayAttack {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let (world, index) = (context.world, context.world.uniform_number.index());
        let plan = context
            .state
            .set_play
            .as_ref()
            .filter(|plan| plan.restart.is_ours && !plan.is_covering)?;
        let mut origin = PassOrigin::from_world(world)?;
        if offside::is_exempt(world.referee.mode) && !phase::is_ball_in_play(world) {
            origin.offside_line = f64::INFINITY;
        }
        let (position, part) = (plan.positions[index], plan.parts[index]);
        let home = if plan.cycles_to_kick <= part.lead { position + part.run } else { position };
        Some(move_to_receive(context, &origin, home, Some(plan.routine.roaming)))
    }
}
