//! The planner: its search, its extension points and the calibration of its probabilities.

mod calibration;
#[path = "../common/mod.rs"]
mod common;
mod extensions;
mod planning;
mod predictions;
mod support;
