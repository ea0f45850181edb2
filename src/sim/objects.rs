//! Object indices: the players by [`PlayerId::index`](crate::rules::PlayerId::index), then the ball.

use crate::rules::TEAM_SIZE;

pub const PLAYER_COUNT: usize = 2 * TEAM_SIZE;
pub const BALL_INDEX: usize = PLAYER_COUNT;

/// A unique index for an ordered pair of players, which keys a random draw that concerns both.
pub fn get_pair_index(first: usize, second: usize) -> usize {
    first * PLAYER_COUNT + second
}
