//! Builds a network's input vector from quantities that are scaled to about -1 to 1.

use crate::geometry::Vector;

/// The unit of a position on the pitch, in metres.
const POSITION_UNIT: f64 = 30.0;
/// The length at which a near offset or a short distance is half saturated, in metres.
const NEAR_SCALE: f64 = 5.0;
/// The duration that is half saturated, in cycles.
const SHORT_CYCLES: f64 = 4.0;
/// The unit of an action's duration, in cycles.
pub(super) const DURATION_UNIT: f64 = 8.0;
/// The unit of a player's velocity, in metres per cycle: its maximum after the decay.
pub(super) const VELOCITY_UNIT: f64 = 0.4;

/// The factor on y that puts `point` at a non-negative y. The game is symmetric about the centre
/// axis, so inputs are mirrored to one side.
pub(super) fn get_mirror(point: Vector) -> f64 {
    1.0_f64.copysign(point.y)
}

/// An input vector that is filled in order. Vectors are mirrored as they are added.
pub(super) struct InputWriter<const COUNT: usize> {
    values: [f32; COUNT],
    length: usize,
    mirror: f64,
}

impl<const COUNT: usize> InputWriter<COUNT> {
    #[inline(always)]
    pub fn new(mirror: f64) -> Self {
        Self { values: [0.0; COUNT], length: 0, mirror }
    }

    #[inline(always)]
    pub fn add_value(&mut self, value: f64) {
        self.values[self.length] = value as f32;
        self.length += 1;
    }

    #[inline(always)]
    pub fn add_flag(&mut self, flag: bool) {
        self.add_value(u8::from(flag).into());
    }

    #[inline(always)]
    pub fn add_vector(&mut self, vector: Vector) {
        self.add_value(vector.x);
        self.add_value(vector.y * self.mirror);
    }

    /// Adds a coordinate or a length on the scale of the pitch.
    #[inline(always)]
    pub fn add_coordinate(&mut self, metres: f64) {
        self.add_value((metres * (1.0 / POSITION_UNIT)).clamp(-2.0, 2.0));
    }

    #[inline(always)]
    pub fn add_position(&mut self, position: Vector) {
        self.add_coordinate(position.x);
        self.add_coordinate(position.y * self.mirror);
    }

    /// Adds a signed distance with most resolution near 0.
    #[inline(always)]
    pub fn add_distance(&mut self, metres: f64) {
        self.add_value(2.0 * metres / (metres.abs() + NEAR_SCALE));
    }

    /// Adds a signed duration with most resolution near 0.
    #[inline(always)]
    pub fn add_cycles(&mut self, cycles: f64) {
        self.add_value(2.0 * cycles / (cycles.abs() + SHORT_CYCLES));
    }

    /// Adds three values: an offset with most resolution near 0, and its closeness.
    #[inline(always)]
    pub fn add_offset(&mut self, offset: Vector) {
        let scale = 2.0 / (offset.length() + NEAR_SCALE);
        self.add_vector(offset * scale);
        self.add_value(NEAR_SCALE * scale);
    }

    #[inline(always)]
    pub fn into_values(self) -> [f32; COUNT] {
        debug_assert_eq!(self.length, COUNT);
        self.values
    }
}
