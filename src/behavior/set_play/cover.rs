//! Selects the defenders that stay back at our set play, against a counter-attack.

use crate::behavior::context::BehaviorContext;
use crate::rules::UniformNumber;
use crate::tactics::{HomePositions, Role};

/// The x beyond which an opponent defends its goal, in metres.
const MAX_WAITING_X: f64 = 28.0;
/// Metres behind the ball from which an opponent waits for a counter-attack.
const MIN_BALL_DISTANCE: f64 = 8.0;

/// Whether this player stays back. Defenders do, those with the deepest of `positions` first, until
/// they outnumber the waiting opponents by `surplus`.
pub(super) fn is_covering(
    context: &BehaviorContext,
    positions: &HomePositions,
    surplus: u8,
) -> bool {
    let world = context.world;
    let max_x = MAX_WAITING_X.min(world.ball.get_position().x - MIN_BALL_DISTANCE);
    let waiting_count =
        world.their_team.iter_known().filter(|(_, track)| track.get_position().x < max_x).count();
    let is_deeper_defender = |number: &UniformNumber| {
        context.get_teammate_role(*number) == Role::Defender
            && !world.our_team[*number].sent_off
            && positions[number.index()].x < positions[world.uniform_number.index()].x
    };
    context.get_role() == Role::Defender
        && UniformNumber::all().filter(is_deeper_defender).count()
            < waiting_count + usize::from(surplus)
}
