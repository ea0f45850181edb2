//! Trains the routine of any restart on a scenario file, by policy gradient.

mod episode;
mod output;
mod parameters;
mod training;

pub use output::RoutineDirectory;
pub use training::{RoutineTraining, RoutineTrainingError};
