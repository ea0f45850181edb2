//! The transition between the defence and the attack formation.

use super::context::BehaviorContext;
use super::phase;

/// Sets the blend at a stoppage. In play, moves it one step towards the formation that possession
/// calls for.
pub(super) fn update_formation_blend(context: &mut BehaviorContext) {
    let (world, step) = (context.world, context.get_settings().transition);
    let blend = &mut context.state.formation_blend;
    if phase::is_inactive(world) {
        return;
    }
    if phase::is_before_kick_off(world) {
        *blend = 0.0;
    }
    if world.ball.is_lost() {
        return;
    }
    if phase::is_set_play(world) {
        *blend = if phase::is_our_set_play(world) { 1.0 } else { 0.0 };
    }
    if phase::is_ball_in_play(world) {
        *blend = (*blend + if phase::has_possession(world) { step } else { -step }).clamp(0.0, 1.0);
    }
}
