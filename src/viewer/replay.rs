//! A range of a match's cycles in memory: its frames, and the decisions made in them.

use std::sync::Arc;

use super::snapshot::FrameSnapshot;
use crate::planner::{Action, DecisionState};
use crate::rules::{PlayerId, Rules};

/// A decision of the ball holder. Its chains are not stored, because planning is deterministic.
#[derive(Clone, Debug)]
pub struct DecisionPoint {
    /// The index of the frame in which the player decided.
    pub frame_index: usize,
    /// The cycle of that frame.
    pub cycle: u32,
    /// The ball holder.
    pub player: PlayerId,
    /// The player's belief if `played` is known, and otherwise the true state from the log.
    pub state: DecisionState,
    /// The action that a Kickchain player chose.
    pub played: Option<Action>,
}

/// The selected cycles of a match.
pub struct Replay {
    /// Identifies the match: the path of a log, or the teams and seed.
    pub source: String,
    /// The team names: left, then right.
    pub names: [String; 2],
    /// The server parameters and player types.
    pub rules: Arc<Rules>,
    /// By ascending frame index.
    pub decisions: Vec<DecisionPoint>,
    /// Defects of the input files.
    pub warnings: Vec<String>,
    /// Never empty.
    pub(super) frames: Vec<FrameSnapshot>,
    /// The first and the last cycle that were read, including those outside the selection.
    pub(super) cycle_bounds: [u32; 2],
    /// The cycles of the last decision before the selection and of the first after it.
    pub(super) adjacent_decision_cycles: [Option<u32>; 2],
}

impl Replay {
    /// The number of frames. A cycle in which the clock is stopped has several.
    pub fn count_frames(&self) -> usize {
        self.frames.len()
    }

    /// The index of the last frame before the clock passes `cycle`, or 0 if it starts later.
    pub(super) fn find_frame(&self, cycle: u32) -> usize {
        self.frames.iter().take_while(|frame| frame.cycle <= cycle).count().saturating_sub(1)
    }

    pub(super) fn find_nearest_decision_cycle(&self, cycle: u32) -> Option<u32> {
        let cycles = self.decisions.iter().map(|decision| decision.cycle);
        let cycles = cycles.chain(self.adjacent_decision_cycles.into_iter().flatten());
        cycles.min_by_key(|other| (other.abs_diff(cycle), *other))
    }
}
