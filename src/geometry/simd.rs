//! Run-time selection of the instruction set for numeric kernels.
//!
//! Kernels use only correctly rounded operations, and Rust neither reorders nor fuses them, so
//! every instruction set gives the same results. Do not use `mul_add` or approximate reciprocals.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, f64x8, i32x8};

/// The number of explicit mantissa bits of an `f32`.
pub(crate) const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// Evaluates `$body` compiled for the processor's instruction set, whose token is `$simd`. On
/// x86-64 that is AVX2 or SSE2. `$body` becomes a closure, so `return` and `?` leave only `$body`.
/// A function that it calls uses the wider instructions only if it is inlined.
macro_rules! dispatch_simd {
    (|$simd:ident| $body:expr) => {{
        let level = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        let result = if let Some($simd) = level.as_avx2() {
            fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            )
        } else {
            let $simd = level.as_sse2().expect("x86-64 includes SSE2");
            $crate::geometry::simd::run_baseline_kernel(|| $body)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $body);
        result
    }};
    ($body:expr) => {
        $crate::geometry::simd::dispatch_simd!(|_simd| $body)
    };
}

pub(crate) use dispatch_simd;

/// Keeps the SSE2 version of a kernel, and its stack frame, out of the dispatching function.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub(crate) fn run_baseline_kernel<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// Rounds each lane to `f32`.
#[inline(always)]
pub(crate) fn narrow_lanes<S: Simd>(values: f64x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    low.narrow(high)
}

/// Converts each lane to `f64`.
#[inline(always)]
pub(crate) fn widen_lanes<S: Simd>(values: f32x8<S>) -> f64x8<S> {
    let (low, high) = values.widen();
    low.combine(high)
}

/// The natural logarithm of positive `values`, with a relative error below 1e-5.
#[inline(always)]
pub(crate) fn compute_logarithms<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    let bits: i32x8<S> = values.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa: f32x8<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    // ln(m) = 2 artanh((m - 1) / (m + 1)), for m from 1 / √2 to √2.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent.to_float::<f32x8<S>>() * LN_2 + ratio * ((square * 0.4 + 2.0 / 3.0) * square + 2.0)
}

/// The indices of the set bits of `mask`, ascending.
#[inline(always)]
pub(crate) fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || (mask != 0).then(|| pop_lowest_index(&mut mask)),
    )
}

/// Clears the lowest set bit of `mask` and returns its index; 64 if there is none.
#[inline(always)]
pub(crate) fn pop_lowest_index(mask: &mut u64) -> usize {
    let index = mask.trailing_zeros();
    *mask &= mask.wrapping_sub(1);
    index as usize
}

/// An `f32` or a SIMD vector of them, so that one formula serves both.
pub(crate) trait FloatLanes:
    Copy
    + Add<Output = Self>
    + Add<f32, Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Mul<f32, Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `value` in every lane of the type of `self`.
    fn broadcast_value(self, value: f32) -> Self;
    /// The minimum of each lane and `limit`, in one instruction. Neither may be NaN.
    fn limit_to_max(self, limit: f32) -> Self;
    /// The maximum of each lane and `limit`, in one instruction. Neither may be NaN.
    fn limit_to_min(self, limit: f32) -> Self;
}

impl FloatLanes for f32 {
    #[inline(always)]
    fn broadcast_value(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn limit_to_max(self, limit: f32) -> Self {
        if self < limit { self } else { limit }
    }

    #[inline(always)]
    fn limit_to_min(self, limit: f32) -> Self {
        if self > limit { self } else { limit }
    }
}

macro_rules! implement_float_lanes {
    ($vector:ident) => {
        impl<S: Simd> FloatLanes for $vector<S> {
            #[inline(always)]
            fn broadcast_value(self, value: f32) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn limit_to_max(self, limit: f32) -> Self {
                self.min(limit)
            }

            #[inline(always)]
            fn limit_to_min(self, limit: f32) -> Self {
                self.max(limit)
            }
        }
    };
}

implement_float_lanes!(f32x8);
implement_float_lanes!(f32x16);
