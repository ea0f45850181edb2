//! Collects candidate kicks, so that their interception is estimated eight at a time.

use arrayvec::ArrayVec;

use crate::planner::interception_batch::{BATCH_SIZE, BatchEstimates};
use crate::planner::{BallTrajectory, InterceptionEstimate};
use crate::world::reach::ReachModelBatch;

/// Trajectories of one kind in one state, each with a generator's own data of type `T`.
pub(super) struct CandidateBatch<T> {
    trajectories: ArrayVec<BallTrajectory, BATCH_SIZE>,
    tags: ArrayVec<T, BATCH_SIZE>,
}

impl<T: Copy> CandidateBatch<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { trajectories: ArrayVec::new(), tags: ArrayVec::new() }
    }

    /// Adds a candidate, and calls [`Self::flush_candidates`] if the batch is then full.
    #[inline(always)]
    pub fn add_candidate(
        &mut self,
        (trajectory, tag): (BallTrajectory, T),
        opponents: &ReachModelBatch,
        accept: impl FnMut(&BallTrajectory, T, InterceptionEstimate),
    ) {
        self.trajectories.push(trajectory);
        self.tags.push(tag);
        if self.tags.is_full() {
            self.flush_candidates(opponents, accept);
        }
    }

    /// Empties the batch, and calls `accept` for each candidate that `opponents` do not certainly
    /// intercept, in the order of insertion.
    #[inline(never)]
    pub fn flush_candidates(
        &mut self,
        opponents: &ReachModelBatch,
        mut accept: impl FnMut(&BallTrajectory, T, InterceptionEstimate),
    ) {
        let mut estimates = BatchEstimates::default();
        estimates.estimate_outcomes(&self.trajectories, opponents);
        for index in estimates.iter_feasible_indices() {
            let trajectory = &self.trajectories[index];
            accept(trajectory, self.tags[index], estimates.get_estimate(index, trajectory));
        }
        self.trajectories.clear();
        self.tags.clear();
    }
}
