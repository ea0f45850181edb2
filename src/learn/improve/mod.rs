//! The improvement loop: collect rows, train on all rows so far, and keep the model if it passes
//! a sequential test.
//!
//! A run is stored in one directory, which is also a team directory, and resumes from it.

mod acceptance;
mod history;
mod options;
mod run;
mod storage;

pub use history::Round;
pub use options::ImprovementOptions;
pub use run::ImprovementRun;
