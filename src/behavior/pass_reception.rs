//! The receiver of a pass that has been announced and not yet kicked.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use crate::geometry::Vector;
use crate::skills::run;

/// Cycles for which the announcement of a coming pass is valid.
const MAX_ANNOUNCEMENT_AGE: u32 = 1;

/// Starts the run to the pass's target.
#[derive(Clone)]
pub(super) struct PassReception;

impl Behavior for PassReception {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let pass = context.world.announced_pass?;
        (pass.receiver == context.world.uniform_number
            && !pass.is_kicked
            && pass.age <= MAX_ANNOUNCEMENT_AGE)
            .then(|| run_onside_to(context, pass.target))
    }
}

/// Runs to `target`, but not past the offside line, since the ball has not been kicked.
pub(super) fn run_onside_to(context: &BehaviorContext, target: Vector) -> BehaviorOutput {
    let world = context.world;
    let max_x = world.estimate_offside_line() - context.get_settings().onside_margin;
    let onside_target = Vector::new(target.x.min(max_x), target.y);
    let face_target = if target.x > max_x { target } else { world.ball.get_position() };
    let command = run::run_and_face(
        world,
        onside_target,
        f64::INFINITY,
        world.get_kickable_distance(),
        face_target,
    );
    BehaviorOutput::watch_ball(world, command)
}
