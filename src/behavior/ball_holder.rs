//! A field player who can kick the ball in open play.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::phase;
use crate::world::WorldModel;

/// Plays the ball as the planner decides.
#[derive(Clone)]
pub(super) struct BallHolder;

impl Behavior for BallHolder {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        if !phase::is_ball_in_play(world) || !context.may_touch_ball() {
            return None;
        }
        if world.can_kick() && !should_yield_to_teammate(world) {
            return context.play_ball();
        }
        context.state.executor.forced_action = None;
        None
    }
}

/// Two kicks in one cycle add up, so only the nearer player kicks an uncontested ball.
fn should_yield_to_teammate(world: &WorldModel) -> bool {
    let teammate = &world.our_team[world.intercept_table.teammate.uniform_number];
    let is_nearer =
        teammate.get_position().distance(world.ball.get_position()) < world.get_ball_distance();
    world.intercept_table.teammate.cycles < 0.0
        && is_nearer
        && world.intercept_table.opponent.cycles > 0.0
}
