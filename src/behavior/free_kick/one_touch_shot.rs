//! The receiver's immediate shot in the called and silent methods.

use super::selection::make_unplanned_action;
use crate::behavior::context::BehaviorContext;
use crate::behavior::output::BehaviorOutput;
use crate::geometry::Vector;
use crate::planner::{Action, ActionKind};
use crate::rules::pitch;
use crate::skills::kick::Kicker;
use crate::world::WorldModel;

/// Plays the planner's most probable shot, or a fallback shot if the planner has none.
pub(super) fn shoot_immediately(context: &mut BehaviorContext) -> BehaviorOutput {
    let (world, decision_state) = (context.world, context.get_decision_state());
    let has_set_up = context.state.executor.forced_action.is_some();
    let chains = context.planner.search_chains(&decision_state, &world.rules).get_ranked_chains();
    let shot = chains
        .iter()
        .map(|chain| chain.outlook.first)
        .filter(|action| action.kind == ActionKind::Shot && !(has_set_up && action.two_touches))
        .max_by(|a, b| a.chance.total_cmp(&b.chance))
        .unwrap_or_else(|| make_fallback_shot(world, has_set_up));
    context.state.executor.forced_action = Some(shot);
    context.play_ball_from(&decision_state)
}

/// A shot at the corner whose path is further from the goalie.
fn make_fallback_shot(world: &WorldModel, has_set_up: bool) -> Action {
    /// Metres inside the post.
    const POST_MARGIN: f64 = 0.8;
    /// The fraction of `ball_speed_max` below which a set-up kick comes first.
    const MIN_ONE_TOUCH_SPEED_RATIO: f64 = 0.9;
    let (ball, goalie) =
        (world.ball.get_position(), world.their_team[world.their_team.goalie].get_position());
    let corner_y = world.get_server_params().goal_width / 2.0 - POST_MARGIN;
    let [left, right] = [-corner_y, corner_y].map(|y| Vector::new(pitch::HALF_LENGTH, y));
    let get_clearance = |corner| goalie.project_onto_segment(ball, corner).distance(goalie);
    let target = if get_clearance(right) > get_clearance(left) { right } else { left };
    let (speed, kicker) = (world.get_server_params().ball_speed_max, Kicker::from_world(world));
    let is_too_slow = kicker
        .compute_max_speed((target - ball).to_unit_vector(), kicker.compute_max_acceleration())
        < MIN_ONE_TOUCH_SPEED_RATIO * speed;
    Action {
        two_touches: is_too_slow && !has_set_up,
        ..make_unplanned_action(world, ActionKind::Shot, world.uniform_number, target, speed)
    }
}
