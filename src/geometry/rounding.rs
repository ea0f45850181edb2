//! Rounding by addition, because baseline x86-64 has no rounding instruction.

/// A sum of this magnitude has no fractional bits.
pub(crate) const ROUNDING_OFFSET: f64 = (3_u64 << 51) as f64;

/// Rounds `value`, whose magnitude is below 2^51, to the nearest integer, ties to even. Never
/// returns -0.
#[inline(always)]
pub(crate) fn round_to_integer(value: f64) -> f64 {
    (value + ROUNDING_OFFSET) - ROUNDING_OFFSET
}

/// [`round_to_integer`] modulo `length`, which is a power of two.
#[inline(always)]
pub(super) fn round_to_wrapped_index(value: f64, length: usize) -> usize {
    (value + ROUNDING_OFFSET).to_bits() as usize % length
}

/// `value` rounded to the nearest multiple of `step`, ties to even, as the server rounds.
#[inline]
pub fn quantize(value: f64, step: f64) -> f64 {
    let steps = value / step;
    round_to_integer(steps).copysign(steps) * step
}
