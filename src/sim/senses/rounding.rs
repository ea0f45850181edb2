//! Rounds numbers to the values that a client parses from the server's messages.
//!
//! An integer divided by an exact power of ten is the double nearest to that decimal, which is
//! also what parsing its text gives.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

use crate::geometry::rounding::{ROUNDING_OFFSET, round_to_integer};
use crate::geometry::simd::{FloatLanes, narrow_lanes, widen_lanes};
use crate::geometry::{Angle, Vector};

/// The server prints reals with six significant digits.
const SIGNIFICANT_DIGITS: usize = 6;
/// The powers of ten that a double holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];
/// Quantised distances are multiples of 1 over this.
pub(super) const STEPS_PER_UNIT: f64 = 10.0;
/// Keeps the logarithm of a zero distance finite.
const DISTANCE_EPSILON: f64 = 1e-10;
/// The quantisation steps for which [`quantize_logarithm`] uses series. The defaults are 0.01 and 0.1.
const SERIES_STEPS: std::ops::RangeInclusive<f64> = 1e-6..=0.1;
/// The arctangent on -1 to 1, from Abramowitz and Stegun 4.4.47, highest odd power first.
const ARCTANGENT_SERIES: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
/// A bound on the error of a direction from that series, which is 0.0007, in degrees.
const MAX_DIRECTION_ERROR: f32 = 0.001;
/// [`ROUNDING_OFFSET`] for `f32`.
const F32_ROUNDING_OFFSET: f32 = (3 << 22) as f32;

/// Rounds to the nearest multiple of 1 / `steps_per_unit`. Like the server, it keeps the sign of a zero.
pub(super) fn round_to_step(value: f64, steps_per_unit: f64) -> f64 {
    (round_to_integer(value * steps_per_unit) / steps_per_unit).copysign(value)
}

/// Rounds `value` to the significant digits that the server prints.
#[inline(always)]
pub(in crate::sim) fn round_to_wire_precision(value: f64) -> f64 {
    // This estimate of the decimal exponent is exact or 1 too low; 1233 / 4096 is log10(2).
    let binary_exponent = (value.abs().to_bits() >> 52) as i32 - (f64::MAX_EXP - 1);
    let decimals = (SIGNIFICANT_DIGITS as i32 - 1 - ((binary_exponent * 1233) >> 12)) as usize;
    if (1..POWERS_OF_TEN.len()).contains(&decimals) {
        let is_underestimate =
            value.abs() * POWERS_OF_TEN[decimals] >= POWERS_OF_TEN[SIGNIFICANT_DIGITS];
        round_to_step(value, POWERS_OF_TEN[decimals - usize::from(is_underestimate)])
    } else {
        round_extreme_value(value)
    }
}

/// [`round_to_step`] of each lane.
#[inline(always)]
pub(super) fn round_lanes_to_step<S: Simd>(values: f32x8<S>, steps_per_unit: f32) -> f64x8<S> {
    widen_lanes((values * steps_per_unit).round_ties_even()) / f64::from(steps_per_unit)
}

/// [`round_to_wire_precision`] of each lane. It is fast for `distances` from 0.1 to 1000.
#[inline(always)]
pub(super) fn round_distances<S: Simd>(distances: f64x8<S>) -> f64x8<S> {
    let simd = distances.simd;
    if (distances.simd_lt(0.1) | distances.simd_ge(1000.0)).any_true() {
        return f64x8::load_array(simd, round_array_to_wire_precision(distances.to_array()));
    }
    let mut scales = f64x8::splat(simd, POWERS_OF_TEN[SIGNIFICANT_DIGITS]);
    for exponent in 0..3 {
        let scale = f64x8::splat(simd, POWERS_OF_TEN[SIGNIFICANT_DIGITS - 1 - exponent]);
        scales = distances.simd_ge(POWERS_OF_TEN[exponent]).select(scale, scales);
    }
    (distances * scales + ROUNDING_OFFSET - ROUNDING_OFFSET) / scales
}

/// Rounds each lane to a multiple of 0.1, and then to the significant digits that the server prints.
#[inline(always)]
pub(super) fn round_lanes_to_wire_tenth<S: Simd>(values: f32x8<S>) -> f64x8<S> {
    let rounded = round_lanes_to_step(values, 10.0);
    if values.abs().simd_ge(POWERS_OF_TEN[SIGNIFICANT_DIGITS - 1] as f32).any_true() {
        return f64x8::load_array(values.simd, round_array_to_wire_precision(rounded.to_array()));
    }
    rounded
}

#[cold]
fn round_array_to_wire_precision(values: [f64; 8]) -> [f64; 8] {
    values.map(round_to_wire_precision)
}

#[cold]
fn round_extreme_value(value: f64) -> f64 {
    if value == 0.0 || !value.is_finite() {
        value
    } else if (POWERS_OF_TEN[SIGNIFICANT_DIGITS - 1]..POWERS_OF_TEN[SIGNIFICANT_DIGITS])
        .contains(&value.abs())
    {
        round_to_integer(value)
    } else {
        format!("{value:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(value)
    }
}

/// Returns `distance` with its logarithm rounded to a multiple of `step`; unchanged if `step` is 0.
#[inline(always)]
pub(super) fn quantize_logarithm(distance: f64, step: f64) -> f64 {
    if !SERIES_STEPS.contains(&step) {
        return quantize_logarithm_with_libm(distance, step);
    }
    let distance = distance + DISTANCE_EPSILON;
    let logarithm = compute_logarithm(distance);
    // The exponential of this small difference needs few terms.
    let shift = round_to_integer(logarithm * (1.0 / step)) * step - logarithm;
    let square = shift * shift;
    let high_terms = 1.0 / 24.0 + shift * (1.0 / 120.0) + square * (1.0 / 720.0);
    distance * (1.0 + shift + square * (0.5 + shift * (1.0 / 6.0)) + square * square * high_terms)
}

#[cold]
fn quantize_logarithm_with_libm(distance: f64, step: f64) -> f64 {
    if step > 0.0 {
        libm::exp(round_to_integer(libm::log(distance + DISTANCE_EPSILON) / step) * step)
    } else {
        distance
    }
}

/// The natural logarithm of a positive `value`, within 1e-12, without a branch.
#[inline(always)]
fn compute_logarithm(value: f64) -> f64 {
    const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = value.to_bits() as i64;
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i64) >> MANTISSA_BITS;
    let mantissa = f64::from_bits(bits.wrapping_sub(exponent << MANTISSA_BITS) as u64);
    // ln(m) = 2 artanh((m - 1) / (m + 1)), for m from 1 / √2 to √2.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let fourth_power = square * square;
    let low_terms = 2.0 + square * (2.0 / 3.0) + fourth_power * (0.4 + square * (2.0 / 7.0));
    let high_terms = 2.0 / 9.0 + square * (2.0 / 11.0) + fourth_power * (2.0 / 13.0);
    exponent as f64 * LN_2 + ratio * (low_terms + fourth_power * fourth_power * high_terms)
}

/// The direction of `offset` from `libm`, whose last bit agrees with the server's more often than
/// that of [`Vector::to_angle`]. That bit matters on a rounding boundary.
#[cold]
fn compute_reference_direction(offset: Vector) -> Angle {
    Angle::from_radians(libm::atan2(offset.y, offset.x))
}

/// The angle in degrees between the y axis and (`x`, `y`), whose components are not negative. It is
/// within [`MAX_DIRECTION_ERROR`], and NaN for the zero vector.
#[inline(always)]
fn approximate_side_angle<T: FloatLanes>(x: T, y: T) -> T {
    // Measured from the quadrant's diagonal, the tangent lies within ±1 whatever the direction.
    let tangent = (x - y) / (x + y);
    let mut series = x.broadcast_value(ARCTANGENT_SERIES[0].to_degrees());
    for term in &ARCTANGENT_SERIES[1..] {
        series = series * (tangent * tangent) + term.to_degrees();
    }
    series * tangent + 45.0
}

/// Returns the direction of `offset` relative to `reference`, truncated to a degree. A polynomial
/// approximation suffices unless the result is near a whole degree.
#[inline(always)]
pub(super) fn truncate_direction(offset: Vector, reference: Angle) -> Angle {
    let (x, y) = (offset.x as f32, offset.y as f32);
    let from_side = approximate_side_angle(x.abs(), y.abs());
    let degrees = f64::from((90.0 - from_side.copysign(x)).copysign(y)) - reference.to_degrees();
    let degrees = degrees - 360.0 * round_to_integer(degrees * (1.0 / 360.0));
    let is_unambiguous = (degrees - round_to_integer(degrees)).abs() > MAX_DIRECTION_ERROR.into();
    // A subnormal `f32` has too few digits.
    if is_unambiguous && (x.abs() + y.abs()).is_normal() {
        truncate_to_degree(Angle::from_normalized_degrees(degrees))
    } else {
        truncate_to_degree(compute_reference_direction(offset) - reference)
    }
}

/// Returns the direction of each (`x`, `y`), rounded to a degree. A polynomial approximation
/// suffices unless a result is near a rounding boundary.
#[inline(always)]
pub(super) fn round_directions<S: Simd>(x: f64x8<S>, y: f64x8<S>) -> f32x8<S> {
    let (narrow_x, narrow_y) = (narrow_lanes(x), narrow_lanes(y));
    let from_side = approximate_side_angle(narrow_x.abs(), narrow_y.abs());
    let degrees = (-from_side.copysign(narrow_x) + 90.0).copysign(narrow_y);
    let rounded = degrees + F32_ROUNDING_OFFSET - F32_ROUNDING_OFFSET;
    // The comparison is also false for the zero vector, whose tangent is NaN.
    if (degrees - rounded).abs().simd_lt(0.5 - MAX_DIRECTION_ERROR).all_true() {
        return rounded;
    }
    f32x8::load_array(x.simd, round_ambiguous_directions(x.to_array(), y.to_array()))
}

#[cold]
fn round_ambiguous_directions(x: [f64; 8], y: [f64; 8]) -> [f32; 8] {
    std::array::from_fn(|lane| {
        round_to_degree(Vector::new(x[lane], y[lane]).to_angle()).to_degrees() as f32
    })
}

/// Rounds to the nearest degree.
#[inline]
pub(super) fn round_to_degree(angle: Angle) -> Angle {
    Angle::from_normalized_degrees(round_to_integer(angle.to_degrees()))
}

/// Truncates towards zero, to whole degrees.
#[inline]
pub(super) fn truncate_to_degree(angle: Angle) -> Angle {
    Angle::from_normalized_degrees(f64::from(angle.to_degrees() as i32))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::simd::dispatch_simd;
    use crate::sim::keyed_rng::{KeyedRng, NoisePurpose};

    #[test]
    fn rounded_values_equal_their_parsed_text() {
        let mut stream = KeyedRng::new(1).get_stream(NoisePurpose::Vision, 0);
        for exponent in -40..12 {
            for _ in 0..500 {
                let value = stream.sample_between(-1.0, 1.0) * 10.0_f64.powi(exponent);
                let parsed: f64 = format!("{value:.5e}").parse().unwrap();
                assert_eq!(round_to_wire_precision(value).to_bits(), parsed.to_bits(), "{value}");
                let (distance, tenth) = dispatch_simd!(|simd| {
                    let tenths = round_lanes_to_wire_tenth(f32x8::splat(simd, value as f32));
                    (round_distances(f64x8::splat(simd, value))[0], tenths[0])
                });
                assert_eq!(distance.to_bits(), parsed.to_bits(), "{value}");
                let tenth_count = f64::from(value as f32 * 10.0);
                let expected = round_to_wire_precision(round_to_step(tenth_count, 1.0) / 10.0);
                assert_eq!(tenth.to_bits(), expected.to_bits(), "{value}");
            }
        }
    }

    #[test]
    fn approximate_direction_equals_exact_direction() {
        let mut stream = KeyedRng::new(1).get_stream(NoisePurpose::Vision, 0);
        let axes =
            [0.0, -0.0, 2.0, -2.0].map(|x| [0.0, -0.0, 2.0, -2.0].map(|y| Vector::new(x, y)));
        for offset in (0..200_000).map(|_| stream.sample_direction() * 30.0).chain(axes.concat()) {
            let direction = compute_reference_direction(offset);
            let rounded = dispatch_simd!(|simd| {
                round_directions(f64x8::splat(simd, offset.x), f64x8::splat(simd, offset.y))[0]
            });
            assert_eq!(f64::from(rounded), round_to_degree(direction).to_degrees(), "{offset:?}");
            for reference in [0.0, 180.0, -77.3].map(Angle::from_degrees) {
                let expected = truncate_to_degree(direction - reference);
                assert_eq!(truncate_direction(offset, reference), expected, "{offset:?}");
            }
        }
    }

    #[test]
    fn quantised_logarithm_agrees_with_libm() {
        let mut stream = KeyedRng::new(1).get_stream(NoisePurpose::Vision, 0);
        for distance in (0..50_000).map(|_| stream.sample_between(0.0, 130.0)).chain([0.0]) {
            for step in [0.01, 0.1] {
                let ratio = quantize_logarithm(distance, step)
                    / quantize_logarithm_with_libm(distance, step);
                assert!((ratio - 1.0).abs() < 1e-11, "{distance} {step}: {ratio}");
            }
        }
    }

    #[test]
    fn only_reals_keep_the_sign_of_zero() {
        assert!(round_to_step(-0.001, 10.0).is_sign_negative());
        assert!(round_to_degree((-0.2).into()).to_degrees().is_sign_positive());
        assert!(truncate_to_degree((-0.9).into()).to_degrees().is_sign_positive());
        assert_eq!(round_to_degree((-179.7).into()).to_degrees(), -180.0);
    }
}
