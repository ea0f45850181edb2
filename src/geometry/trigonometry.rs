//! Sine, cosine and arctangent from a table entry and a short series for the remainder.
//!
//! They have no data-dependent branch and use only correctly rounded operations, so they are fast
//! and give the same result on every processor. The absolute error is below 1e-15.

use std::f64::consts::{FRAC_PI_2, PI};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::rounding::{round_to_integer, round_to_wrapped_index};

/// The smallest power of two that has an entry for each whole degree from -180 to 180.
const DEGREE_TABLE_LENGTH: usize = 512;
/// The number of intervals into which the arctangent table divides the tangents from 0 to 1.
const TANGENT_STEP_COUNT: usize = 32;
/// The magnitudes of a vector's larger component for which no intermediate value overflows or
/// loses precision.
const REGULAR_MAGNITUDES: std::ops::Range<f64> = 1e-150..1e150;

/// The sine and the cosine of each whole degree. Negative degrees wrap around to the end.
static SINES_AND_COSINES: LazyLock<[(f64, f64); DEGREE_TABLE_LENGTH]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let wrap = if index < DEGREE_TABLE_LENGTH / 2 { 0.0 } else { DEGREE_TABLE_LENGTH as f64 };
        // -0 is the identity of addition, so the sine of a zero keeps the sign of that zero.
        libm::sincos(if index == 0 { -0.0 } else { (index as f64 - wrap).to_radians() })
    })
});

/// The arctangent of each multiple of 1 / [`TANGENT_STEP_COUNT`], in radians.
static ARCTANGENTS: LazyLock<[f64; 2 * TANGENT_STEP_COUNT]> = LazyLock::new(|| {
    std::array::from_fn(|index| libm::atan(index as f64 / TANGENT_STEP_COUNT as f64))
});

/// The sine and the cosine of `degrees`, which is from -180 to 180. For whole degrees they equal
/// those of `libm`.
#[inline]
pub(super) fn compute_sine_and_cosine(degrees: f64) -> (f64, f64) {
    let (sine, cosine) = SINES_AND_COSINES[round_to_wrapped_index(degrees, DEGREE_TABLE_LENGTH)];
    let remainder = (degrees - round_to_integer(degrees)).to_radians();
    let square = remainder * remainder;
    let fourth_power = square * square;
    let remainder_sine = remainder * (1.0 - square * (1.0 / 6.0) + fourth_power * (1.0 / 120.0));
    let remainder_cosine =
        1.0 - square * 0.5 + fourth_power * (1.0 / 24.0 - square * (1.0 / 720.0));
    (
        sine * remainder_cosine + cosine * remainder_sine,
        cosine * remainder_cosine - sine * remainder_sine,
    )
}

/// The direction of (`x`, `y`) in radians, with the special cases of `atan2`.
#[inline]
pub(super) fn compute_direction(x: f64, y: f64) -> f64 {
    let is_steep = y.abs() > x.abs();
    let major = if is_steep { y.abs() } else { x.abs() };
    let minor = if x.abs() < y.abs() { x.abs() } else { y.abs() };
    if !REGULAR_MAGNITUDES.contains(&major) {
        return libm::atan2(y, x);
    }
    let steps = minor * TANGENT_STEP_COUNT as f64 / major;
    let table_tangent = round_to_integer(steps) / TANGENT_STEP_COUNT as f64;
    // The tangent of the difference between the direction and the table entry.
    let tangent = (minor - table_tangent * major) / (major + table_tangent * minor);
    let square = tangent * tangent;
    let series = 1.0 - square * (1.0 / 3.0) + square * square * (0.2 - square * (1.0 / 7.0));
    let octant_angle =
        ARCTANGENTS[round_to_wrapped_index(steps, 2 * TANGENT_STEP_COUNT)] + tangent * series;
    // Integer selection compiles to a conditional move, and selection of a float to a branch.
    let select_offset = |condition, offset: f64| {
        f64::from_bits(select_unpredictable(condition, offset.to_bits(), 0))
    };
    let quadrant_angle = (select_offset(is_steep, FRAC_PI_2) - octant_angle).abs();
    (select_offset(x.is_sign_negative(), PI) - quadrant_angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_degrees_equal_libm_bit_for_bit() {
        for degrees in (-180..=180).map(f64::from).chain([-0.0]) {
            let to_bits = |(sine, cosine): (f64, f64)| (sine.to_bits(), cosine.to_bits());
            let expected = libm::sincos(degrees.to_radians());
            assert_eq!(to_bits(compute_sine_and_cosine(degrees)), to_bits(expected), "{degrees}");
        }
    }

    #[test]
    fn errors_are_below_the_documented_bound() {
        for degrees in (-100_000..=100_000).map(|step| f64::from(step) * 0.0018) {
            let (sine, cosine) = libm::sincos(degrees.to_radians());
            let (actual_sine, actual_cosine) = compute_sine_and_cosine(degrees);
            assert!((actual_sine - sine).abs() < 1e-15, "{degrees}");
            assert!((actual_cosine - cosine).abs() < 1e-15, "{degrees}");
            let (x, y) = (cosine * 37.0, sine * 37.0);
            assert!((compute_direction(x, y) - libm::atan2(y, x)).abs() < 1e-15, "{degrees}");
        }
    }

    #[test]
    fn axes_diagonals_and_extreme_values_equal_atan2() {
        let values = [0.0, 3.0, f64::MAX, f64::INFINITY].map(|value| [value, -value]).concat();
        for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            assert_eq!(compute_direction(x, y).to_bits(), libm::atan2(y, x).to_bits(), "{x} {y}");
        }
        assert!(compute_direction(f64::NAN, 1.0).is_nan());
        assert!(compute_direction(1.0, f64::NAN).is_nan());
        assert!(compute_sine_and_cosine(f64::NAN).0.is_nan());
    }
}
