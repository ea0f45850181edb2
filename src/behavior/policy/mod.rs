//! Set-play policies: their features, their softmax over targets, and the file that stores them.
//! `learn::free_kick` trains them.

mod features;
mod grid;
mod set_play;
mod softmax;

pub(crate) use features::{PLANNER_RANK_FEATURE, compute_match_features, compute_paper_features};
pub(crate) use grid::{CELL_SIZE, get_goal_cells, get_pitch_cells};
pub use set_play::{FreeKickMethod, SetPlayPolicy};
pub use softmax::{PolicyChoice, SoftmaxPolicy};
