//! The random numbers of the visual sensor, for eight objects at a time.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use crate::geometry::simd::{MANTISSA_BITS, compute_logarithms};

/// 2^32 divided by the golden ratio.
const GOLDEN_GAMMA: u32 = 0x9e37_79b9;

/// Two independent random numbers for each of eight objects.
pub(super) struct LaneNoise<S: Simd> {
    /// Standard normal.
    pub normal: f32x8<S>,
    /// Uniform between 0 and 1, both excluded.
    pub uniform: f32x8<S>,
}

impl<S: Simd> LaneNoise<S> {
    /// The numbers of each of `subjects`. They depend only on the random `key` and on the subject.
    #[inline(always)]
    pub fn sample(key: u64, subjects: u32x8<S>) -> Self {
        let counters = subjects * GOLDEN_GAMMA;
        let radius_bits = mix_bits(counters + key as u32);
        let other_bits = mix_bits(counters + (key >> 32) as u32);
        // The Box-Muller transform. Half a turn gives the sine the same distribution as a full one.
        let radius =
            (compute_logarithms(to_uniform::<S, MANTISSA_BITS>(radius_bits)) * -2.0).sqrt();
        let radians = (to_uniform::<S, 16>(other_bits) - 0.5) * PI;
        Self {
            normal: radius * compute_sine(radians),
            uniform: to_uniform::<S, 16>(other_bits << 16),
        }
    }
}

/// The 32-bit finaliser of MurmurHash3.
#[inline(always)]
fn mix_bits<S: Simd>(mut bits: u32x8<S>) -> u32x8<S> {
    bits = (bits ^ (bits >> 16)) * 0x85eb_ca6b;
    bits = (bits ^ (bits >> 13)) * 0xc2b2_ae35;
    bits ^ (bits >> 16)
}

/// The centre of the interval of 0 to 1 that the highest `BIT_COUNT` of `bits` select.
#[inline(always)]
fn to_uniform<S: Simd, const BIT_COUNT: u32>(bits: u32x8<S>) -> f32x8<S> {
    let interval: i32x8<S> = (bits >> (u32::BITS - BIT_COUNT)).bitcast();
    (interval.to_float::<f32x8<S>>() + 0.5) * (1.0 / (1 << BIT_COUNT) as f32)
}

/// The sine of `radians` within ±π/2, from its Taylor series, with an error below 1e-5.
#[inline(always)]
fn compute_sine<S: Simd>(radians: f32x8<S>) -> f32x8<S> {
    let square = radians * radians;
    let high_terms = (square * (1.0 / 362_880.0) - 1.0 / 5040.0) * square + 1.0 / 120.0;
    radians * (square * (-1.0 / 6.0) + 1.0 + square * square * high_terms)
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;
    use crate::geometry::simd::dispatch_simd;
    use crate::sim::keyed_rng::{KeyedRng, NoisePurpose};

    /// Each draw's eight normal numbers, mapped to uniform ones, and then its eight uniform numbers.
    fn sample_rows() -> Vec<Vec<f64>> {
        let mut stream = KeyedRng::new(1).get_stream(NoisePurpose::Vision, 0);
        let sample_row = |_| {
            let key = stream.next_u64();
            let (normal, uniform) = dispatch_simd!(|simd| {
                let noise = LaneNoise::sample(key, u32x8::from_fn(simd, |lane| lane as u32));
                (noise.normal.to_array(), noise.uniform.to_array())
            });
            [normal.map(|value| Normal::standard().cdf(value.into())), uniform.map(f64::from)]
                .concat()
        };
        (0..20_000).map(sample_row).collect()
    }

    #[test]
    fn distributions_pass_the_kolmogorov_smirnov_test() {
        let rows = sample_rows();
        for columns in [0..8, 8..16] {
            let mut values: Vec<f64> =
                rows.iter().flat_map(|row| row[columns.clone()].to_vec()).collect();
            values.sort_by(f64::total_cmp);
            let count = values.len() as f64;
            let deviations = (0..).zip(values).map(|(rank, value)| value - f64::from(rank) / count);
            let statistic = deviations.map(f64::abs).fold(0.0, f64::max);
            // The critical value for p = 0.001.
            assert!(statistic * count.sqrt() < 1.95, "{columns:?}: {statistic}");
        }
    }

    #[test]
    fn numbers_are_uncorrelated() {
        let rows = sample_rows();
        for (first, second) in (0..16).flat_map(|first| (0..first).map(move |it| (first, it))) {
            let sum: f64 = rows.iter().map(|row| (row[first] - 0.5) * (row[second] - 0.5)).sum();
            let z_score = 12.0 * sum / (rows.len() as f64).sqrt();
            assert!(z_score.abs() < 4.5, "{first} and {second}: {z_score}");
        }
    }
}
