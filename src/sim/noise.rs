//! The interface through which a caller overrides the simulator's physical noise.

use std::any::Any;
use std::fmt::Debug;

use dyn_clone::DynClone;

use crate::geometry::Vector;

/// What a random draw determines. The order is part of the key of each draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoisePurpose {
    /// The noise in an object's velocity.
    Movement,
    /// The noise in a turn.
    Turn,
    /// The noise in a kick or tackle.
    Kick,
    /// Whether a tackle succeeds.
    Tackle,
    /// Whether a catch succeeds.
    Catch,
    /// Whether the referee detects a foul.
    Foul,
    /// The new position of a player in the wrong half before a kick-off.
    Placement,
    /// The direction in which coincident objects are separated.
    Overlap,
    /// A coin toss before the shoot-out.
    Toss,
    /// The noise of the visual sensor.
    Vision,
    /// Which message a player hears.
    Hearing,
    /// The parameters of a player type.
    PlayerType,
}

/// Replaces random draws; see [`Stadium::replace_noise_override`](super::Stadium::replace_noise_override).
///
/// Each method receives the bounds of a draw and, where it has a size, the `sampled` value. An
/// `object` is a player's [`index`](crate::rules::PlayerId::index), or 22 for the ball.
pub trait NoiseOverride: Any + Debug + DynClone + Send + Sync {
    /// The noise to add to the `velocity` of `object`. Real noise has a length of at most `limit`.
    fn override_movement(
        &mut self,
        object: usize,
        velocity: Vector,
        limit: f64,
        sampled: Vector,
    ) -> Vector;

    /// The noise to add to the acceleration of a kick or tackle, whose bound is `limit`.
    fn override_kick(&mut self, limit: f64, sampled: Vector) -> Vector;

    /// The error in degrees of a turn by `degrees`. A real error is at most `rate * degrees`.
    fn override_turn(&mut self, object: usize, degrees: f64, rate: f64, sampled: f64) -> f64;

    /// Whether a tackle, catch, foul detection or toss with `probability` succeeds. `key` is the
    /// player's index; for a foul `22 * tackler + victim`; for a toss 0 (goal) or 1 (first taker).
    fn override_outcome(&mut self, purpose: NoisePurpose, key: usize, probability: f64) -> bool;
}

dyn_clone::clone_trait_object!(NoiseOverride);
