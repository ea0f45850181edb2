//! Up to 16 points as a structure of arrays, and sets of lane indices, for SIMD kernels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, mask32x16};

use crate::geometry::Vector;
use crate::geometry::simd::FloatLanes;

/// The team size, padded to the width of [`f32x16`].
pub(crate) const LANE_COUNT: usize = 16;
/// The index of each lane.
pub(crate) const LANE_INDICES: [f32; LANE_COUNT] =
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0];

/// A set of indices below 64. It iterates in ascending order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IndexSet(u64);

impl IndexSet {
    /// The lanes that are set in `mask`.
    #[inline(always)]
    pub fn from_mask<S: Simd>(mask: mask32x16<S>) -> Self {
        Self(mask.to_bitmask())
    }

    /// The mask in which the lanes of this set are set.
    #[inline(always)]
    pub fn to_mask<S: Simd>(self, simd: S) -> mask32x16<S> {
        mask32x16::from_bitmask(simd, self.0)
    }

    /// Inserts `index` if `condition` is true, without a branch.
    #[inline(always)]
    pub fn insert_if(&mut self, index: usize, condition: bool) {
        self.0 |= u64::from(condition) << index;
    }

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        self.insert_if(index, true);
    }

    #[inline(always)]
    pub fn remove(&mut self, index: usize) {
        self.0 &= !(1 << index);
    }

    #[inline(always)]
    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn intersect(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub fn subtract(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Iterator for IndexSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}

/// The first of the `candidates` lanes with the minimum of their `values`.
#[inline(always)]
pub(crate) fn find_min_lane<S: Simd>(values: f32x16<S>, candidates: mask32x16<S>) -> Option<usize> {
    let values = candidates.select(values, values.broadcast_value(f32::INFINITY));
    IndexSet::from_mask(values.simd_eq(values.reduce_min()) & candidates).next()
}

/// One point or offset per lane, in metres.
#[derive(Clone, Copy)]
pub(crate) struct PointLanes<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

impl<S: Simd> PointLanes<S> {
    /// The point of each of at most 16 `items`. The remaining lanes are zero.
    #[inline(always)]
    pub fn from_items<T>(simd: S, items: &[T], get_point: impl Fn(&T) -> Vector) -> Self {
        // Interleaved coordinates are loaded and narrowed in pairs, and only then separated.
        let mut coordinates = [[0.0; 2]; LANE_COUNT];
        for (pair, item) in coordinates.iter_mut().zip(items) {
            *pair = get_point(item).into();
        }
        let (quarters, _) = coordinates.as_flattened().as_chunks();
        let low = f64x8::load_array(simd, quarters[0]).narrow(f64x8::load_array(simd, quarters[1]));
        let high =
            f64x8::load_array(simd, quarters[2]).narrow(f64x8::load_array(simd, quarters[3]));
        let (x, y) = low.deinterleave(high);
        Self { x, y }
    }

    /// The unit vectors of `degrees`, which are from -180 to 180. The error is below 1e-6.
    #[inline(always)]
    pub fn from_degrees(degrees: f32x16<S>) -> Self {
        /// The reciprocal factorials of 1 to 12, signed as in the Taylor series of sine and cosine.
        const COEFFICIENTS: [f32; 12] = {
            let (mut coefficients, mut power) = ([1.0; 12], 2);
            while power <= coefficients.len() {
                let sign = if power % 2 == 0 { -1.0 } else { 1.0 };
                coefficients[power - 1] = sign * coefficients[power - 2] / power as f32;
                power += 1;
            }
            coefficients
        };
        // The series converge faster for the half angle.
        let radians = degrees * 0.5_f32.to_radians();
        let (square, zero) = (radians * radians, radians.broadcast_value(0.0));
        let [mut sine, mut cosine] = [zero; 2];
        for &[odd, even] in COEFFICIENTS.as_chunks().0.iter().rev() {
            (sine, cosine) = (sine * square + odd, cosine * square + even);
        }
        let (sine, cosine) = (sine * radians, cosine * square + 1.0);
        Self { x: cosine * cosine - sine * sine, y: (sine + sine) * cosine }
    }

    #[inline(always)]
    pub fn scale_by(self, factors: f32x16<S>) -> Self {
        Self { x: self.x * factors, y: self.y * factors }
    }

    /// The inverse of [`Self::to_local_frame`].
    #[inline(always)]
    pub fn to_global_frame(self, axis: Vector) -> Self {
        self.to_local_frame(Vector::new(axis.x, -axis.y))
    }

    /// The point in `lane`.
    #[inline(always)]
    pub fn get_point(self, lane: usize) -> Vector {
        Vector::new(self.x.as_slice()[lane].into(), self.y.as_slice()[lane].into())
    }

    /// The offsets from `origin` to the points.
    #[inline(always)]
    pub fn subtract_point(self, origin: Vector) -> Self {
        Self { x: self.x - origin.x as f32, y: self.y - origin.y as f32 }
    }

    /// The components parallel and perpendicular to the unit vector `axis`.
    #[inline(always)]
    pub fn to_local_frame(self, axis: Vector) -> Self {
        let (cosine, sine) = (axis.x as f32, axis.y as f32);
        Self { x: self.x * cosine + self.y * sine, y: self.y * cosine - self.x * sine }
    }

    #[inline(always)]
    pub fn compute_squared_lengths(self) -> f32x16<S> {
        self.x * self.x + self.y * self.y
    }

    #[inline(always)]
    pub fn compute_squared_distances(self, point: Vector) -> f32x16<S> {
        self.subtract_point(point).compute_squared_lengths()
    }

    #[inline(always)]
    pub fn compute_distances(self, point: Vector) -> f32x16<S> {
        self.compute_squared_distances(point).sqrt()
    }

    /// The squared distances from the segment between `start` and `end`.
    #[inline(always)]
    pub fn compute_squared_segment_distances(self, start: Vector, end: Vector) -> f32x16<S> {
        let Self { x, y } =
            self.subtract_point(start).to_local_frame((end - start).to_unit_vector());
        let overshoot = (-x).max(x - end.distance(start) as f32).limit_to_min(0.0);
        Self { x: overshoot, y }.compute_squared_lengths()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Angle;
    use crate::geometry::simd::dispatch_simd;

    #[test]
    fn unit_vectors_are_within_their_error_bound() {
        for degrees in (-180_i16..=180).map(f32::from) {
            let actual = dispatch_simd!(|simd| {
                PointLanes::from_degrees(f32x16::splat(simd, degrees)).get_point(0)
            });
            let expected = Angle::from(f64::from(degrees)).to_unit_vector();
            assert!(actual.distance(expected) < 1e-6, "{degrees}: {actual:?}");
        }
    }

    #[test]
    fn minimum_is_among_the_candidate_lanes() {
        let find_lane = |indices: &[usize]| {
            let mut candidates = IndexSet::default();
            indices.iter().for_each(|&index| candidates.insert(index));
            dispatch_simd!(|simd| {
                find_min_lane(-f32x16::load_array(simd, LANE_INDICES), candidates.to_mask(simd))
            })
        };
        assert_eq!((find_lane(&[3, 12, 5]), find_lane(&[])), (Some(12), None));
    }
}
