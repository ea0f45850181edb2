//! Two-dimensional vectors.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use super::angle::Angle;
use super::trigonometry::{compute_direction, compute_sine_and_cosine};

/// A point, a velocity or an acceleration in the plane. Stored as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Vector {
    /// The component along the length of the pitch.
    pub x: f64,
    /// The component along the width of the pitch.
    pub y: f64,
}

impl Vector {
    /// The zero vector.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// A vector from its components.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// A vector from polar coordinates.
    #[inline]
    pub fn from_polar(length: f64, direction: Angle) -> Self {
        direction.to_unit_vector() * length
    }

    /// The squared Euclidean norm.
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    /// The Euclidean norm.
    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The squared Euclidean distance to `other`.
    pub fn distance_squared(self, other: Self) -> f64 {
        (self - other).length_squared()
    }

    /// The Euclidean distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    /// The angle from +x; zero for the zero vector.
    #[inline]
    pub fn to_angle(self) -> Angle {
        Angle::from_normalized_degrees(compute_direction(self.x, self.y).to_degrees())
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The scalar cross product: positive if `other` is at a positive angle from `self`.
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// This vector rotated by +90°.
    pub fn to_perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The normalized vector; +x for the zero vector.
    #[inline]
    pub fn to_unit_vector(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { Self::new(1.0, 0.0) }
    }

    /// This vector, scaled down to the length `limit` if it is longer.
    #[inline]
    pub fn clamp_length(self, limit: f64) -> Self {
        if self.length_squared() > limit * limit { self * (limit / self.length()) } else { self }
    }

    /// This vector rotated by `angle`.
    #[inline]
    pub fn rotate_by(self, angle: Angle) -> Self {
        self.to_global_frame(angle.to_unit_vector())
    }

    /// The components parallel and perpendicular to the unit vector `axis`.
    pub fn to_local_frame(self, axis: Self) -> Self {
        Self::new(axis.dot(self), axis.cross(self))
    }

    /// Converts components parallel and perpendicular to the unit vector `axis` back to x and y.
    pub fn to_global_frame(self, axis: Self) -> Self {
        axis * self.x + axis.to_perpendicular() * self.y
    }

    /// Linear interpolation: `self` at `fraction` 0, and `other` at 1.
    pub fn lerp(self, other: Self, fraction: f64) -> Self {
        self + (other - self) * fraction
    }

    /// Clamps each component to plus or minus that of `corner`.
    #[inline]
    pub fn clamp_to_box(self, corner: Self) -> Self {
        Self::new(self.x.clamp(-corner.x, corner.x), self.y.clamp(-corner.y, corner.y))
    }

    /// The point of the segment from `start` to `end` that is nearest to this one.
    pub fn project_onto_segment(self, start: Self, end: Self) -> Self {
        let segment = end - start;
        let fraction =
            (self - start).dot(segment) / segment.length_squared().max(f64::MIN_POSITIVE);
        start + segment * fraction.clamp(0.0, 1.0)
    }
}

impl Angle {
    /// The unit vector in this direction.
    #[inline]
    pub fn to_unit_vector(self) -> Vector {
        let (sine, cosine) = compute_sine_and_cosine(self.to_degrees());
        Vector::new(cosine, sine)
    }
}

impl From<[f64; 2]> for Vector {
    fn from([x, y]: [f64; 2]) -> Self {
        Self::new(x, y)
    }
}

impl From<Vector> for [f64; 2] {
    fn from(vector: Vector) -> Self {
        [vector.x, vector.y]
    }
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vector {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f64> for Vector {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vector {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign<f64> for Vector {
    fn mul_assign(&mut self, factor: f64) {
        *self = *self * factor;
    }
}
