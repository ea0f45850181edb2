//! The time that players need to reach eight points, one per SIMD lane.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::reach::{ReachModelBatch, estimate_cycles};
use crate::geometry::Vector;

/// A [`ReachModel`](super::reach::ReachModel) in each lane, with its position relative to an origin.
#[derive(Clone, Copy)]
pub(crate) struct ReachLanes<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    heading_x: f32x8<S>,
    heading_y: f32x8<S>,
    pub cycles_per_metre: f32x8<S>,
    pub reach: f32x8<S>,
    pub delay: f32x8<S>,
}

#[inline(always)]
fn gather_values<S: Simd>(simd: S, values: &[f32], indices: [usize; 8]) -> f32x8<S> {
    let mut lanes = [0.0; 8];
    for lane in 0..lanes.len() {
        lanes[lane] = values[indices[lane]];
    }
    f32x8::load_array(simd, lanes)
}

impl<S: Simd> ReachLanes<S> {
    /// The model of the player with the uniform number's `index` in every lane.
    #[inline(always)]
    pub fn broadcast(simd: S, batch: &ReachModelBatch, index: usize, origin: Vector) -> Self {
        Self::gather(simd, batch, [index; _], origin)
    }

    /// The models of the players with the uniform numbers' `indices`.
    #[inline(always)]
    pub fn gather(simd: S, batch: &ReachModelBatch, indices: [usize; 8], origin: Vector) -> Self {
        Self {
            x: gather_values(simd, &batch.x, indices) - origin.x as f32,
            y: gather_values(simd, &batch.y, indices) - origin.y as f32,
            heading_x: gather_values(simd, &batch.heading_x, indices),
            heading_y: gather_values(simd, &batch.heading_y, indices),
            cycles_per_metre: gather_values(simd, &batch.cycles_per_metre, indices),
            reach: gather_values(simd, &batch.reach, indices),
            delay: gather_values(simd, &batch.delay, indices),
        }
    }

    /// The cycles that the player in each lane needs to reach (`x`, `y`), relative to the origin.
    #[inline(always)]
    pub fn compute_cycles(&self, x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
        let (x, y) = (x - self.x, y - self.y);
        estimate_cycles(
            (x * x + y * y).sqrt(),
            x * self.heading_x + y * self.heading_y,
            self.reach,
            self.cycles_per_metre,
            self.delay,
        )
    }
}
