//! The valid range of each kind of parameter.

use std::ops::RangeInclusive;

type RealRange = RangeInclusive<f64>;
type IntegerRange = RangeInclusive<i32>;

/// A probability or another fraction.
pub const FRACTION: RealRange = 0.0..=1.0;
/// A dimensionless factor, such as a noise rate or an effort.
pub const FACTOR: RealRange = 0.0..=100.0;
/// A factor that is used as a divisor.
pub const POSITIVE_FACTOR: RealRange = 0.001..=100.0;
/// A player's maximum effort. With the lower bounds of `POWER_RATE`, `MAX_POWER` and `SPEED`, it
/// bounds a player's running time, over which the planner iterates.
pub const MAX_EFFORT: RealRange = 0.2..=100.0;
/// The fraction of velocity retained per cycle. At 1 the travel distance is infinite.
pub const DECAY: RealRange = 0.001..=0.999;
/// Acceleration per unit of command power.
pub const POWER_RATE: RealRange = 0.001..=1.0;
/// Metres.
pub const DISTANCE: RealRange = 0.0..=100_000.0;
/// Metres: the radius or reach of an object.
pub const SIZE: RealRange = 0.001..=10.0;
/// Metres, at most the pitch's length.
pub const PITCH_DISTANCE: RealRange = 0.0..=105.0;
/// Metres per cycle, or per cycle squared.
pub const SPEED: RealRange = 0.1..=100.0;
/// Degrees: the lower bound of a command's angle.
pub const MIN_ANGLE: RealRange = -360.0..=0.0;
/// Degrees: the upper bound of a command's angle, or an angular step.
pub const MAX_ANGLE: RealRange = 0.0..=360.0;
/// The lower bound of a command's power.
pub const MIN_POWER: RealRange = -10_000.0..=0.0;
/// The upper bound of a command's power, which is used as a divisor.
pub const MAX_POWER: RealRange = 10.0..=10_000.0;
/// The upper bound of a tackle's power.
pub const TACKLE_POWER: RealRange = 0.0..=10_000.0;
/// Units of stamina.
pub const STAMINA: RealRange = 0.0..=1e9;
/// An offset that a player type adds to a parameter, or its factor. A drawn type is checked too.
pub const DELTA: RealRange = -1e6..=1e6;
/// A duration or a count.
pub const COUNT: IntegerRange = 0..=1_000_000_000;
/// A duration or a count for which -1 means no limit.
pub const OPTIONAL_COUNT: IntegerRange = -1..=i32::MAX;
