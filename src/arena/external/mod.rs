//! Matches between teams that run as separate processes, on `serve` or on rcssserver.

mod isolation;
mod runner;
mod validation;

pub use isolation::{IsolationError, check_isolation};
pub use runner::ExternalRunner;
