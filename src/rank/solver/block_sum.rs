//! A vector that is summed over a problem's blocks, in an order that does not depend on the number
//! of threads.

use ndarray::ArrayViewMut1;
use rayon::prelude::*;

/// The most parts into which a sum is split.
const MAX_LANES: usize = 32;

/// The partial sums of consecutive blocks. They are reused, because the page faults of allocating
/// a wide vector cost more than filling it.
pub(super) struct BlockSum {
    lanes: Vec<Vec<f32>>,
    blocks_per_lane: usize,
    column_count: usize,
}

impl BlockSum {
    /// `entry_count` is the number of values in all the blocks.
    pub fn new(block_count: usize, column_count: usize, entry_count: usize) -> Self {
        // Each lane is as wide as the problem, so very wide problems get few lanes.
        let lane_count = (entry_count / (MAX_LANES * column_count.max(1))).clamp(2, MAX_LANES);
        let blocks_per_lane = block_count.div_ceil(lane_count);
        Self { lanes: vec![Vec::new(); lane_count], blocks_per_lane, column_count }
    }

    /// Replaces the sum by what `add` adds for each block and its state.
    pub fn sum_blocks<B: Sync, S: Send>(
        &mut self,
        blocks: &[B],
        states: &mut [S],
        add: impl Fn(&B, &mut S, &mut [f32]) + Sync,
    ) {
        self.lanes.truncate(blocks.len().div_ceil(self.blocks_per_lane));
        let inputs = blocks
            .par_chunks(self.blocks_per_lane)
            .zip(states.par_chunks_mut(self.blocks_per_lane));
        inputs.zip(&mut self.lanes).for_each(|((blocks, states), lane)| {
            lane.clear();
            lane.resize(self.column_count, 0.0);
            blocks.iter().zip(states).for_each(|(block, state)| add(block, state, lane));
        });
    }

    /// Fills `total` with the columns of the sum that start at `offset`.
    pub fn write_total(&self, offset: usize, mut total: ArrayViewMut1<f64>) {
        total.fill(0.0);
        for lane in &self.lanes {
            let parts = ndarray::aview1(&lane[offset..][..total.len()]);
            total.zip_mut_with(&parts, |total, &part| *total += f64::from(part));
        }
    }
}
