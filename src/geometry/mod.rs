//! Vectors and angles. Lengths are metres; positive angles turn from +x towards +y.
//!
//! Trigonometry does not use the platform's library, so a seed gives the same match on every machine.

mod angle;
pub(crate) mod rounding;
pub(crate) mod simd;
mod trigonometry;
mod vector;

pub use angle::Angle;
pub use rounding::quantize;
pub use vector::Vector;

/// Inverse linear interpolation, clamped: 0 at `from` and 1 at `to`. `from` may exceed `to`.
pub fn inverse_lerp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// 1 if `condition` is true, and otherwise 0.
pub fn to_indicator(condition: bool) -> f64 {
    u8::from(condition).into()
}
