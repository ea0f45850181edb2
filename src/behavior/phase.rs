//! Predicates on the phase of play, from which the built-in behaviours decide whether they apply.

use crate::protocol::Team;
use crate::rules::{PlayMode, free_kick, pitch};
use crate::tactics::Settings;
use crate::world::WorldModel;

/// Ball speed, in metres per cycle, above which a placed ball has been kicked.
pub(super) const MIN_ROLLING_SPEED: f64 = 0.1;

pub(super) fn is_play_on(world: &WorldModel) -> bool {
    matches!(world.referee.mode, PlayMode::PlayOn | PlayMode::DropBall)
}

/// Whether a set play is due for either team, or will be after the pause for an offence.
pub(super) fn is_set_play(world: &WorldModel) -> bool {
    world.referee.mode.get_awarded_side().is_some()
}

pub(super) fn is_our_set_play(world: &WorldModel) -> bool {
    world.referee.mode.get_awarded_side() == Some(world.side)
}

/// Whether the referee allows a player on our goal line at any distance from the ball: at the
/// opponents' indirect free kick, and in the pause before it.
pub(super) fn allows_wall(world: &WorldModel) -> bool {
    let mode = world.referee.mode;
    let is_in_area = pitch::is_in_penalty_area(-world.ball.get_position(), 0.0);
    mode.get_awarded_side() == Some(world.side.get_opponent())
        && (matches!(mode, PlayMode::IndirectFreeKick(_))
            || free_kick::is_indirect(mode, is_in_area))
}

/// Whether players may go for the ball. Our goal kick keeps its play mode until the kicked ball
/// leaves the penalty area.
pub(super) fn is_ball_in_play(world: &WorldModel) -> bool {
    is_play_on(world)
        || (world.referee.mode == PlayMode::GoalKick(world.side)
            && world.ball.motion.velocity.length() > MIN_ROLLING_SPEED)
}

/// Whether players may use the `move` command.
pub(super) fn is_before_kick_off(world: &WorldModel) -> bool {
    matches!(world.referee.mode, PlayMode::BeforeKickOff | PlayMode::Goal(_))
}

/// Whether the player cannot move, or the match is over.
pub(super) fn is_inactive(world: &WorldModel) -> bool {
    world.me.is_frozen() || world.referee.mode == PlayMode::TimeOver
}

/// Whether our team is expected to reach the ball first.
pub(super) fn has_possession(world: &WorldModel) -> bool {
    /// Cycles of lead over the opponents that are required after our own kick.
    const MIN_LEAD_AFTER_OUR_KICK: f64 = -1.0;
    /// Cycles of lead that are required otherwise.
    const MIN_LEAD: f64 = 0.5;
    let lead =
        world.intercept_table.opponent.cycles - world.intercept_table.get_our_earliest().cycles;
    lead > if world.last_kicker_team == Some(Team::Ours) {
        MIN_LEAD_AFTER_OUR_KICK
    } else {
        MIN_LEAD
    }
}

/// Whether we have possession in play, or the set play is ours.
pub(super) fn is_attacking(world: &WorldModel) -> bool {
    if is_ball_in_play(world) { has_possession(world) } else { is_our_set_play(world) }
}

/// Whether our free kick is due within the range of the free-kick policy.
pub(super) fn is_policy_free_kick(world: &WorldModel, settings: &Settings) -> bool {
    [PlayMode::FreeKick(world.side), PlayMode::IndirectFreeKick(world.side)]
        .contains(&world.referee.mode)
        && world.ball.get_position().distance(pitch::THEIR_GOAL) < settings.free_kick_range
}
