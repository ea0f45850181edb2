//! The set play in progress, as one player understands it.

use std::sync::Arc;

use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, UniformNumber};
use crate::tactics::{HomePositions, PlayerRoutine, Restart, Routine};

/// A restart for which the team has a formation or a routine. Arrays are by uniform number, and
/// already mirrored to the ball's wing.
#[derive(Clone, Debug)]
pub(crate) struct SetPlayPlan {
    pub restart: Restart,
    pub routine: Arc<Routine>,
    /// The ball's position at the restart.
    pub ball: Vector,
    pub is_mirrored: bool,
    /// The number under which the routine lists each player's part.
    pub entries: [UniformNumber; TEAM_SIZE],
    /// The shifted positions.
    pub positions: HomePositions,
    pub parts: [PlayerRoutine; TEAM_SIZE],
    pub taker: Option<UniformNumber>,
    /// Whether this player stays back against a counter-attack, and so has no part.
    pub is_covering: bool,
    /// Cycles since a player of ours reached the ball, if one has.
    pub cycles_at_ball: Option<u32>,
    /// The expected cycles to our kick. It is at most 0 from when the kick is due.
    pub cycles_to_kick: f64,
    /// Cycles of play since the kick.
    pub cycles_since_kick: u32,
}
