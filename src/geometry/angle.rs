//! Angles, normalized to ±180°.

use std::ops::{Add, AddAssign, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A direction or a rotation, normalized to ±180°.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Angle(f64);

impl Angle {
    /// The direction of +x.
    pub const ZERO: Self = Self(0.0);
    /// 180°.
    pub const HALF_TURN: Self = Self(180.0);

    /// Normalizes `degrees`.
    #[inline]
    pub fn from_degrees(degrees: f64) -> Self {
        if degrees.abs() <= 540.0 {
            // Fast path for the sum of two angles, without a division or an unpredictable branch.
            let excess = if degrees.abs() > 180.0 { 360.0_f64.copysign(degrees) } else { 0.0 };
            Self(degrees - excess)
        } else {
            Self::from_multiple_turns(degrees)
        }
    }

    /// Wraps `degrees`, which is already from -180 to 180.
    #[inline(always)]
    pub(crate) fn from_normalized_degrees(degrees: f64) -> Self {
        debug_assert!(degrees.abs() <= 180.0 || degrees.is_nan(), "{degrees} is not normalized");
        Self(degrees)
    }

    #[cold]
    fn from_multiple_turns(degrees: f64) -> Self {
        Self((degrees + 180.0).rem_euclid(360.0) - 180.0)
    }

    /// Converts and normalizes `radians`.
    #[inline]
    pub fn from_radians(radians: f64) -> Self {
        Self::from_degrees(radians.to_degrees())
    }

    /// The value in degrees, from -180 to 180.
    pub fn to_degrees(self) -> f64 {
        self.0
    }

    /// The value in radians, from -π to π.
    pub fn to_radians(self) -> f64 {
        self.0.to_radians()
    }

    /// The magnitude in degrees, from 0 to 180.
    pub fn abs(self) -> f64 {
        self.0.abs()
    }
}

impl From<f64> for Angle {
    #[inline]
    fn from(degrees: f64) -> Self {
        Self::from_degrees(degrees)
    }
}

impl From<Angle> for f64 {
    fn from(angle: Angle) -> Self {
        angle.0
    }
}

impl Add for Angle {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from_degrees(self.0 + other.0)
    }
}

impl AddAssign for Angle {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Angle {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::from_degrees(self.0 - other.0)
    }
}

impl Neg for Angle {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::geometry::Vector;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn normalization_preserves_the_direction(degrees in -2000.0..2000.0_f64) {
            let angle = Angle::from_degrees(degrees);
            prop_assert!(angle.abs() <= 180.0);
            let radians = degrees.to_radians();
            prop_assert!(angle.to_unit_vector().distance(Vector::new(radians.cos(), radians.sin())) < 1e-9);
            prop_assert!((angle.to_unit_vector().to_angle() - angle).abs() < 1e-9);
        }
    }
}
