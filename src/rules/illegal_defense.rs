//! The illegal-defense rule, which limits the number of defenders in front of their own goal.
//! Positions are in the defending team's frame, so its goal is at -x.
//!
//! The referee calls the offense after `illegal_defense_duration` consecutive `play_on` cycles in
//! which the rule [`applies`] and more than [`get_defender_limit`] players are in the zone.

use super::{ServerParams, pitch};
use crate::geometry::Vector;

/// The position of the direct free kick that follows the offense: the penalty mark.
pub const FREE_KICK_POSITION: Vector = Vector::new(-41.5, 0.0);

/// The maximum number of players, goalie included, that may stay in the zone. `None` if the rule is
/// disabled, as it is by default.
pub fn get_defender_limit(server: &ServerParams) -> Option<usize> {
    usize::try_from(server.illegal_defense_number).ok()?.checked_sub(1)
}

/// The x of the zone's edge that faces the halfway line.
pub fn get_zone_front_x(server: &ServerParams) -> f64 {
    server.illegal_defense_dist_x - pitch::HALF_LENGTH
}

/// Whether a defender at `position` counts towards the limit. The zone extends behind the goal line.
pub fn is_in_zone(position: Vector, server: &ServerParams) -> bool {
    position.x < get_zone_front_x(server) && position.y.abs() < server.illegal_defense_width / 2.0
}

/// Whether defenders are counted: `ball` is in their half, and an opponent kicked or tackled it last.
pub fn applies(ball: Vector, opponent_kicked_last: bool) -> bool {
    opponent_kicked_last && ball.x < 0.0
}
