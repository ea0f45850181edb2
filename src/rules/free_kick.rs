//! Direct and indirect free kicks.

use super::PlayMode;

/// Whether `offense` is followed by an indirect free kick. Normal play has no penalty kicks: a foul
/// in the offender's own penalty area gives an indirect free kick, as a back pass does.
pub fn is_indirect(offense: PlayMode, is_ball_in_offender_area: bool) -> bool {
    match offense {
        PlayMode::BackPass(_) => true,
        PlayMode::FoulCharge(_) | PlayMode::FoulPush(_) => is_ball_in_offender_area,
        _ => false,
    }
}

/// Whether a kick taken in `mode` can score before a second player touches the ball.
pub fn allows_direct_goal(mode: PlayMode) -> bool {
    !matches!(mode, PlayMode::IndirectFreeKick(_))
}
